"""What a workspace has to train on: its datasets, their rounds and settings, and people's reviews."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from caredio_graph.build.saving import Summary, records_in
from caredio_graph.cultures import Culture
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import Sample, by_either_id, sample_id
from caredio_graph.settings import Settings
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

# A card is for sharing, and these say where things are on one machine.
_PRIVATE = ("base_url", "profiles")


def rounds_of(dataset: Path) -> Iterator[OptimizeOutput]:
    return records_in(dataset.with_suffix(".rounds.jsonl"), OptimizeOutput)


def settings_of(dataset: Path) -> dict[str, Any]:
    summaries = records_in(dataset.with_suffix(".build.json"), Summary)
    return {
        name: value for each in summaries for name, value in each.settings.items() if name not in _PRIVATE
    }


class Sources:
    """Creates no workspace where there is none."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workspace = Workspace(settings.workspace)
        self._exists = (settings.workspace.expanduser() / "workspace.json").exists()

    @cached_property
    def datasets(self) -> dict[Path, list[Sample]]:
        paths = self._workspace.datasets() if self._exists else []
        return {path: list(records_in(path, Sample)) for path in paths}

    @cached_property
    def _reviews(self) -> dict[str, dict[str, Sample]]:
        """By culture's key, and then by a sample's id before or after its review."""
        url = self._settings.chroma_url
        if not (url or (self._exists and (self._workspace.root / "chroma").exists())):
            return {}
        store = Store(self._workspace, url, self._settings.embeddings)
        keys = [holding.key for holding in store.holdings() if holding.kind == store.reviews.kind]
        # The store goes by the key alone, so a culture's profile need not be at hand.
        found = {key: store.reviews.records(Culture(key=key, name=key, people=key)) for key in keys}
        return {key: by_either_id(samples) for key, samples in found.items()}

    def reviewed(self, sample: Sample) -> Sample:
        """The sample as its reviewer last left it. A file may have been written before the review."""
        for key, reviews in self._reviews.items():
            id_ = sample.review.original if sample.review else sample_id(key, sample.question, sample.answer)
            if id_ in reviews and sample.culture in ("", reviews[id_].culture):
                return reviews[id_]
        return sample
