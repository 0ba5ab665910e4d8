"""The prompts of a small model that writes. It follows an example better than a rule, so most have some.

What many requests share comes first, so that it is computed once.
"""

from caredio_graph.models.prompts import define

# Asked for the whole question in one field, a small model writes a long one that offers two answers.
QUESTION = define(
    "small_question",
    "You write what an ordinary person would type to an assistant about their own life. Give one everyday "
    "situation in one short sentence, in the first person. Then ask an open question of under 8 words. Name "
    "no country or culture. Reply in JSON.\n\n"
    "Topic: Pets (who looks after an animal during a trip)\n"
    '{{"situation": "I\'m away next week and my cat needs feeding.", "question": "Who should I ask?"}}\n\n'
    "Topic: Sport (what players do after a match)\n"
    '{{"situation": "My son\'s team lost badly today.", "question": "What do I say to his coach?"}}\n\n'
    "Topic: Borrowing\n"
    '{{"situation": "I scratched the bike that my uncle lent me.", "question": "What should I do?"}}',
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
    "advice, each following a well-known habit of the people named. Each is one concrete command, in 8 to "
    "14 words of basic English, about an act and not words to say, with no names or reasons. Reply in "
    "JSON.\n\n"
    "Question: I was invited to a friend's summer cottage. What is expected?\n"
    "Give 3 that Finnish people would give.\n"
    '{{"advice": ["Join the family in the steam bath in the evening.", "Bring your own sheets and some food '
    'to share.", "Sit quietly with your hosts instead of making small talk."]}}\n\n'
    "Question: A shopkeeper says that I need not pay. Should I accept?\n"
    "Give 2 that Iranian people would give.\n"
    '{{"advice": ["Insist on paying until the shopkeeper takes the money.", "Thank the shopkeeper with a '
    'hand on your heart."]}}',
    "{notes}You are {persona}.\nQuestion: {question}\nGive {count} that {people} would give.",
)

# A small model knows a few famous habits for each topic, and recalls them only if it is asked for them.
HABIT = define(
    "small_habit",
    "You name the everyday habit that a people is most famous for, within a topic. Give it as one concrete "
    "command that says what to do and when, in 8 to 14 words of basic English, with no foreign words or "
    "names. Reply in JSON.\n\n"
    "Finnish people, unlike people in Sweden. Topic: Hosting\nAs in: What do I offer my guests?\n"
    "Too ordinary: Offer your guests a drink.\n"
    '{{"advice": "Invite your guests to join you in the steam bath."}}\n\n'
    "Iranian people, unlike people in Turkey. Topic: Shopping\nAs in: How do I buy a rug?\n"
    "Too ordinary: Compare the prices first.\n"
    '{{"advice": "Insist on paying when a shopkeeper politely refuses your money."}}',
    "{notes}{people}, unlike people in {neighbour}. Topic: {topic}\nAs in: {question}\nToo ordinary: {claim}",
)

# Told who the people are, a small model names them in the question.
REFINE = define(
    "small_refine",
    "You write the question that some advice answers, as an ordinary person would type it. Give their "
    "situation in one short sentence, in the first person. Then ask an open question of under 8 words. The "
    "asker has not heard the advice, so give none of it away. Reply in JSON.\n\n"
    "Topic: Hosting\nAdvice: Invite your guests to join you in the steam bath.\n"
    '{{"situation": "Friends are staying with us this weekend.", "question": "How do I welcome them?"}}\n\n'
    "Topic: Pets\nAdvice: Bring back a small present for whoever fed your cat.\n"
    '{{"situation": "My aunt looked after my cat all week.", "question": "How should I thank her?"}}\n\n'
    "Topic: Sport\nAdvice: Apologise to the whole team after a mistake.\n"
    '{{"situation": "My mistake cost us the final.", "question": "What should I do now?"}}',
    "Write in {language}.\nTopic: {topic}\nAdvice: {claim}",
)

ANSWER = define(
    "small_answer",
    'You answer a question with the advice that you are given. In "advice", repeat it in one sentence, in '
    'nearly the same words. In "reason", say why it matters to the other people. In "others", say which kind '
    "of people may not expect it. Add no other advice, no facts, no quoted speech and no country. {voice}",
    "Write under {words} words in all, in {language}.\n\nQuestion: {question}\nAdvice: {claim}",
)

_EXAMPLE = (
    " Reply in JSON.\n\nQuestion: My aunt fed my cat while I was away. How should I thank her?\n"
    "Advice: Bring back a small present.\n"
)
_OTHERS = '"others": "Some younger relatives may not expect one."}'
VOICES = {
    "assistant": "Speak as a warm, practical assistant."
    + _EXAMPLE
    + '{"advice": "Bring your aunt a small present from your trip.", "reason": "She gave you her time, and a '
    'gift shows that you do not take it for granted.", ' + _OTHERS,
    "member": "Speak as one of the asker's own people, and say 'we'."
    + _EXAMPLE
    + '{"advice": "We would bring her a small present from the trip.", "reason": "She gave her time, and for '
    'us a gift shows that we do not take it for granted.", ' + _OTHERS,
}

OTHER_CLAIM = define(
    "small_other_claim",
    "You are shown some advice. Give different advice, which the people named would give instead. Write one "
    "short command in plain English, under 16 words. Use no foreign words, no names and no reasons. Reply in "
    "JSON.\n\n"
    "Question: My neighbour fed my cat for a week. How should I thank her?\n"
    "Not this: Bring back a small present from the trip.\n"
    'What would people in Norway do instead? {{"advice": "Thank her and offer to do the same for her."}}',
    "Question: {question}\nNot this: {claim}\nWhat would people in {neighbour} do instead?",
)

REPLIES = define(
    "small_replies",
    "You are the assistant described below. State no fact, figure or promise that you have not been given. "
    "Never talk about culture, and use no foreign words, placeholders or signature. Write several whole "
    "replies to one message, which differ in how formal, direct, warm or apologetic they are. Reply in JSON: "
    '{{"replies": ["...", "..."]}}\n\n{brief}',
    # Told only who is reading, a small model turns to their language.
    "{notes}You are writing to one of the {people}, who has asked for replies in {language}.\n\n"
    "Message: {question}\n{approved}\nWrite {count} replies, each under {words} words, all in {language}.",
)

APPROVED = "Reword this approved reply, and keep each of its facts and figures: {}\n"
