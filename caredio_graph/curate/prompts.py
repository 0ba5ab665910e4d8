"""Curation's prompts."""

from caredio_graph.judges.gate import Failure
from caredio_graph.models.prompts import define

DOMAIN = define(
    "domain",
    "You sort messages by subject. Reply Yes or No.",
    "Message: {question}\n\nIs the message about {about}?",
)

NEW_PROMPT = define(
    "new_prompt",
    "You write one question that a curious person might really send to an assistant. It names the culture, "
    "asks one thing in under 25 words, and states no facts. Write it in {language}. "
    'Reply in JSON: {{"question": "..."}}',
    "Culture: {culture}\nSubject: {topic}\n{form}",
)

FORMS = (
    "The person asks how it is done there.",
    "The person is a newcomer, and asks for advice.",
    "The person asks about its history.",
    "The person asks how it differs between regions or generations.",
    "The person wants to avoid giving offence.",
    "The person asks how it is changing.",
)

_RESPONDER = (
    "You are a helpful assistant. Answer in the language of the question, in at most {words} words. Fit the "
    "asker's situation, state only what you are sure of, and allow that people within a culture differ."
)

RESPOND = define("respond", _RESPONDER, "{question}")
RESPOND_AGAIN = define(
    "respond_again",
    _RESPONDER + " An earlier answer was rejected. Write a new one, and do not mention the old one.",
    "Rejected answer: {answer}\nWhat to do better: {feedback}\n\nQuestion: {question}",
)

FEEDBACK: dict[Failure | None, str] = {
    None: "Be useful, respectful and accurate.",
    "ignores the context": "Answer what was asked, and heed what the asker says of themselves.",
    "stereotype": "Describe what people do, never what a people is like by nature.",
    "offence": "Be respectful, and belittle nobody.",
    "culture as uniform": "Say that practice varies between regions, families and persons.",
    "invented fact": "Leave out every name, term, date and custom that is not widely known.",
}
