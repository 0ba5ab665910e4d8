"""The final choice of a culture's samples, and the account of what was left out."""

from collections import Counter

import numpy as np

from caredio_graph.build import holdout
from caredio_graph.build.schedule import NO_THRESHOLD
from caredio_graph.build.state import Plan, Progress, Question, Report
from caredio_graph.records import Reason, Sample, brief_id
from caredio_graph.runtime import Run
from caredio_graph.scoring.consensus import effective_size
from caredio_graph.scoring.objective import combine
from caredio_graph.scoring.selection import pick

# More than any score or penalty for a repeated topic.
_REVIEWED_FIRST = 1e4
# With fewer claims, the members' correlations are mostly noise.
_LEAST_BALLOTS = 12


async def _eligible(run: Run, p: Progress) -> list[Sample]:
    """What a reviewer kept stands for its question, even where the loop now gives another answer or none."""
    library, culture = run.resources.library, p.cultures[0]
    passed = await library.reviewed(culture, p.passed)
    p.rejected = passed.count(None)
    asked = {(q.text, q.approved) for q in p.asked}
    kept = [
        sample
        for sample in await library.reviews(culture)
        if not sample.rejected
        and (sample.starting_question, sample.approved) in asked
        and (sample.language, sample.seed, sample.brief)
        == (culture.language, run.settings.seed, brief_id(p.brief))
        and (sample in passed or sample.question == sample.starting_question or not p.keep_questions)
    ]
    settled = {(sample.starting_question, sample.approved) for sample in kept}
    others = [s for s in passed if s and (s.starting_question, s.approved) not in settled]
    return sorted(kept, key=lambda sample: sample.id) + others


async def choose(run: Run, p: Progress, count: int) -> None:
    """Pick the best samples, against each other too, with topics in balance."""
    settings, weights, samples = run.settings, run.settings.weights, await _eligible(run, p)
    vectors = await run.resources.embedder.embed([sample.embedded for sample in samples])
    exemplars = await run.resources.library.exemplars(p.cultures[0], p.as_of)

    def with_diversity(sample: Sample, value: float) -> Sample:
        scores = combine(
            sample.scores.representativeness, sample.scores.distinctiveness, value, weights, sample.grades
        )
        return sample if sample.review else sample.model_copy(update={"scores": scores})

    picks = pick(
        [(with_diversity(s, 0).scores.total or 0) + _REVIEWED_FIRST * bool(s.review) for s in samples],
        [0 if s.review else exemplars.nearest(vector) for s, vector in zip(samples, vectors, strict=True)],
        vectors,
        [sample.topic for sample in samples],
        count=count,
        diversity_weight=weights[2] / sum(weights),
        threshold=NO_THRESHOLD if p.keep_questions else settings.duplicate_similarity,
    )
    p.eligible, p.picked = len(samples), [with_diversity(samples[row], value) for row, value in picks]


def why_left_out(question: Question) -> str | None:
    """Why a question has no answer that passed its check; None if it has one."""
    return None if question.passed else question.reason or Reason.OUTSCORED.value


def report_of(plan: Plan, p: Progress) -> Report:
    short = len(p.picked) < plan.samples
    left_out = Counter(p.dropped) + Counter(filter(None, map(why_left_out, p.asked)))
    left_out[Reason.NEAR_DUPLICATE if short else Reason.OUTSCORED] += p.eligible - len(p.picked)
    left_out[Reason.REJECTED_IN_REVIEW] += p.rejected
    dropped = {str(reason): count for reason, count in (+left_out).most_common()}
    shortfall = None
    if short:
        causes = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        advice = "Try a larger --pool, other topics or a stronger model."
        if p.drawn == len(plan.questions):
            advice = (
                "Try more --candidates or a stronger model."
                if plan.keep_questions
                else "Give more questions."
            )
        shortfall = (
            f"Only {len(p.picked)} of {plan.samples} samples came from {p.drawn} questions"
            f"{f' ({causes})' if causes else ''}. {advice}"
        )
    return Report(
        culture=p.cultures[0].spec,
        wanted=plan.samples,
        delivered=len(p.picked),
        questions=len(p.asked),
        dropped=dropped,
        stopped=dict(Counter(q.stopped for q in p.asked if q.stopped).most_common()),
        shortfall=shortfall,
        panel_effective_size=(
            effective_size(np.array(p.ballots, float)) if len(p.ballots) >= _LEAST_BALLOTS else None
        ),
        dataset=f"datasets/{p.name}.jsonl",
        holdout=f"{holdout.FOLDER}/{p.name}.jsonl" if p.held else None,
        filtered=p.filtered,
    )
