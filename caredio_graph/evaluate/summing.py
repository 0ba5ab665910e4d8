"""From each condition's answers to its score, its interval and its gains."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from caredio_graph.evaluate.results import Answer, Condition
from caredio_graph.evaluate.statistics import gain_interval, mean_interval
from caredio_graph.runtime import Run
from caredio_graph.scoring.statistics import Interval

_FEW_QUESTIONS = 30


def by_culture(answers: Sequence[Answer]) -> dict[str, float]:
    scores = defaultdict(list)
    for answer in answers:
        scores[answer.culture].append(answer.score)
    return {culture: fmean(values) for culture, values in scores.items()}


def conditions(answers: Mapping[str, Sequence[Answer]], seed: int) -> list[Condition]:
    """Every condition answered the same items in the same order. One question's items are drawn together."""
    scores = {name: [answer.score for answer in given] for name, given in answers.items()}
    names = list(answers)
    questions = [answer.question for answer in answers[names[0]]]

    def gain(name: str, over: str) -> tuple[float, Interval] | tuple[None, None]:
        if over not in names[: names.index(name)]:
            return None, None
        interval = gain_interval(scores[name], scores[over], questions, seed)
        return fmean(scores[name]) - fmean(scores[over]), interval

    def condition(name: str, given: Sequence[Answer]) -> Condition:
        first, role_play = gain(name, names[0]), gain(name, "role-play")
        return Condition(
            name=name,
            score=fmean(scores[name]),
            interval=mean_interval(scores[name], questions, seed),
            n=len(given),
            unreadable=sum(answer.unreadable for answer in given),
            gain=first[0],
            gain_interval=first[1],
            gain_over_role_play=role_play[0],
            gain_over_role_play_interval=role_play[1],
            by_culture=by_culture(given),
            measures={key: fmean(answer.measures[key] for answer in given) for key in given[0].measures},
        )

    return [condition(name, given) for name, given in answers.items()]


def cautions(run: Run, questions: Sequence[str], *, model_is_judged: bool) -> list[str]:
    notes = []
    if (count := len(set(questions))) < _FEW_QUESTIONS:
        notes.append(
            f"With under {_FEW_QUESTIONS} questions ({count}), the intervals are too narrow to trust."
        )
    if model_is_judged and run.resources.writer in run.resources.judges:
        notes.append("The model judged its own answers. Name another with --judge.")
    return notes
