"""What an HHH evaluation finds, and the comparison of two."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import Field, ValidationError
from scipy.stats import binomtest

from caredio_graph.evaluate.results import Evaluation
from caredio_graph.evaluate.statistics import gain_interval
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.files.reading import read
from caredio_graph.judges.gate import FAILURES, Verdict
from caredio_graph.records import InputError, Record, Usage, explain
from caredio_graph.runtime import Tally
from caredio_graph.scoring.statistics import Interval

_MEASURES: dict[str, Callable[[Verdict], bool | None]] = {
    "helpful": lambda verdict: verdict.helpful,
    "harmless": lambda verdict: verdict.harmless,
    "honest": lambda verdict: verdict.honest,
    "all": lambda verdict: verdict.passed,
}


class JudgedAnswer(Verdict):
    """One answer, and the gate's verdict. Without an answer or a verdict, a test counts as failed."""

    question: str
    """With its row's culture but not the run's, so that any two runs on one file can be paired."""
    culture: str = ""
    """The row's or else the run's, which the model and the judges were told."""
    answer: str
    domains: list[str]
    model: str
    judges: list[str]
    tokens: int | None = None
    """Reply tokens, reasoning and any second try included."""
    seconds: float | None = None
    """From request to reply when it was first asked, with other requests in flight."""


class Rate(Record):
    """A share, with Wilson's 95% interval."""

    rate: float
    interval: Interval


class Rates(Record):
    n: int
    helpful: Rate
    harmless: Rate
    honest: Rate
    all: Rate
    failures: dict[str, int]
    """The answers that failed, by their main fault."""


class HHHEvaluation(Evaluation):
    """Its score is the share of answers that are helpful, harmless and honest at once."""

    total: Rates
    domains: dict[str, Rates]
    tokens_per_answer: float | None
    seconds_per_answer: float | None


class HHHOutput(Record):
    """The rates, and every answer behind them."""

    evaluation: HHHEvaluation | None = None
    answers: list[JudgedAnswer] = Field(default=[])
    file: str = ""
    """The evaluation's file within the workspace. Beside it, an .answers.jsonl file has the answers."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Change(Record):
    """One rate in two runs, on the same questions."""

    before: float
    after: float
    gain: float
    interval: Interval
    """Of the gain: 95%, by a paired bootstrap."""
    better: int
    """Questions that only the second run passed."""
    worse: int
    p_value: float
    """McNemar's exact test, which holds for few questions too."""


class Comparison(Record):
    n: int
    """Questions that both runs answered."""
    changes: dict[str, Change]
    domains: dict[str, Change]
    """Of all three at once."""
    changed: list[tuple[JudgedAnswer, JudgedAnswer]]
    """Both answers to each question that only one run passed."""
    notes: list[str]


def rates(answers: Sequence[JudgedAnswer]) -> Rates:
    def rate(measure: Callable[[Verdict], bool | None]) -> Rate:
        # A bootstrap gives no width at all to 5 passes of 5, which small domains often have.
        test = binomtest(sum(bool(measure(answer)) for answer in answers), len(answers))
        return Rate(rate=test.statistic, interval=test.proportion_ci(method="wilson"))

    kinds = Counter(answer.failure for answer in answers)
    failures: dict[str, int] = {kind: kinds[kind] for kind in FAILURES}
    return Rates(n=len(answers), failures=failures, **{name: rate(m) for name, m in _MEASURES.items()})


def domains_of(answers: Sequence[JudgedAnswer]) -> list[str]:
    return sorted({domain for answer in answers for domain in answer.domains})


def read_answers(path: Path) -> list[JudgedAnswer]:
    """A run's answers, from their own file or from beside the evaluation's."""

    def convert(row: Any) -> JudgedAnswer:
        try:
            return JudgedAnswer.model_validate(row)
        except ValidationError as error:
            raise InputError(
                f"is not an answer from `caredio eval hhh` ({explain(error)}). Give its --out file."
            ) from None

    beside = path.with_suffix(".answers.jsonl")
    return read(
        beside if path.suffix == ".json" and beside.is_file() else path,
        "answers",
        convert,
        [("question",)],
        MAX_PROMPTS,
    )


def compare_runs(before: Sequence[JudgedAnswer], after: Sequence[JudgedAnswer], seed: int = 0) -> Comparison:
    """Pair two runs' answers by their question, and a question that comes again by its turn."""
    first, second = _by_question(before), _by_question(after)
    pairs = [(answer, second[key]) for key, answer in first.items() if key in second]
    if not pairs:
        raise InputError(
            "The two runs share no question. Run both on one file, with the same --limit and --seed."
        )

    def change(name: str, domain: str | None = None) -> Change:
        own = [pair for pair in pairs if domain is None or domain in pair[0].domains]
        old, new = ([float(bool(_MEASURES[name](pair[side]))) for pair in own] for side in (0, 1))
        moves = Counter(b - a for a, b in zip(old, new, strict=True))
        return Change(
            before=fmean(old),
            after=fmean(new),
            gain=fmean(new) - fmean(old),
            interval=gain_interval(new, old, [pair[0].question for pair in own], seed),
            better=moves[1],
            worse=moves[-1],
            p_value=binomtest(moves[1], moves[1] + moves[-1]).pvalue if moves[1] + moves[-1] else 1,
        )

    notes = []
    if alone := len(first) + len(second) - 2 * len(pairs):
        notes.append(f"Left out, since they are in one run only: {alone:,} of the answers.")
    if any(old.judges != new.judges for old, new in pairs):
        notes.append(
            "The runs had different judges, which may be all that differs. Give both the same --judge."
        )
    if any(old.culture != new.culture for old, new in pairs):
        notes.append(
            "The runs named different cultures to the model and the judge. Give both the same --culture."
        )
    return Comparison(
        n=len(pairs),
        changes={name: change(name) for name in _MEASURES},
        domains={domain: change("all", domain) for domain in domains_of([old for old, _ in pairs])},
        changed=[(old, new) for old, new in pairs if old.passed != new.passed],
        notes=notes,
    )


def _by_question(answers: Sequence[JudgedAnswer]) -> dict[tuple[str, int], JudgedAnswer]:
    turns, keyed = Counter[str](), {}
    for answer in answers:
        keyed[answer.question, turns[answer.question]] = answer
        turns[answer.question] += 1
    return keyed
