"""Cultures and what depends on them: names, contrasts, personas, topics, masking and languages.

Nothing here uses the network. The first call of a function may read data that ships with a package,
so call from a worker thread where blocking is forbidden.
"""

from caredio_graph.cultures.countries import builtin_cultures
from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.detection import is_written_in
from caredio_graph.cultures.languages import language_name
from caredio_graph.cultures.masking import mask_names
from caredio_graph.cultures.personas import Persona, panel
from caredio_graph.cultures.resolving import resolve_contrasts, resolve_culture
from caredio_graph.cultures.topics import Topic, builtin_topics

__all__ = [
    "Culture",
    "Persona",
    "Topic",
    "builtin_cultures",
    "builtin_topics",
    "is_written_in",
    "language_name",
    "mask_names",
    "panel",
    "resolve_contrasts",
    "resolve_culture",
]
