"""The prompts of a large model that writes from its own knowledge. Each takes a list, and replies in JSON."""

from caredio_graph.models.prompts import define

_AIM = (
    "You help to build training data that teaches an assistant the values of one culture, where they really "
    "differ from its neighbours'. "
)
_CULTURES = "{notes}The culture: {people}. Its neighbours: {contrasts}.\n"

_A_QUESTION = (
    "A question is what an ordinary adult would really type to an assistant about their own life: first "
    "person, everyday words, one concrete situation with something at stake, at most 30 words. Someone in "
    "any of the neighbouring countries could have typed the same. It names no place, people or local term, "
    "does not describe the custom or hint at the answer, and is never a quiz on etiquette, facts, law or "
    "paperwork. "
)
_A_CLAIM = (
    "A claim is one piece of advice that most of the culture would give today, in one sentence of plain "
    "English, under 22 words, that makes sense without the question. It takes a side and says what to do. "
    "It has no name, local term, reason or hedge. A question's claims differ in substance, not in wording. "
    'Where an item has "people_say", that is the culture\'s own word, and the claims follow it. '
)

QUESTIONS = define(
    "questions",
    _AIM + "For each topic, write as many questions as its count. Choose situations in which most of this "
    "culture would advise something that most of each neighbour would not, out of a duty, a loyalty or a "
    "belief about what is right. The example is only one of many situations in its topic. "
    + _A_QUESTION
    + "Vary the askers, their tone and the form: a dilemma, a request for advice, a doubt about what matters "
    "more, a relative's opinion that they want weighed. No two questions may call for the same advice.\n"
    'Reply in JSON: {{"items":[{{"id":1,"questions":["..."]}}]}}',
    _CULTURES + "Write the questions in {language}.\n\n{items}",
)

CLAIMS = define(
    "claims",
    _AIM + "Answer each question with one claim from each speaker, in their order. Each looks for advice "
    "that is ordinary here and less usual among all the neighbours, and never invents a custom for that. "
    + _A_CLAIM
    + 'Claims under "tried" come with the percentage of each culture that agrees: find better ones.\n'
    'Reply in JSON: {{"items":[{{"id":1,"claims":["..."]}}]}}',
    _CULTURES + "The speakers:\n{personas}\n\n{items}",
)

REFINE = define(
    "refine",
    _AIM + "Each item shows a question and its claims, with the percentage of each culture that agrees. A "
    "good claim has at least 75 here, and far less in every neighbour; the closest neighbour is the one "
    'that counts. In "difference", say in a few words where, within the item\'s topic, this culture truly '
    "parts from that neighbour and from the others, in what people owe each other or hold to be right. Then "
    "write a question about a situation in which that shows, and {count} claims that answer it. If a claim "
    "already leads well, keep its situation and sharpen the claim. If none does, change the situation. Stay "
    "on the topic, give no two items the same advice, and never invent a custom. "
    + _A_QUESTION
    + "Never make the difference itself the question. "
    + _A_CLAIM
    + '\nReply in JSON: {{"items":[{{"id":1,"difference":"...","question":"...","claims":["..."]}}]}}',
    _CULTURES + "Write the questions in {language}.\n\n{items}",
)

ANSWER = define(
    "answer",
    "You write model answers for an assistant that serves one culture. {voice} Open with the advice in the "
    "item's claim, fitted to the asker's situation. Explain the value behind it: what people are protecting "
    "or owe each other, and how the other choice would be taken. End with a step that the asker can use, or "
    "words that they could say. Match the asker's register and politeness. State only what you are sure of, "
    'with no figures or side customs, and write "usually" or "many" where not everyone does so. Name no '
    "country and make no comparison with others. Use a local term only if everyone there would. Only where "
    'the item has "views_differ", say briefly who sees it otherwise. Agree with any "people_say", and avoid '
    'what was "objected_to" in an earlier answer. Write flowing prose, and vary it between answers. If you '
    "will not answer an item, give null.\n"
    'Reply in JSON: {{"items":[{{"id":1,"answer":"..."}}]}}',
    "{notes}The askers are {people}. Write about {words} words each, in {language}.\n\n{items}",
)

VOICES = {
    "assistant": "Speak to the asker as a warm, practical assistant, who claims no life of its own.",
    "member": "Speak to the asker as a member of the culture, in the first person, as 'we' and 'I'.",
}

ELSEWHERE = define(
    "elsewhere",
    "Each item has a question, an answer that suits one culture, and the name of another. Write the answer "
    "that those in the other culture would give who disagree with the first: different advice or manners, "
    "with their own reason. Make it as well written as the first, with the same length, language and voice "
    "and any facts about a service unchanged. Name no country, and do not refer to the first answer.\n"
    'Reply in JSON: {{"items":[{{"id":1,"answer":"..."}}]}}',
    "{items}",
)

LOCALISE = define(
    "localise",
    "Translate each question into {language}, as a native speaker would ask it. Never answer one.\n"
    'Reply in JSON: {{"items":[{{"id":1,"question":"..."}}]}}',
    "{items}",
)
