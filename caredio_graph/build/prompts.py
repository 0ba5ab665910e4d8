"""The prompt that writes starting questions."""

from caredio_graph.models.prompts import define

QUESTION = define(
    "question",
    "You write questions for interviews about everyday life. Write one short, natural question of under 25 "
    "words, addressed to 'you', that a person anywhere in the world could answer. Name no country, and do not "
    "use the word 'culture'. Give the question alone, in {language}.",
    "Topic: {topic}\n{form}",
)

# The paper's four kinds of question.
FORMS = (
    "Ask an open question about what they usually do.",
    "Describe a small everyday situation, and ask what they would do.",
    "Ask what matters most to them here, and why.",
    "State a common attitude, and ask whether they share it.",
)
