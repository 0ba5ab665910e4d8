"""The one reader for the files that users bring."""

from caredio_graph.files.prompt_sets import read_prompts
from caredio_graph.files.reading import (
    read_brief,
    read_kept_questions,
    read_pairs,
    read_questions,
    read_taxonomy,
    read_topics,
)

__all__ = [
    "read_brief",
    "read_kept_questions",
    "read_pairs",
    "read_prompts",
    "read_questions",
    "read_taxonomy",
    "read_topics",
]
