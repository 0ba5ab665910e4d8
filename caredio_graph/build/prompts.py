"""The prompts that write topics and starting questions."""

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

BRIEF_TOPICS = define(
    "brief_topics",
    "You list what people write to an assistant about. Give one subject a line, each in under six words, "
    "and nothing else.",
    "The assistant: {brief}\n\nList {count} different subjects.",
)

# A brief says "You are…", so in the system message it makes a small model write the reply instead.
MESSAGE = define(
    "message",
    "You play a person who writes to a service for help. Write as 'I', in one or two sentences that end in a "
    "question, under 30 words, with no names or placeholders. Give the message alone, in {language}.",
    'The service has these notes for its staff:\n"""\n{brief}\n"""\n\nYou are not staff, and have not seen '
    "them. Your subject: {topic}\n{form}\nYour message:",
)

MESSAGE_FORMS = (
    "Ask a simple question.",
    "You have a problem. Ask what to do.",
    "Ask for an exception.",
    "You are unsure. Ask for advice.",
)
