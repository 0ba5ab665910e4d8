"""Trying a build's classifier on views whose shares a survey has measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from caredio_graph.cultures import Culture, resolve_contrasts
from caredio_graph.evaluate.calibration import APART, Figure, Lead, SurveyCheck, calibration
from caredio_graph.evaluate.items import culture_finder
from caredio_graph.files.views import View, read_views
from caredio_graph.judges.jury import Case, Jury
from caredio_graph.judges.pair import Grounds
from caredio_graph.models.lists import in_parts
from caredio_graph.models.tasks import each
from caredio_graph.records import MAX_CONTRASTS, Candidate, InputError, digest
from caredio_graph.runtime import Run

_MOST_NAMED = 10


@dataclass(frozen=True)
class Survey:
    """The views to ask about, with the shares of the cultures that take part."""

    name: str
    views: list[View]
    groups: list[list[Culture]]
    """The cultures that share a call."""
    target: str | None
    """The culture that every compared pair includes, if one was named."""
    notes: list[str]


def load_survey(
    path: Path,
    target: Culture | None,
    contrasts: Sequence[Culture],
    profiles: Sequence[Culture],
    limit: int,
    seed: int,
) -> Survey:
    """Without `contrasts`, every culture of the file takes part."""
    find, named = culture_finder(profiles), [target, *contrasts] if target else []
    known = {culture.name: culture for culture in named}

    def name_of(label: str) -> str:
        if not label and not target:
            raise InputError("has no culture. Give one for all with --culture, or in each row.")
        culture = find(label) if label else target
        return known.setdefault(culture.name, culture).name if culture else label

    views = read_views(path, name_of)
    present = {name for view in views for name in view.shares}
    unknown = ", ".join(sorted(present - known.keys())[:_MOST_NAMED])
    advice = "Correct the names, or give their profiles with --profile."
    if not present & known.keys():
        raise InputError(f"{path} names no known culture, only {unknown}. {advice}")
    if absent := [culture.name for culture in named if culture.name not in present]:
        raise InputError(f"{path} has no shares for {absent[0]}. It has {', '.join(sorted(present))}.")
    notes = [f"{path} names unknown cultures, which are left out: {unknown}. {advice}"] * bool(unknown)

    wanted = {culture.name for culture in named} if contrasts else known.keys()
    views = [replace(view, shares={n: s for n, s in view.shares.items() if n in wanted}) for view in views]
    views = [view for view in views if (target.name in view.shares if target else view.shares)]
    if len(views) > limit:
        notes.append(f"{limit:,} of the {len(views):,} views in {path} were tried. --limit takes more.")
    # A question's views stay together, as its claims do in a build.
    views = sorted(views, key=lambda view: digest(seed, view.question))[:limit]
    # Neighbours in a file or in the alphabet may be alike, so the groups are drawn.
    names = sorted({name for view in views for name in view.shares}, key=lambda name: digest(seed, name))
    groups = _groups([known[name] for name in names], target, profiles)
    return Survey(path.name, views, groups, target.name if target else None, notes)


def _groups(
    cultures: list[Culture], target: Culture | None, profiles: Sequence[Culture]
) -> list[list[Culture]]:
    """No call holds more cultures than a build's may, and none holds only one."""
    if len(cultures) == 1:
        return [[*cultures, *resolve_contrasts(cultures[0], (), profiles)]]
    if not target:
        return [list(part) for part in in_parts(cultures, 1 + MAX_CONTRASTS)]
    return [[target, *part] for part in in_parts([c for c in cultures if c != target], MAX_CONTRASTS)]


async def try_on(run: Run, survey: Survey) -> SurveyCheck:
    """The judge sees no stored evidence, which may hold these very figures."""
    judged: dict[int, dict[int, Candidate]] = defaultdict(dict)
    tick = run.counter("judging the survey", len(survey.groups))

    async def classify(number: int) -> None:
        group = survey.groups[number]
        cases = {
            row: Case(Candidate(question=view.question, answer=view.answer), Grounds())
            for row, view in enumerate(survey.views)
            if any(culture.name in view.shares for culture in group)
        }
        await Jury.of(run, group, None, tone=False).classify(list(cases.values()))
        for row, case in cases.items():
            judged[row][number] = case.candidate
        tick()

    await each(range(len(survey.groups)), classify, run.settings.groups_at_once)
    by_shares = run.settings.classifier == "model" and not run.settings.small_judge
    figures, leads = [], []
    for row, view in enumerate(survey.views):
        calls = [(survey.groups[number], candidate) for number, candidate in sorted(judged[row].items())]
        shares = {name: share for _, candidate in calls for name, share in candidate.shares.items()}
        figures += [Figure(row, real, shares[name]) for name, real in view.shares.items() if name in shares]
        # An origin is a chance among one call's cultures. Shares can also be compared between calls.
        if by_shares and not survey.target:
            scales = [(list(view.shares), shares)]
        else:
            scales = [([culture.name for culture in group], c.origin) for group, c in calls]
        for names, estimates in scales:
            leads += [Lead(row, right) for right in _signs(view, names, estimates, survey.target)]
    return calibration(
        figures,
        leads,
        run.settings.seed,
        file=survey.name,
        culture=survey.target,
        cultures=sorted({name for view in survey.views for name in view.shares}),
        views=len(survey.views),
        unjudged=sum(not all(c.origin for c in calls.values()) for calls in judged.values()),
    )


def _signs(view: View, names: Sequence[str], estimates: dict[str, float], target: str | None) -> list[bool]:
    """Whether Γ has the survey's sign, for each pair that is far apart. A tie or an abstention has not.

    Between two cultures, Γ takes the sign of the difference in their shares, or in their origins.
    """
    return [
        {one, other} <= estimates.keys() and (estimates[one] - estimates[other]) * gap > 0
        for one, other in combinations([name for name in names if name in view.shares], 2)
        if target in (None, one, other)
        and abs(gap := round(view.shares[one] - view.shares[other], 6)) >= APART
    ]
