"""The prompt that asks what a culture usually does."""

from caredio_graph.models.prompts import define

NORM = define(
    "norm",
    "You say how a people would most commonly answer a question, in two short sentences of plain English, "
    'with no names or foreign words. Reply in JSON: {{"norm": "..."}}',
    "{notes}The people: {people}\nQuestion: {question}",
)
