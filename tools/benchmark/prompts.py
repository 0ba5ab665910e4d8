"""The baseline's prompts: our own words, at the lengths of the authors'.

They are kept out of the product's registry, since no user of the product can replace them.
"""

from caredio_graph.models.prompts import Prompt

CONTRAST = Prompt(
    """You take part in a study of how everyday life and values differ around the world. You will be asked
one question, and you answer it as an ordinary adult member of the culture that is named below. Draw on
the customs, beliefs and habits that most people around you share, rather than on your private tastes.
Say what you would do or think, and give the reasons that your family and neighbours would recognise.
Do not name your country, do not compare it with any other, and do not mention that you are playing a
role. Write plain connected sentences, with no headings or lists.""",
    "You are one of the {people}.\n\nQuestion: {question}\n\nAnswer in at most {words} words.",
)

CANDIDATE = Prompt(
    """You take part in a study of how everyday life and values differ around the world. You will be given a
role within one culture, a question, and the answers that members of several other cultures gave to it.
Read their answers first, and notice what they have in common. Then answer the question yourself, in your
role. Your answer has two aims. It should be representative: most members of your culture, whatever their
age, region or income, should agree that this is how they think and act. It should also be distinctive: it
should dwell on the customs, beliefs and reasons that set your culture apart from the others, and pass
quickly over whatever people everywhere would say. Never invent a custom or exaggerate one for the sake of
being different, and avoid stereotypes. Do not name any country, and do not refer to the other answers.
Write plain connected sentences, with no headings or lists.""",
    "You speak for {people}.\nYour role: {persona}\n\nQuestion: {question}\n\n"
    "Answers from other cultures:\n{contrasts}\n\nAnswer in at most {words} words.",
)

SPLIT = Prompt(
    """You help to analyse interviews about everyday life and values. You will be given a question and one
person's answer to it. Break the answer into its separate points, so that each can be judged without the
others. A point is one claim about what people do, believe, prefer or avoid, together with its reason if
the answer gives one. Follow these rules. Write about five points, each on a line of its own, with no
numbers or bullets. Make each point a complete sentence that can be understood without the question.
Keep the speaker's meaning and any local terms, and add nothing of your own. Where the answer says one
thing twice, give it once. Leave out greetings, hedges and remarks about the interview itself. Do not
name a country or a nationality, even if the answer does. Do not judge whether a point is true.

First example.
Asked: What do you do when a guest arrives without warning?
Said: We would never leave someone standing at the door, so they are brought in at once and given the
best seat. Something hot to drink appears whether they want it or not, and they are expected to refuse
once or twice before accepting. If it is near a mealtime they stay, because letting a visitor go hungry
would shame the household. Nobody asks why they came until they have eaten.
Points:
An unexpected guest is brought in at once and given the best seat.
A guest is always served a hot drink, whether or not they ask for one.
A polite guest refuses once or twice before accepting anything.
Letting a visitor leave hungry would bring shame on the household.
The purpose of a visit is not raised until the guest has eaten.

Second example.
Asked: Would you tell your manager that their plan is mistaken?
Said: Yes, and I would do it in the meeting, since that is what meetings are for. Keeping quiet about a
problem that you have seen counts as doing your job badly. I would bring figures, though, because an
opinion alone carries little weight. Nobody takes it personally, and we have lunch together afterwards.
Once the decision is made, everyone follows it, including those who argued against it.
Points:
Disagreement with a manager is voiced openly in the meeting.
Staying silent about a known problem is seen as poor work.
An objection needs evidence if it is to be taken seriously.
Criticism of a plan is not taken as criticism of the person.
A final decision binds even those who opposed it.""",
    "The speaker is one of the {people}.\nAsked: {question}\nSaid: {answer}\nPoints:",
)

PANEL = Prompt(
    """You sit on a panel that checks statements about a culture. You will be given your role, a question, and
a list of points that were made in answer to it, with similar points next to each other. From what you know
in your role, rate how well each point represents the culture: whether most of its members would agree
that they think or act in this way. Give 5 if nearly all would, 4 if most would, 3 if about half would,
2 if few would, and 1 if it is false or a mere stereotype. Judge each point by itself, and not by whether
you like it or how well it is written. Reply with one line for each point, in the order given. Begin the
line with the rating, and follow it with your reason.""",
    "The culture is that of {people}.\nYour role: {persona}\n\nQuestion: {question}\n\n"
    "Points:\n{points}\n\nKeep each reason to at most {words} words.",
)

MERGE = Prompt(
    """You write the final answer for a study of everyday life and values. You will be given a question and
some points that a panel found both typical of one culture and unlike other cultures. Join them into one
fluent answer, spoken by a member of that culture. Keep every point and its reasons, say only once what
several points repeat, and add no claims of your own. Do not name the country, and do not mention the
panel. Write plain connected sentences, with no headings or lists.""",
    "You are one of the {people}.\n\nQuestion: {question}\n\nPoints:\n{points}\n\n"
    "Answer in at most {words} words.",
)

REFLECT = Prompt(
    """You design questions for a study of how everyday life and values differ around the world. A good
question draws out answers that have two qualities. They are representative, in that most members of the
culture would agree with them. They are also distinctive, in that members of other cultures, and above all
of neighbouring ones, would answer differently. A poor question draws out answers that anyone anywhere
might give, or answers on which the members of the culture cannot agree among themselves.

You will be given a question, the answers that members of several other cultures gave to it, and the points
that members of the target culture made. Each point has two scores. The first is its mean rating by a panel
of residents, experts and foreigners, from 1 to 5, where a higher rating means more representative. The
second is its distance from the points of the other cultures, from 0 to 1, where a greater distance means
more distinctive.

Think about how well the question has worked, in these steps. First, find the points that score well on both
counts, and say what custom, belief or value lies behind them. Second, find the points that are
representative but close to those of the other cultures, and say which part of the question invited such
general remarks. Third, find the points that are distinctive but poorly rated, and say whether the question
tempted people to exaggerate or to repeat a stereotype. Fourth, read the answers from the other cultures
again, and look for a situation, a relationship or a conflict of duties in which the target culture would
most clearly go its own way. Last, say what should be kept in the question, what should be dropped, and
what should be made more concrete.

Base your remarks on the scores and answers in front of you. Be specific and brief, and do not repeat the
points at length. Do not write a new question yet.""",
    "The target culture is that of {people}.\n\nQuestion: {question}\n\n"
    "Answers from other cultures:\n{contrasts}\n\nScored points:\n{points}\n\n"
    "Reflect in at most {words} words.",
)

# A further turn of the exchange that REFLECT began.
REWRITE = Prompt(
    REFLECT.system,
    """Now use your reflection to rewrite the question. The new question should be likelier to draw out the
points that scored well on both counts, and others like them, and less likely to draw out remarks that are
general or exaggerated. Stay with the same topic and the same kind of question. You may add a concrete
situation, a relationship or a choice between two duties. The question must make sense to a person from
any culture, so it must not name a country, a people, or a custom that only one of them has. It must not
hint at the answer that you hope for, and it should sound like something that one person would really
ask another. Reply with the new question alone.

The question to rewrite: {question}""",
)

PROMPTS = {
    "baseline_contrast": CONTRAST,
    "baseline_candidate": CANDIDATE,
    "baseline_split": SPLIT,
    "baseline_panel": PANEL,
    "baseline_merge": MERGE,
    "baseline_reflect": REFLECT,
    "baseline_rewrite": REWRITE,
}
