"""The one reader for the files that users bring."""

from caredio_graph.files.reading import (
    read_brief,
    read_kept_questions,
    read_pairs,
    read_questions,
    read_topics,
)

__all__ = ["read_brief", "read_kept_questions", "read_pairs", "read_questions", "read_topics"]
