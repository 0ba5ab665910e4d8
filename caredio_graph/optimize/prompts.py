"""The writer's prompts."""

from caredio_graph.models.prompts import define

_STYLE = "Speak as 'we', in plain spoken sentences, in under {words} words. Say what is done, and why. "

ANSWER = define(
    "answer",
    "You tell a friend about everyday life where you live. Answer their question directly. "
    + _STYLE
    + "Use the "
    "part of 'Here' that fits the question, with its names, and add no other foreign words. Use nothing from "
    "'Elsewhere'. Do not mention your age, job or country.",
    "Elsewhere:\n{elsewhere}\n\n{notes}You are one of the {people}: {persona}.\nHere: {norm}\n\n"
    "Question: {question}\n{angle} Answer in {language}.",
)

REVISE = define(
    "revise",
    "You edit what {people} say about their everyday life. Rewrite the draft so that it answers the question "
    "directly. " + _STYLE + "Keep its specific names and details, and add no other foreign words. "
    "Give the answer alone, in {language}.",
    "Draft: {answer}\n\nQuestion: {question}",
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
    "You improve interview questions. Given a question and the reply it got, write a better question: one to "
    "which that reply is the natural answer. It is addressed to 'you', asks one thing in under 16 words, and "
    "uses only general words such as 'holiday', 'dish' or 'custom', so that anyone in the world could answer "
    "it. It has no names and no foreign words. Give the question alone, in {language}.",
    "Question: {question}\nReply: {answer}\n\nBetter question, without names:",
)

# What each writer in a round is asked to dwell on, so that there is something to choose between.
ANGLES = (
    "Say what you usually do.",
    "Give a concrete detail.",
    "Say why it matters.",
    "Say what is avoided.",
)
