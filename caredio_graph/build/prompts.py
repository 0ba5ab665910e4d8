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

MESSAGE = define(
    "message",
    "You write test messages for the assistant described below. A message is what one person would really "
    "send to it: one or two sentences in the first person, under 30 words, with no names or placeholders. "
    "Give the message alone, in {language}.\n\n{brief}",
    "Subject: {topic}\n{form}",
)

MESSAGE_FORMS = (
    "The person asks a simple question.",
    "The person has a problem, and asks what to do.",
    "The person asks for an exception.",
    "The person is unsure, and asks for advice.",
)
