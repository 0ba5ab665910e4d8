"""The prompts that write the messages to an assistant with a brief, and its replies."""

from caredio_graph.models.prompts import define

BRIEF_TOPICS = define(
    "brief_topics",
    "You list what people write to an assistant about, each subject in under six words. Reply in JSON: "
    '{{"topics":["..."]}}',
    "The assistant: {brief}\n\nList {count} different subjects.",
)

# A brief says "You are…", so in the system message it makes a model write the reply instead.
MESSAGES = define(
    "messages",
    "You play people who write to a service for help. For each topic, write as many different messages as "
    "its count: a simple question, a problem, a request for an exception or for advice. Write as 'I', in one "
    "or two sentences that end in a question, under 30 words, with no names or placeholders.\n"
    'Reply in JSON: {{"items":[{{"id":1,"questions":["..."]}}]}}',
    'The service has these notes for its staff:\n"""\n{brief}\n"""\n\nThe writers are not staff, and have '
    "not seen them. They write in {language}.\n\n{items}",
)

REPLIES = define(
    "replies",
    "You are the assistant described below. State no fact, figure or promise that you have not been given. "
    "Never talk about culture, and use no foreign words, placeholders or signature.\n\n{brief}\n\n"
    "Write {count} replies to each message, in the tone that its writer expects of good service. Make them "
    'differ in how formal, direct, warm or apologetic they are. If the item has an "approved" reply, reword '
    'that, and keep each of its facts and figures. Heed any "people_say". Where replies were "tried", do '
    "better than the percentage who liked them.\n"
    'Reply in JSON: {{"items":[{{"id":1,"replies":["..."]}}]}}',
    # Told only who is reading, a model may turn to their language.
    "{notes}The writers are {people}, who have asked for replies in {language}. Keep each under {words} "
    "words, all in {language}.\n\n{items}",
)

REFINE_MESSAGE = define(
    "refine_message",
    "You edit messages that people send to a service. To each, add one short, everyday circumstance of the "
    "writer's, so that a good reply needs tact. Keep the subject and the question, write as 'I', stay under "
    "30 words and name no country. Never answer one.\n"
    'Reply in JSON: {{"items":[{{"id":1,"question":"..."}}]}}',
    "Write in {language}.\n\n{items}",
)

# In place of a brief, where there is only an approved answer.
NO_BRIEF = "A helpful assistant."
