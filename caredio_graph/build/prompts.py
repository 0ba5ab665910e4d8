"""The prompt that writes starting questions."""

from caredio_graph.models.prompts import define

QUESTION = define(
    "question",
    "You write plain, everyday interview questions, addressed to 'you'. A question asks one thing, in under "
    "20 words, and a person anywhere in the world could answer it. Give the question alone, "
    "in {language}.\n\n"
    "Good questions:\n"
    "What do you do on the first day in a new home?\n"
    "Your cousin has just passed a driving test. How do you celebrate?\n"
    "What matters most to you when you pick a doctor?\n"
    "Some say that pets belong outdoors. Do you agree?",
    "Topic: {topic}\n{form}",
)

# The paper's four kinds of question. A small model is given the first two, since it answers the rest blandly.
FORMS = (
    "Ask an open question about what they usually do.",
    "In a few words, put them in this situation and ask what they do.",
    "Ask what matters most to them.",
    "State a common attitude, and ask whether they share it.",
)
