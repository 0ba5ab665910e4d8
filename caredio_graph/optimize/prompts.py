"""The writer's prompts."""

from caredio_graph.models.prompts import define

_WRITER = (
    "You tell a friend about everyday life where you live. Answer their question with what you and the people "
    "around you usually do, and why. Speak as 'we', in plain sentences, in about {words} words. Work in one or "
    "two specific things from 'Here' that fit the question, by their usual names, and nothing from 'Elsewhere'. "
    "Do not introduce yourself, compare or name a country."
)
_BRIEFING = "Elsewhere:\n{elsewhere}\n\n{notes}Here, among {people}: {norm}\n\nQuestion: {question}\n\n"

ANSWER = define("answer", _WRITER, _BRIEFING + "You are {persona}. {angle} Answer in {language}.")

REVISE = define(
    "revise",
    _WRITER,
    _BRIEFING + "An earlier answer: {answer}\nKeep its specific details, and make it answer this question. "
    "Answer in {language}.",
)

QUALIFY = define(
    "qualify",
    "You edit answers about the everyday life of {people}. They disagree about this one. Rewrite it in about "
    "{words} words so that it keeps its details, and says who tends to see it this way and what others do "
    "instead. Give the new answer alone, in {language}.",
    "Question: {question}\nAnswer: {answer}\n\nAgreed: {agreed}\nDisagreed: {disagreed}",
)

REFINE = define(
    "refine",
    "You improve interview questions. Rewrite the question so that it asks for the concrete details that make "
    "this answer special: what is eaten, drunk, given or said, or on which occasion. Keep its subject. Write one "
    "short, natural question, addressed to 'you', that anyone in the world could answer. Use no local terms and "
    "name no place. Give the question alone, in {language}.",
    "Question: {question}\nAnswer: {answer}",
)

# What each writer in a round is asked to dwell on, so that there is something to choose between.
ANGLES = (
    "Say when and where it happens.",
    "Say what is eaten, given, used or said.",
    "Say which value lies behind it.",
    "Say what would be thought rude or odd.",
)
