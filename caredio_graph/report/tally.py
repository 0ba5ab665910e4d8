"""The figures of one build, or of several together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from caredio_graph.cultures import builtin_topics
from caredio_graph.optimize.ranking import flaw, promise
from caredio_graph.optimize.state import Course
from caredio_graph.records import Candidate, Round, Sample, Usage
from caredio_graph.report.builds import Build
from caredio_graph.review.agreement import agreement
from caredio_graph.review.state import Agreement


class Step(NamedTuple):
    """One round, over all questions."""

    questions: int
    """Those that ran it."""
    improved: int
    """Of those, the ones whose best S rose."""
    delivered: int
    """The samples that come from it."""
    best: float
    """The mean of the best S so far. A question that stopped earlier keeps its last."""
    best_of_delivered: float | None
    """The same, over the questions that gave a sample."""


def fault(candidate: Candidate) -> str | None:
    """Why it was rejected. One that the panel never saw, because another led, was not."""
    return flaw(candidate) if candidate.votes else candidate.rejected


def progress(rounds: Sequence[Round]) -> list[float]:
    """A question's best S after each round, or 0 while it has nothing to deliver."""
    return [max(promise(rounds[:count]), 0) for count in range(1, len(rounds) + 1)]


@dataclass
class Tally:
    builds: list[Build] = field(default_factory=list)
    samples: dict[str, Sample] = field(default_factory=dict)
    """By id, so that one that several builds delivered counts once."""
    rejected: dict[str, Sample] = field(default_factory=dict)
    """By reviewers."""
    left_out: Counter[str] = field(default_factory=Counter)
    """Questions that gave no sample, by reason."""
    candidates: int = 0
    flaws: Counter[str] = field(default_factory=Counter)
    """Candidates that could not be delivered, by reason."""
    drafts: Counter[str] = field(default_factory=Counter)
    """Full answers that failed their check, by reason."""
    stopped: Counter[str] = field(default_factory=Counter)
    """Questions, by why they got no further round."""
    _courses: list[tuple[list[float], int]] = field(default_factory=list)
    """Each question's progress, and the round that its sample came from, or 0."""

    def add_build(self, build: Build) -> None:
        self.builds.append(build)
        for sample in build.samples:
            self.samples.setdefault(sample.id, sample)

    def add_question(self, question: Course, course: list[float], outcome: Sample | str) -> None:
        """The outcome is the delivered sample, or the reason for none."""
        candidates = [candidate for each in question.rounds for candidate in each.candidates]
        self.candidates += len(candidates)
        self.flaws.update(filter(None, map(fault, candidates)))
        self.drafts.update(draft.rejected for candidate in candidates for draft in candidate.drafts)
        self.stopped.update(filter(None, [question.stopped]))
        self._courses.append((course or [0], outcome.round if isinstance(outcome, Sample) else 0))
        if isinstance(outcome, str):
            self.left_out[outcome] += 1

    @property
    def questions(self) -> int:
        return len(self._courses)

    @property
    def repeats(self) -> int:
        return sum(len(build.samples) for build in self.builds) - len(self.samples)

    def mean(self, score: str) -> float | None:
        values = [v for s in self.samples.values() if (v := getattr(s.scores, score)) is not None]
        return fmean(values) if values else None

    def convergence(self) -> list[Step]:
        def step(index: int) -> Step:
            ran = [[0, *course] for course, _ in self._courses if len(course) > index]
            best = [(course[min(index, len(course) - 1)], source) for course, source in self._courses]
            of_delivered = [value for value, source in best if source]
            return Step(
                questions=len(ran),
                improved=sum(course[index + 1] > course[index] for course in ran),
                delivered=sum(source == index + 1 for _, source in best),
                best=fmean(value for value, _ in best),
                best_of_delivered=fmean(of_delivered) if of_delivered else None,
            )

        return [step(index) for index in range(max((len(c) for c, _ in self._courses), default=0))]

    def topics(self) -> list[tuple[str, int]]:
        return Counter(sample.topic for sample in self.samples.values() if sample.topic).most_common()

    def topic_groups(self) -> dict[str, dict[str, bool]]:
        """Whether each built-in topic has a sample, by group. Empty if the topics are mostly the user's."""
        used, groups = {topic for topic, _ in self.topics()}, dict[str, dict[str, bool]]()
        for topic in builtin_topics():
            groups.setdefault(topic.group, {})[topic.name] = topic.name in used
        covered = sum(sum(group.values()) for group in groups.values())
        return groups if 2 * covered > len(used) else {}

    def usage(self) -> Usage | None:
        """Of the builds that recorded it."""
        recorded = [build.summary.usage for build in self.builds if build.summary]
        return sum(recorded, Usage()) if recorded else None

    def unparsed(self) -> tuple[int, float] | None:
        """The number and the share of replies that did not parse, in the builds that counted them."""
        usages = (build.summary.usage for build in self.builds if build.summary)
        total = sum((usage for usage in usages if "unparsed" in usage.model_fields_set), Usage())
        replies = total.calls + total.replayed
        return (total.unparsed, total.unparsed / replies) if replies else None

    def agreement(self) -> Agreement | None:
        return agreement([*self.samples.values(), *self.rejected.values()])
