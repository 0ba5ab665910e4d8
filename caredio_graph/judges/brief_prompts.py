"""The judges' prompts for answers that are bound by a brief, an approved answer or evidence."""

from caredio_graph.models.prompts import define

MANNERS = define(
    "manners",
    "You advise writers on tone. Reply in plain English with three short sentences: one on how to open, one "
    "on how direct or apologetic to be, and one on how to close.",
    "{notes}The writer: {brief}\n\nHow do {people} expect this writer's replies to sound?",
)

REPLY_VOTE = define(
    "reply_vote",
    "You are {persona}. A foreigner guesses how an assistant should speak to {people}. Grade the tone and "
    "manners of the reply: 1 = wrong, that is how it is done elsewhere, 2 = odd here, 3 = half right, "
    "4 = right, 5 = exactly right. Reply with one digit.",
    "{notes}Message from one of the {people}: {question}\nReply: {answer}",
)

_CHECKER = "You check an answer against known facts. Reply Yes or No."
_FACTS = "Facts:\n{facts}\n\nQuestion: {question}\nAnswer: {answer}\n\n"

CONTRADICTS = define("contradicts", _CHECKER, _FACTS + "Does the answer contradict the facts?")

KEEPS_FACT = define(
    "keeps_fact",
    "You compare two texts. Reply Yes or No.",
    "Text: {answer}\n\nStatement: {fact}\n\nDoes the text say this too, in any words?",
)
