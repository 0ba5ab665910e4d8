"""The one reader for the files that users bring."""

from caredio_graph.files.definitions import culture_check, read_profiles, read_taxonomy, read_topics
from caredio_graph.files.prompt_sets import read_prompts
from caredio_graph.files.reading import read_brief, read_kept_questions, read_pairs, read_questions

__all__ = [
    "culture_check",
    "read_brief",
    "read_kept_questions",
    "read_pairs",
    "read_profiles",
    "read_prompts",
    "read_questions",
    "read_taxonomy",
    "read_topics",
]
