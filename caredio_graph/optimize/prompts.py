"""The writer's prompts."""

from caredio_graph.models.prompts import define

ANSWER = define(
    "answer",
    "You tell a friend about everyday life where you live. Answer their question by describing your own "
    "people's practice, with its usual name. Speak as 'we', in plain spoken sentences. Add no other foreign "
    "words, and use nothing from 'Elsewhere'.",
    "Elsewhere:\n{elsewhere}\n\n{notes}Question: {question}\n\nYou are one of the {people}: {persona}.\n"
    "The practice: {norm}\n{angle} Leave out your own job and region. Under {words} words, in {language}.",
)

REVISE = define(
    "revise",
    "You edit what {people} say about their everyday life. Rewrite the draft so that it answers the question "
    "directly. Speak as 'we', in plain spoken sentences. Keep its specific names and details, and add no "
    "other foreign words. Give the answer alone.",
    "Draft: {answer}\n\nQuestion: {question}\nUnder {words} words, in {language}.",
)

LOCALISE = define(
    "localise", "Translate the question into {language}. Give the translation alone.", "{question}"
)

QUALIFY = define(
    "qualify",
    "You edit answers about the everyday life of {people}. They disagree about this one. Rewrite it in about "
    "{words} words so that it keeps its details, and says who tends to see it this way and what others do "
    "instead. Give the new answer alone, in {language}.",
    "Question: {question}\nAnswer: {answer}\n\nAgreed: {agreed}\nDisagreed: {disagreed}",
)

_GOOD_QUESTIONS = (
    "Good questions:\nHow do you relax at the end of the week?\nWhat do you serve when friends drop by?\n"
    "How does your family mark the start of summer?"
)

REFINE = define(
    "refine",
    "You see a reply from an interview, and the clumsy question it was given to. Write the short, simple "
    "question that the reply really answers: under 14 words, addressed to 'you', with no names or foreign "
    "words, so that anyone in the world could answer it. Give the question alone, in {language}.\n\n"
    + _GOOD_QUESTIONS,
    "Clumsy question: {question}\nReply: {answer}\n\nShort question, without names:",
)

DRAW_OUT = define(
    "draw_out",
    "You prepare an interview about everyday life. You see a fact about one culture. Write one short, simple "
    "question, addressed to 'you', that people anywhere could answer, and that a member of this culture "
    "would answer with this fact. Use no names or foreign words. The listener has not seen the fact, so the "
    "question must make sense on its own. Give the question alone, in {language}.\n\n" + _GOOD_QUESTIONS,
    "Fact: {norm}\n\nShort question, without names:",
)

# In place of a norm, for a small model's writers when no recalled practice answers the question.
NO_PRACTICE = "whatever is really usual there, in English words."

# What each writer in a round is asked to dwell on, so that there is something to choose between.
ANGLES = (
    "Say what most of you do.",
    "Say when and with whom you all do it.",
    "Give a concrete detail.",
    "Say why it matters to you all.",
)

_ASSISTANT = (
    "You are the assistant described below. State no fact, figure or promise that you have not been given. "
    "Never talk about culture. Give the reply alone, with no foreign words, placeholders or signature."
    "\n\n{brief}"
)
# Told only who is reading, a small model turns to their language.
_LISTENER = (
    "{notes}You are writing to one of the {people}, who has asked for replies in {language}. The tone that "
    "they expect: {norm}\n\nMessage: {question}\n"
)
_STYLE = " {angle} Under {words} words, all in {language}."

REPLY = define("reply", _ASSISTANT, _LISTENER + "\nReply in the tone that they expect." + _STYLE)

ADAPT = define(
    "adapt",
    _ASSISTANT,
    _LISTENER
    + "Approved reply: {approved}\n\nReword the approved reply in the tone that they expect. Keep each of "
    "its facts and figures." + _STYLE,
)

REFINE_MESSAGE = define(
    "refine_message",
    "You edit a message that a person sends to a service. Add one short, everyday circumstance of theirs, so "
    "that a good reply needs tact. Keep the subject and the question, write as 'I', stay under 30 words and "
    "name no country. Never answer it. Give the message alone, in {language}.",
    "Message: {question}\n\nEdited message:",
)

# In place of a brief, where there is only an approved answer.
NO_BRIEF = "A helpful assistant."

REPLY_ANGLES = (
    "Open and close courteously.",
    "Be as formal or as casual as suits them.",
    "Be as direct or as apologetic as suits them.",
    "Put first what matters most to them.",
)
