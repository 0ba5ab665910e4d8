"""What a workspace has to train on: its datasets, their settings, and people's reviews."""

from functools import cached_property
from pathlib import Path
from typing import Any

from caredio_graph.build.saving import summary_of
from caredio_graph.records import Sample, by_either_id, sample_id
from caredio_graph.settings import Settings
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace, records_in

# A card is for sharing, and these say where things are on one machine.
_PRIVATE = ("base_url", "profiles")


def settings_of(dataset: Path) -> dict[str, Any]:
    settings = summary.settings if (summary := summary_of(dataset)) else {}
    return {name: value for name, value in settings.items() if name not in _PRIVATE}


class Sources:
    """Creates no workspace where there is none."""

    def __init__(self, settings: Settings) -> None:
        self._workspace = Workspace(settings.workspace)
        self._store = Store(self._workspace, settings.chroma_url, settings.embeddings)

    @cached_property
    def datasets(self) -> dict[Path, list[Sample]]:
        paths = self._workspace.datasets() if self._workspace.exists() else []
        return {path: list(records_in(path, Sample)) for path in paths}

    @cached_property
    def _reviews(self) -> dict[str, dict[str, Sample]]:
        """By culture's key, and then by a sample's id before or after its review."""
        return {key: by_either_id(samples) for key, samples in self._store.all_reviews().items()}

    def reviewed(self, sample: Sample) -> Sample:
        """The sample as its reviewer last left it. A file may have been written before the review."""
        for key, reviews in self._reviews.items():
            id_ = sample.review.original if sample.review else sample_id(key, sample.question, sample.answer)
            if id_ in reviews and sample.culture in ("", reviews[id_].culture):
                return reviews[id_]
        return sample
