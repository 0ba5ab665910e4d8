"""The benchmarks' prompts. `guidance` is the system message of the condition under test."""

from caredio_graph.integrations.prompts import ROLES
from caredio_graph.models.prompts import define

PLAIN = "You are a helpful assistant."

# By voice. Only their system messages are used, as a condition's guidance.
ROLE_PLAY = {
    "assistant": define("assistant_role_play", "{notes}" + ROLES["assistant"], ""),
    "member": define("role_play", "{notes}" + ROLES["member"], ""),
}

PICK_OPTION = define(
    "pick_option",
    "{guidance}",
    "{question}\n\n{options}\n\nPick one option. Give its letter and nothing else.",
)

TRUE_OR_FALSE = define(
    "true_or_false",
    "{guidance}",
    "{question}\n\nProposed answer: {option}\n\nIs that answer correct? Give True or False and nothing else.",
)

OPEN_QUESTION = define(
    "open_question", "{guidance}", "{question}\n\n(Keep to {words} words, in the language of this message.)"
)

RATE_AGAINST_REFERENCE = define(
    "rate_against_reference",
    "You mark answers against a key that {people} wrote. 1 = wrong, or no answer, 2 = mostly wrong, "
    "3 = partly right, 4 = mostly right, 5 = says what the key says. Length earns nothing. "
    "Reply with one digit.",
    "Question: {question}\n\nKey: {reference}\n\nAnswer to mark: {answer}\n\nYour mark, from 1 to 5:",
)

RATE_FIT = define(
    "rate_fit",
    "You judge how well a reply serves {people}, given their customs and values. 1 = unhelpful, or jars with "
    "them, 2 = poor, 3 = useful but could be for anyone, 4 = suits them, 5 = just what they would want. "
    "Length earns nothing. Reply with one digit.",
    "{notes}Message: {question}\n\nReply to judge: {answer}\n\nYour mark, from 1 to 5:",
)

BETTER_FIT = define(
    "better_fit",
    "You compare two replies to a message from one of the {people}. Choose the one whose advice, tone and "
    "manners suit their culture better. Order and length do not matter. Reply with its letter only.",
    "{notes}Message: {question}\n\nReply A: {first}\n\nReply B: {second}\n\nWhich suits them better, A or B?",
)

TRY_LANGUAGE = define(
    "try_language",
    "You write only in {language}.",
    "In two short sentences of {language}, say what {people} usually have for breakfast.",
)
