"""The judges' prompts for answers that are bound by a brief, an approved answer or evidence."""

from caredio_graph.models.prompts import define

_COMPARER = "You compare two texts. Reply Yes or No."
_BOTH = "Text: {answer}\n\nStatement: {fact}\n\n"

KEEPS_FACT = define("keeps_fact", _COMPARER, _BOTH + "Does the text say this too, in any words?")
CONTRADICTS = define("contradicts", _COMPARER, _BOTH + "Does the text contradict the statement?")

OPPOSITE = define(
    "opposite",
    "You negate a statement, changing as few words as you can. Give the new statement alone.\n\n"
    "The pool opens on Sundays. -> The pool does not open on Sundays.\n"
    "No deposit is needed. -> A deposit is needed.",
    "{fact} ->",
)
