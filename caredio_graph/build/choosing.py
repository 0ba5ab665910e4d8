"""The final choice of a culture's samples."""

from caredio_graph.build.state import Progress
from caredio_graph.records import Sample, brief_id
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import combine
from caredio_graph.scoring.selection import pick

# Two samples that a small model wrote from one practice are this much less alike than other duplicates.
_SAME_PRACTICE = 0.18
# Above any cosine similarity, so that nothing counts as a duplicate.
_NO_THRESHOLD = 2.0
# More than any score or penalty for a repeated topic.
_REVIEWED_FIRST = 1e4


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
        scores = combine(sample.scores.representativeness, sample.scores.distinctiveness, value, weights)
        return sample if sample.review else sample.model_copy(update={"scores": scores})

    threshold = settings.duplicate_similarity - _SAME_PRACTICE * (settings.broad_recall and not p.brief)
    picks = pick(
        [(with_diversity(s, 0).scores.total or 0) + _REVIEWED_FIRST * bool(s.review) for s in samples],
        [0 if s.review else exemplars.nearest(vector) for s, vector in zip(samples, vectors, strict=True)],
        vectors,
        [sample.topic for sample in samples],
        count=count,
        diversity_weight=weights[2] / sum(weights),
        threshold=_NO_THRESHOLD if p.keep_questions else threshold,
    )
    p.eligible, p.picked = len(samples), [with_diversity(samples[row], value) for row, value in picks]
