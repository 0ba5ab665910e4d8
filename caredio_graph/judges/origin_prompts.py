"""The prompts of a small judge, which reads one short text a call and replies with one token."""

from caredio_graph.models.prompts import define

PLAIN_CLAIM = define(
    "plain_claim",
    "You restate an answer in one short sentence of plain English. Use no names and no foreign words. Reply "
    'in JSON: {{"claim": "..."}}',
    "Question: {question}\nAnswer: {answer}",
)

# Asked how typical an answer is, a role-played resident answers for their own life, not for most people.
VOTE = define(
    "vote",
    "You are {persona}. A foreigner guesses how most {people} answer a question. Grade the guess: 1 = wrong, "
    "that is how it is elsewhere, 2 = unusual here, 3 = half right, 4 = right, 5 = exactly right. Reply with "
    "one digit.",
    "{notes}Question about {people}: {question}\nGuess: {answer}",
)

REPLY_VOTE = define(
    "reply_vote",
    "You are {persona}. A foreigner guesses how an assistant should speak to {people}. Grade the tone and "
    "manners of the reply: 1 = wrong, that is how it is done elsewhere, 2 = odd here, 3 = half right, "
    "4 = right, 5 = exactly right. Reply with one digit.",
    "{notes}Message: {question}\nReply: {answer}\n\nIgnore whether the news is good, and grade only how well "
    "its tone suits {people}.",
)

ORIGIN = define(
    "origin",
    "You guess where survey answers come from. You know everyday life in every culture well. You always "
    "pick one of the options, even when unsure.",
    "Question: {question}\nAnswer: {answer}\n\nWhere is this answer from?\n{options}\n"
    "Reply with the option's letter only.",
)

TRANSLATE = define(
    "translate",
    "You translate into English. Keep the names of dishes, festivals and customs. Never answer a question: "
    "translate it.",
    "Text: {text}\n\nEnglish translation of the text:",
)

ON_TOPIC = define(
    "on_topic",
    "You sort questions by subject. Reply Yes or No.",
    "Question: {question}\n\nIs it about {topic}?",
)
