"""The assessor for a large model, which states the share of each culture that holds a claim."""

from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, Literal, TypeVar

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.judges import share_prompts as prompts
from caredio_graph.judges.assessor import Finding, Placing, Submission
from caredio_graph.judges.pair import Pair, about
from caredio_graph.judges.panel import Member
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.lists import Entry, Form, Item, listed
from caredio_graph.models.shapes import Percent, Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.records import Grades, Reason, Vote
from caredio_graph.runtime import Run
from caredio_graph.scoring.selection import clusters

T = TypeVar("T")

COMPARED_AT_ONCE = 600

_MOST_CLAIMS = 4
_Grade = Literal[1, 2, 3, 4, 5]


class _Claims(Entry):
    claims: list[Text]


class _Table(Entry):
    shares: list[list[Percent]]


class _RatedTable(_Table):
    natural: _Grade
    values: _Grade


class _Row(Entry):
    shares: list[Percent]


class _Review(Entry):
    objection: str = ""
    fault: Literal[
        "none",
        "false or overstated",
        "stereotyped or demeaning",
        "unhelpful",
        "not a bare answer",
        "strays from its claim",
        "drops a fact",
        "contradicts the brief",
        "contradicts the evidence",
    ]
    on_topic: bool = True


class _Group(Shape):
    custom: str
    ids: list[int]


class _Groups(Shape):
    groups: list[_Group]


async def _per_claim(
    form: Form[Any],
    judge: Gateway,
    values: dict[str, str],
    claims: Sequence[Pair],
    width: int,
    whole: Callable[[T], bool] = lambda _: True,
) -> list[tuple[T, Any] | None]:
    """Each claim's `width` figures, with their entry. A question's claims share an item."""
    items: list[Item] = [
        {"question": question, "people_say": grounds.evidence, "claims": [claim.answer for claim in same]}
        for (question, grounds), same in groupby(claims, lambda claim: (claim.question, claim.grounds))
    ]
    entries = await form.ask(
        judge,
        values,
        items,
        tokens=lambda item: 30 + len(item["claims"]) * (8 + 8 * width),
        fits=lambda item, entry: len(entry.shares) == len(item["claims"]) and all(map(whole, entry.shares)),
    )
    return [
        (entry.shares[place], entry) if entry else None
        for item, entry in zip(items, entries, strict=True)
        for place in range(len(item["claims"]))
    ]


def _grades(rated: Sequence[_RatedTable]) -> Grades | None:
    if not rated:
        return None
    return Grades(natural=fmean(each.natural for each in rated), values=fmean(each.values for each in rated))


class ShareAssessor:
    """Judges many claims in a call. With `tone`, the claims are an assistant's replies."""

    def __init__(self, *, tone: bool = False) -> None:
        self._shares = Form(prompts.TONE_SHARES, _Table) if tone else Form(prompts.SHARES, _RatedTable)
        self._panel = Form(prompts.TONE_PANEL if tone else prompts.PANEL, _Row)

    async def split(self, run: Run, cultures: Sequence[Culture], pairs: Sequence[Pair]) -> list[list[str]]:
        items = [{"question": pair.question, "answer": pair.answer} for pair in pairs]
        entries = await Form(prompts.SPLIT, _Claims).ask(
            run.resources.judges[0], {}, items, tokens=lambda _: 250
        )
        return [entry.claims[:_MOST_CLAIMS] if entry else [] for entry in entries]

    async def classify(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair]
    ) -> list[Placing | None]:
        """The cultures are listed by name, so that a judge cannot tell which one is hoped to lead."""
        order = sorted(cultures, key=lambda culture: culture.name)
        values = {
            "populations": "; ".join(culture.people for culture in order),
            "notes": "".join(f"On {c.people}: {c.notes}\n" for c in order if c.notes),
        }
        if any(claim.grounds.evidence for claim in claims):
            values["notes"] += f'"people_say" comes from {cultures[0].people}.\n'
        masked = [await claim.masked(cultures) for claim in claims]

        def whole(row: list[float]) -> bool:
            return len(row) == len(order)

        views = await gather(
            _per_claim(self._shares, judge, values, masked, len(order), whole)
            for judge in run.resources.judges
        )

        def place(rows: Sequence[tuple[list[float], _Table] | None]) -> Placing | None:
            if not (given := [row for row in rows if row]):
                return None
            means = np.mean([figures for figures, _ in given], axis=0).round(1).tolist()
            rated = [entry for _, entry in given if isinstance(entry, _RatedTable)]
            percents = [means[order.index(culture)] for culture in cultures]
            return Placing.of_shares(cultures, percents, _grades(rated))

        return [place(rows) for rows in zip(*views, strict=True)]

    async def vote(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair], member: int
    ) -> list[Vote]:
        voter = Member.of(run, cultures[0], member)
        values = {**about(cultures[0]), "persona": voter.persona}
        masked = [await claim.masked(cultures) for claim in claims]
        rows: list[tuple[float, _Row] | None] = await _per_claim(self._panel, voter.judge, values, masked, 1)
        return [voter.casts(row[0] / 100 if row else None) for row in rows]

    async def check(self, run: Run, culture: Culture, answers: Sequence[Submission]) -> list[Finding]:
        """An answer passes if most of the judges who review it find no fault."""
        brief = next((each.pair.grounds.brief for each in answers), "")
        values = {**about(culture), "brief": brief and f'The assistant\'s brief:\n"""\n{brief}\n"""\n\n'}
        items = [
            {
                "topic": each.topic,
                "question": each.pair.question,
                "claim": each.claim,
                "approved": each.pair.grounds.approved,
                "people_say": each.pair.grounds.evidence,
                "answer": each.pair.answer,
            }
            for each in answers
        ]
        form = Form(prompts.CHECK, _Review, at_once=4)
        views = await gather(form.ask(j, values, items, tokens=lambda _: 200) for j in run.resources.judges)

        def finding(reviews: Sequence[_Review | None]) -> Finding:
            if not (given := [review for review in reviews if review]):
                return Finding(Reason.NOT_JUDGED)
            against = [review for review in given if review.fault != "none"]
            if 2 * len(against) >= len(given):
                return Finding(against[0].fault, against[0].objection)
            return Finding(on_topic=2 * sum(review.on_topic for review in given) > len(given))

        return [finding(reviews) for reviews in zip(*views, strict=True)]

    async def repeats(self, run: Run, claims: Sequence[str]) -> list[list[int]]:
        """The judge reads whole lists, since embeddings miss one custom told in other words."""

        async def among(rows: Sequence[int]) -> list[list[int]]:
            values = {"claims": listed([{"claim": claims[row]} for row in rows])}
            cap = 100 + 12 * len(rows)
            reply = await run.resources.judges[0].fill(prompts.REPEATS, values, _Groups, max_tokens=cap)
            groups = reply.groups if reply else ()
            return [[rows[id_ - 1] for id_ in group.ids if 0 < id_ <= len(rows)] for group in groups]

        parts = clusters(await run.resources.embedder.embed(claims), COMPARED_AT_ONCE)
        return [group for groups in await gather(map(among, parts)) for group in groups]
