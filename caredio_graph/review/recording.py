"""Turning verdicts into reviewed samples, and making the store and the datasets follow them."""

import asyncio
import re
from collections.abc import Mapping, Sequence

from caredio_graph.cultures import Culture
from caredio_graph.files.sheets import same_text
from caredio_graph.records import InputError, Review, Sample, sample_id
from caredio_graph.review.state import Verdict
from caredio_graph.runtime import Resources
from caredio_graph.workspace import Workspace, records_in, replace_file


async def waiting(resources: Resources, spec: str) -> list[Sample]:
    """What a model wrote and no one has reviewed, in the order of their ids, which says nothing of scores."""
    culture = await resources.culture(spec)
    language = culture.language if ":" in spec else None
    stored = await asyncio.to_thread(resources.library.store.exemplars.records, culture)
    unreviewed = (s for s in stored if s.model and not s.review and language in (None, s.language))
    return sorted(unreviewed, key=lambda sample: sample.id)


def _garbled(old: str, new: str) -> bool:
    """Whether a spreadsheet seems to have saved question marks for letters that its encoding lacks."""
    lost = sum(not letter.isascii() for letter in old) - sum(not letter.isascii() for letter in new)
    gained = new.count("?") - old.count("?")
    return lost > 0 and gained > 0 and (gained == lost or re.search(r"\?[?\w]", new) is not None)


def judged(culture: Culture, sample: Sample, verdict: Verdict, reviewer: str) -> Sample:
    """The sample as the verdict leaves it. Only an edit changes text, so a garbled sheet changes none."""
    assert verdict.verdict not in ("skip", "stop")
    changes = {
        name: new.strip()
        for name, new in (("question", verdict.question), ("answer", verdict.answer))
        if new.strip() and not same_text(new, getattr(sample, name))
    }
    if any(_garbled(getattr(sample, name), new) for name, new in changes.items()):
        raise InputError("Some of its letters have become '?'. Save the sheet as .xlsx or as CSV UTF-8.")
    if changes and verdict.verdict == "accept":
        raise InputError(
            f"Its {min(changes)} is not the stored one. To keep the change, make the verdict edit."
        )
    original = sample.original_id
    if verdict.verdict == "edit":
        if not changes and original == sample.id:
            raise InputError("The verdict is edit, but the text is as it was. Change it, or accept it.")
        sample = sample.model_copy(update=changes)
        # The claims stay, as the scores do, to say what was built. The neighbour answered another question.
        if "question" in changes:
            sample.neighbour = None
        sample.id = sample_id(culture.key, sample.question, sample.answer)
    review = Review(
        verdict="reject" if verdict.verdict == "reject" else "accept" if sample.id == original else "edit",
        original=original,
        reviewer=reviewer,
        **verdict.model_dump(include={"consensus", "salience", "comment"}),
    )
    return sample.model_copy(update={"review": review})


async def record(resources: Resources, culture: Culture, changes: Sequence[tuple[Sample, Sample]]) -> None:
    """Keep each (before, after). The old exemplar goes last, so a kill leaves it to be reviewed again."""
    library, store = resources.library, resources.library.store
    reviewed = [after for _, after in changes]
    originals = [after.original_id for after in reviewed]
    await library.add(store.reviews, culture, reviewed, originals)
    latest = {before.id: after for before, after in changes} | dict(zip(originals, reviewed, strict=True))
    await asyncio.to_thread(_mend_datasets, resources.workspace, culture, latest)
    kept = {sample.id: sample for sample in reviewed if not sample.rejected}
    await library.add(store.exemplars, culture, list(kept.values()))
    await asyncio.to_thread(store.exemplars.delete, culture, [id_ for id_ in latest if id_ not in kept])


def _mend_datasets(workspace: Workspace, culture: Culture, latest: Mapping[str, Sample]) -> None:
    with workspace.lock("datasets"):
        for path in workspace.datasets(culture.key):
            samples = list(records_in(path, Sample))
            if any(sample.id in latest for sample in samples):
                mended = (latest.get(sample.id, sample) for sample in samples)
                replace_file(path, (sample.model_dump_json() for sample in mended if not sample.rejected))
