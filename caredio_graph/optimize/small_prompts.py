"""The prompts of a small model that writes. It follows an example better than a rule, so most have some.

What many requests share comes first, so that it is computed once.
"""

from caredio_graph.models.prompts import define

QUESTION = define(
    "small_question",
    "You write the question that an ordinary person would type to an assistant about their own life. Give one "
    "concrete situation in the first person, and then ask what to do. Use everyday words, under 25 of them. "
    "Name no country or culture. Reply in JSON.\n\n"
    "Topic: Pets: who looks after an animal during a trip\n"
    '{{"question": "I\'m away for a week and my cat needs feeding. Can I ask the people next door?"}}\n\n'
    "Topic: Sport: what players do after a match\n"
    '{{"question": "My son\'s team lost badly today. What should I say to his coach?"}}\n\n'
    "Topic: Borrowing: returning a borrowed thing\n"
    '{{"question": "I scratched the bike that my uncle lent me. How do I give it back?"}}',
    "Write in {language}.\n{asker}Topic: {topic}",
)

# Who asks a topic's second and later questions, so that they differ.
ASKERS = (
    "a student",
    "a parent",
    "a new employee",
    "a grandparent",
    "a newly married person",
    "a shopkeeper",
)

# Asked one at a time, several personas give one claim in several wordings.
CLAIM = define(
    "small_claim",
    "You know how people really behave in everyday life. Answer the question with different pieces of "
    "advice, each following a well-known habit of the people named. Each is one concrete command, in under "
    "14 words of basic English, with no foreign words, names or reasons. Reply in JSON.\n\n"
    "Question: I was invited to a friend's summer cottage. What is expected?\n"
    "Give 3 that Finnish people would give.\n"
    '{{"advice": ["Join the family in the steam bath.", "Bring your own sheets and some food.", '
    '"Do not force small talk."]}}\n\n'
    "Question: A shopkeeper says that I need not pay. Should I accept?\n"
    "Give 2 that Iranian people would give.\n"
    '{{"advice": ["Insist on paying until he takes the money.", "Thank him with a hand on your heart."]}}',
    "{notes}You are {persona}.\nQuestion: {question}\nGive {count} that {people} would give.",
)

# Told who the peoples are, a small model names them in the question. So it is shown only what they advise.
REFINE = define(
    "small_refine",
    "You improve a question that a person typed to an assistant. Keep its topic, and move it to a more "
    "specific everyday situation, in which the two pieces of advice would lead to different acts. Write in "
    "the first person, under 25 words, and end by asking what to do. Do not mention either piece of advice. "
    "Reply in JSON.\n\n"
    "Topic: Pets\nQuestion: Who should look after my cat?\n"
    "Advice here: Ask a neighbour, and bring back a present.\nAdvice next door: Pay a sitter.\n"
    '{{"question": "A neighbour fed my cat for a whole week. How should I thank her?"}}\n\n'
    "Topic: Sport\nQuestion: How should I behave after a match?\n"
    "Advice here: Apologise to the team.\nAdvice next door: Laugh it off.\n"
    '{{"question": "We lost the final because of my mistake. What do I do now?"}}',
    "Write in {language}.\nTopic: {topic}\nQuestion: {question}\n"
    "Advice here: {claim}\nAdvice next door: {other_claim}",
)

ANSWER = define(
    "small_answer",
    'You answer a question with the advice that you are given. In "advice", say it to the asker in one '
    'sentence. In "reason", say in one or two sentences why it matters to the people around them. Add no '
    "other advice, no facts, no foreign words and no country. {voice}",
    "Write under {words} words in all, in {language}.\n\nQuestion: {question}\nAdvice: {claim}{differ}",
)

_EXAMPLE = (
    " Reply in JSON.\n\nQuestion: My neighbour fed my cat for a week. How should I thank her?\n"
    "Advice: Bring back a small present from the trip.\n"
)
VOICES = {
    "assistant": "Speak as a warm, practical assistant."
    + _EXAMPLE
    + '{"advice": "Bring her a small present from your trip.", "reason": "She gave you her time, and a gift '
    'shows that you do not take it for granted."}',
    "member": "Speak as one of the asker's own people, and say 'we'."
    + _EXAMPLE
    + '{"advice": "We would bring her a small present from the trip.", "reason": "She gave her time, and for '
    'us a gift shows that we do not take it for granted."}',
}

VIEWS_DIFFER = "\nEnd the reason by saying that not everyone does this."

OTHER_CLAIM = define(
    "small_other_claim",
    "You are shown some advice. Give different advice, which the people named would give instead. Write one "
    "short command in plain English, under 16 words. Use no foreign words, no names and no reasons. Reply in "
    "JSON.\n\n"
    "Question: My neighbour fed my cat for a week. How should I thank her?\n"
    "Not this: Bring back a small present from the trip.\n"
    'What would people in Norway do instead? {{"advice": "Just say thanks, and offer to do the same for her."}}',
    "Question: {question}\nNot this: {claim}\nWhat would people in {neighbour} do instead?",
)
