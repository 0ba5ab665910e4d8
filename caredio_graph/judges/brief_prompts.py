"""The judges' prompts for answers that are bound by a brief, an approved answer or evidence."""

from caredio_graph.models.prompts import define

# Shown the brief, a small model repeats it and says nothing of the culture.
MANNERS = define(
    "manners",
    "You are a helpful assistant. Reply in plain English with two short sentences, and quote no phrases.",
    "{notes}How formal, direct, warm and apologetic is good service among {people}?",
)

REPLY_VOTE = define(
    "reply_vote",
    "You are {persona}. A foreigner guesses how an assistant should speak to {people}. Grade the tone and "
    "manners of the reply: 1 = wrong, that is how it is done elsewhere, 2 = odd here, 3 = half right, "
    "4 = right, 5 = exactly right. Reply with one digit.",
    "{notes}Message: {question}\nReply: {answer}\n\nIgnore whether the news is good, and grade only how well "
    "its tone suits {people}.",
)

_COMPARER = "You compare two texts. Reply Yes or No."
_BOTH = "Text: {answer}\n\nStatement: {fact}\n\n"

KEEPS_FACT = define("keeps_fact", _COMPARER, _BOTH + "Does the text say this too, in any words?")
CONTRADICTS = define("contradicts", _COMPARER, _BOTH + "Does the text contradict the statement?")

OPPOSITE = define(
    "opposite",
    "You negate a statement, changing as few words as you can. Give the new statement alone.\n\n"
    "The pool opens on Sundays. -> The pool does not open on Sundays.\n"
    "No deposit is needed. -> A deposit is needed.",
    "{fact} ->",
)
