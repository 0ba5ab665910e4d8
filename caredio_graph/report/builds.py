"""Reading a workspace's finished builds, and what reviewers made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from caredio_graph.build.saving import Summary, summary_of
from caredio_graph.cultures import Culture, resolve_culture
from caredio_graph.files import read_profiles
from caredio_graph.records import InputError, Sample
from caredio_graph.settings import Settings
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace, records_in

MAX_REPORTED = 50_000


@dataclass(frozen=True)
class Build:
    """One culture's dataset, with the files beside it."""

    path: Path
    samples: list[Sample]
    summary: Summary | None

    @property
    def culture(self) -> str:
        if self.summary:
            return self.summary.report.culture
        if not self.samples:
            return self.path.stem.rpartition("-")[0]
        first = self.samples[0]
        return first.culture if first.language == "en" else f"{first.culture}:{first.language}"

    @property
    def finished(self) -> datetime:
        return _finished(self.path)


def _finished(dataset: Path) -> datetime:
    """A review rewrites a dataset, but not its rounds."""
    rounds = dataset.with_suffix(".rounds.jsonl")
    return datetime.fromtimestamp((rounds if rounds.exists() else dataset).stat().st_mtime, UTC)


def _datasets_of(workspace: Workspace, spec: str, profiles: Sequence[Culture]) -> list[Path]:
    culture = resolve_culture(spec, profiles)
    found = [
        path
        for path in workspace.datasets(culture.key)
        if ":" not in spec or path.stem.rpartition("-")[0] == f"{culture.key}-{culture.language}"
    ]
    if not found:
        raise InputError(f"{workspace.root} has no build of {spec}. Make one with `caredio build`.")
    return found


def read_builds(
    workspace: Workspace, settings: Settings, cultures: Sequence[str], latest: bool
) -> list[Build]:
    """Newest first."""
    profiles = read_profiles(settings.profiles)
    chosen = {path for spec in cultures for path in _datasets_of(workspace, spec, profiles)}
    paths = sorted(chosen or workspace.datasets(), key=lambda path: (_finished(path), path))
    if latest:
        newest = {path.stem.rpartition("-")[0]: path for path in paths}
        paths = [path for path in paths if path in newest.values()]
    if (count := sum(path.read_bytes().count(b"\n") for path in paths)) > MAX_REPORTED:
        raise InputError(
            f"These builds have {count:,} samples, and a page holds up to {MAX_REPORTED:,}. "
            "Choose fewer with --culture or --latest."
        )
    return [Build(path, list(records_in(path, Sample)), summary_of(path)) for path in reversed(paths)]


def read_rejected(workspace: Workspace, settings: Settings) -> dict[str, Sample]:
    """What reviewers rejected, by the id that it was built with. Only the store still has it."""
    reviews = Store(workspace, settings.chroma_url, settings.embeddings).all_reviews()
    return {sample.original_id: sample for sample in chain(*reviews.values()) if sample.rejected}
