"""From the items to the dataset, the dropped rows and the report."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import get_args

import numpy as np

from caredio_graph.curate.state import CuratedRow, Dropped, Funnel, Item, Job, Report, Split
from caredio_graph.records import sample_id
from caredio_graph.runtime import Run, Update
from caredio_graph.scoring import likeness, splitting

SPLITS: tuple[Split, ...] = get_args(Split)

# Fields of a built sample that do not hold for another answer.
_OF_AN_ANSWER = (
    "scores",
    "review",
    "model",
    "evidence",
    "claims",
    "neighbour",
    "voice",
    "grades",
    "stopped",
)


def assemble(run: Run, job: Job, items: Sequence[Item], kept: likeness.Texts) -> Update:
    """`kept` holds the items that were not dropped, in order."""
    domains: list[list[str]] = []
    for item in items:
        domains.append(list(item.labels) if item.original is None else domains[item.original])
    rows = [row for row, item in enumerate(items) if not item.reason]
    families = likeness.families(kept).tolist()
    sides = splitting.split([domains[row] for row in rows], families, job.shares, run.settings.seed)
    splits = {row: SPLITS[side] for row, side in zip(rows, sides, strict=True)}

    def funnel(domain: str | None) -> Funnel:
        own = [row for row in range(len(items)) if domain is None or domain in domains[row]]
        generated, sizes = sum(items[row].generated for row in own), Counter(map(splits.get, own))
        return Funnel(
            given=len(own) - generated,
            generated=generated,
            dropped=Counter(reason for row in own if (reason := items[row].reason)),
            **{name: sizes[name] for name in SPLITS},
        )

    parts = [kept[np.flatnonzero(np.equal(sides, side))] for side in range(len(SPLITS))]
    report = Report(
        total=funnel(None),
        domains={name: funnel(name) for name in job.taxonomy.names},
        min_per_domain=job.min_per_domain,
        pairs_checked=sum(len(one) * len(other) for one, other in combinations(parts, 2)),
        leaks=sum(len(found[0]) for two in combinations(parts, 2) for found in likeness.alike_pairs(*two)),
    )
    dropped = [
        Dropped(
            row=None if item.generated else row + 1,
            id=item.prompt.id,
            question=item.prompt.question,
            reason=item.reason,
            duplicate_of=None if item.original is None else items[item.original].prompt.question,
            domains=domains[row],
            rejected_answers=item.attempts,
        )
        for row, item in enumerate(items)
        if item.reason
    ]
    return {
        "dataset": [_row(run, job, items[row], splits[row]) for row in rows],
        "dropped": dropped,
        "report": report,
    }


def _row(run: Run, job: Job, item: Item, split: Split) -> CuratedRow:
    prompt, answer = item.prompt, item.written or item.prompt.answer
    first, subdomain = next(iter(item.labels.items()))
    fields = prompt.model_dump()
    if item.written and prompt.answer:
        fields = {name: value for name, value in fields.items() if name not in _OF_AN_ANSWER}
    # A row that was curated before still says what a model wrote.
    earlier_writer = own if isinstance(own := fields.get("answered_by"), str) else ""
    return CuratedRow.model_validate(
        {
            **fields,
            "id": sample_id(prompt.culture, prompt.question, answer) if prompt.id is None else prompt.id,
            "topic": prompt.topic or subdomain,
            "answer": answer,
            "domains": [*item.labels],
            "subdomains": [*item.labels.values()],
            "tangibility": job.taxonomy.domains[job.taxonomy.names.index(first)].kind_of(subdomain),
            "split": split,
            "generated": item.generated or fields.get("generated") is True,
            "answered_by": run.resources.writer.name if item.written else earlier_writer,
            "passed_by": [judge.name for judge in run.resources.judges] if job.responses else [],
            "rejected_answers": item.attempts,
        }
    )
