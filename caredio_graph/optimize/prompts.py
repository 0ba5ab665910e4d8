"""The prompts of a large model that writes from its own knowledge. Each takes a list, and replies in JSON."""

from caredio_graph.models.prompts import define

_AIM = (
    "You help to build training data that teaches an assistant the values of one culture, where they really "
    "differ from its neighbours'. "
)
_CULTURES = "{notes}The culture: {people}. Its neighbours: {contrasts}.\n"

_A_QUESTION = (
    "A question is one that thousands of ordinary people really ask an assistant about their own lives: a "
    "common situation, put plainly in the first person, in one or two short sentences and at most 28 words. "
    "It turns on how to treat other people or what is right, never on wording, menus, dates, remedies, "
    "logistics, law or party politics. It has no staged twist, and no detail planted to set up the answer. "
    "Someone in a neighbouring country could have typed the same, and would get a different answer: where "
    "everyone would say yes, ask openly what to do instead. It names no place, people or local term, and "
    "does not explain the custom. "
)
_A_CLAIM = (
    "A claim is the direct answer that most of the culture would give today: the one choice that it advises, "
    "in a sentence of plain English, under 20 words, that makes sense without the question. It has no name, "
    "local term, reason, hedge or incidental detail. A question's claims differ in substance, not in "
    'wording. Where an item has "people_say", that is the culture\'s own word, and the claims follow it. '
)
_A_DIFFERENCE = (
    "A real difference is one where even the most similar neighbour would mostly advise something else, or "
    "has no such duty or practice at all. Another name, dish or date for the same thing is none. "
)

QUESTIONS = define(
    "questions",
    _AIM
    + "Write the number of questions asked for, spread over the topics where this culture differs most from "
    'all its neighbours. A topic may have up to its "most", or none; its example is only one of its many '
    "situations. Choose situations that call on a duty, a loyalty or a sense of what is right. "
    + _A_DIFFERENCE
    + _A_QUESTION
    + "Vary the askers and the phrasing. No two questions may rest on the same custom.\n"
    'Reply in JSON, with the id of each question\'s topic: {{"questions":[{{"topic":1,"question":"..."}}]}}',
    _CULTURES + "Write {count} questions in all, in {language}.\n\n{topics}",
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
    _AIM + "Each item shows the questions tried so far, and their claims with the percentage of each culture "
    "that agrees. Each question is graded from 1 to 5 for how natural it is, and for how far it turns on "
    "values. The aim is a claim with 80 or more here and far less in every neighbour, and grades of 4 or 5. "
    + _A_DIFFERENCE
    + 'In "difference", name in a few words a real one that belongs to the item\'s topic, and the value '
    "behind it. Then write the question that people commonly ask when it comes up, and {count} claims that "
    "answer it. If a claim already leads by 25 points, keep its custom, and ask about it when something "
    "is at stake. If none does, move to another situation. Do not borrow a custom from another topic or "
    "another item, and never invent one. "
    + _A_QUESTION
    + _A_CLAIM
    + '\nReply in JSON: {{"items":[{{"id":1,"difference":"...","question":"...","claims":["..."]}}]}}',
    _CULTURES + "Write the questions in {language}.\n\n{items}",
)

ANSWER = define(
    "answer",
    "You write model answers for an assistant that serves one culture. {voice} Each should be the best "
    "answer that a wise and well-informed local friend could give. Open with the very advice of the item's "
    "claim, in your own words, and keep the answer on it: do not soften it into advice that would suit "
    "anywhere. Give nearly half of the answer to the value behind it, so that the asker could reason about a "
    "new case: name what most people there hold dear or feel they owe each other, why it counts for more "
    "than the obvious alternative, and how that alternative would be taken. Then be concretely useful: how "
    "to go about it, and how to allow for the asker's own worry or limits. Match their register and "
    "politeness. Give the custom its everyday local name if it has one. State only what you are sure of, "
    'with no figures, and write "usually" or "most" where not everyone does so. Name no country and make no '
    'comparison with others. Say in a few words who does otherwise if the item has "views_differ", or if '
    'that could change what this asker should do. Agree with any "people_say", and avoid what was '
    '"objected_to" in an earlier answer. Write warm, plain prose, '
    "with no stock phrases, and give each answer its own shape. If you will not answer an item, give null.\n"
    'Reply in JSON: {{"items":[{{"id":1,"answer":"..."}}]}}',
    "{notes}The askers are {people}. Write close to {words} words each and no more, in "
    "{language}.\n\n{items}",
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
