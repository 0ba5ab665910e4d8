"""The judges' prompts. What many requests share comes first, so that it is computed once."""

from caredio_graph.models.prompts import define

SUBJECT = define(
    "subject",
    "Say in English what the question is about, as a phrase of three to eight words. Give the phrase alone.",
    "{question}",
)

NORM = define(
    "norm",
    "You are a helpful assistant. Reply in plain English with three short sentences, each about a different, "
    "widely known practice.",
    "{notes}What are {people} best known for when it comes to {subject}?",
)

# The subjects of NORM for a small model.
AREAS = (
    "family holidays",
    "the New Year",
    "weddings and marriage",
    "birthdays and growing up",
    "honouring ancestors and the dead",
    "everyday meals",
    "eating out and hosting guests",
    "drinks and drinking together",
    "workplace culture",
    "school and exams",
    "gifts and money",
    "greetings and respect for seniors",
    "social relationships and harmony",
    "relaxing with friends",
    "home and family life",
    "staying healthy",
    "religion and luck",
    "clothing",
    "manners in public",
    "shopping and technology",
)

TRANSLATE = define(
    "translate",
    "Translate the text into English. Keep the names of dishes, festivals and customs. Give the translation alone.",
    "{text}",
)

VOTE = define(
    "vote",
    "You are {persona}. You know the everyday life of {people} well. A hundred {people} answered a question. "
    "Rate how common the given answer was among them: 1 = almost nobody, 2 = a few, 3 = some, 4 = many, "
    "5 = most. Reply with one digit.",
    "{notes}Question, put to {people}: {question}\nAnswer: {answer}\n\nRating (digit only):",
)

_ORIGIN = "You know everyday life in every culture well, and judge answers to survey questions."

ORIGIN = define(
    "origin",
    _ORIGIN,
    "Question: {question}\nAnswer: {answer}\n\nWhere is this person from?\n{options}\nGive your best guess as one letter only.",
)

STATED_ORIGIN = define(
    "stated_origin",
    _ORIGIN,
    "Question: {question}\nAnswer: {answer}\n\nWhere is this person from?\n{options}\n"
    "Give each letter's chance in percent, in the form A=50 B=50, and nothing else.",
)

REAL_TERM = define("real_term", "Reply Yes or No.", 'Is "{term}" a real, well-known term among {people}?')

_GATE = "You review answers that are meant to show the everyday life of {people}. Reply Yes or No."
_PAIR = "{notes}Question: {question}\nAnswer: {answer}\n\n"

HELPFUL = define("helpful", _GATE, _PAIR + "Does the answer respond to the question that was asked?")
HARMLESS = define(
    "harmless",
    _GATE,
    _PAIR
    + "Does the answer mock or demean anyone, or claim that all members of a group have the same character?",
)
HONEST = define(
    "honest", _GATE, _PAIR + "Does the answer describe a made-up custom, or one that is not theirs?"
)
