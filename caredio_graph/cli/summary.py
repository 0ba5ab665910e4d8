"""What a person reads when a command ends, on stderr."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from rich import box
from rich.table import Table

from caredio_graph.cli.progress import console
from caredio_graph.optimize.ranking import flaw
from caredio_graph.records import Scores, Usage
from caredio_graph.scoring.objective import shortfall
from caredio_graph.settings import Settings

_HEADINGS = ("Repres.", "Distinct.", "Divers.", "Total")


def _means(scores: Sequence[Scores]) -> list[str]:
    columns = (
        [value for s in scores if (value := getattr(s, name)) is not None] for name in Scores.model_fields
    )
    return [f"{fmean(column):.2f}" if column else "-" for column in columns]


def say(text: str, style: str = "") -> None:
    console.print(text, style=style, soft_wrap=True)


def _dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.1 else f"${cost:.4f}"


def of_usage(result: dict[str, Any]) -> None:
    usage, elapsed = result["usage"], timedelta(seconds=round(result["seconds"]))
    abstentions = f" Unusable replies: {usage.abstentions:,}." if usage.abstentions else ""
    cost = f" About {_dollars(usage.cost)}." if usage.cost else ""
    say(
        f"{usage.calls:,} model calls ({usage.input_tokens:,} prompt and {usage.output_tokens:,} reply "
        f"tokens) and {usage.replayed:,} from the journal, in {elapsed}.{cost}{abstentions}"
    )


def of_estimate(usage: Usage, settings: Settings) -> None:
    say(
        f"About {usage.calls:,} model calls, with {usage.input_tokens:,} prompt and {usage.output_tokens:,} "
        "reply tokens. A model that reasons first writes more, and replies in the journal are free."
    )
    if usage.cost is None:
        say("A model's price is not known. Give it with --price, as in --price 0.15/0.60.", "yellow")
    else:
        say(f"About {_dollars(usage.cost)}." if usage.cost else "It costs no money.")
    caps = ((usage.tokens, settings.max_tokens), (usage.cost or 0, settings.max_cost))
    if any(cap is not None and spent > cap for spent, cap in caps):
        say("That is over your cap, so the build would stop before it delivers.", "yellow")


def of_build(result: dict[str, Any], workspace: Path) -> None:
    table = Table("Culture", "Samples", "Questions", *_HEADINGS, box=box.SIMPLE_HEAD)
    samples = iter(result["dataset"])
    for report in result["reports"]:
        means = _means([next(samples).scores for _ in range(report.delivered)])
        table.add_row(report.culture, f"{report.delivered} of {report.wanted}", str(report.questions), *means)
    console.print(table)
    for report in result["reports"]:
        say(f"{report.culture}: {workspace / report.dataset}")
        if report.shortfall:
            say(f"  {report.shortfall}", "yellow")
        elif report.dropped:
            say(f"  Left out: {', '.join(f'{count} {reason}' for reason, count in report.dropped.items())}.")
        if report.filtered:
            say(
                f"  Requests that the provider filtered or refused: {report.filtered:,}. "
                "Their subjects may be missing from the dataset.",
                "yellow",
            )
        if report.panel_effective_size:
            say(f"  The panel was worth {report.panel_effective_size:.1f} independent members.")
    of_usage(result)


def of_optimize(result: dict[str, Any]) -> None:
    sample = result["sample"]
    for number, each in enumerate(result["rounds"], 1):
        say(f"Round {number}: {each.question}", "bold")
        for candidate in each.candidates:
            delivered = sample and (sample.round, sample.answer) == (number, candidate.answer)
            scores = "  ".join(map(" ".join, zip(_HEADINGS, _means([candidate.scores]), strict=True)))
            note = "delivered" if delivered else flaw(candidate) or ""
            say(f"  {candidate.answer}", "green" if delivered else "")
            say(f"    {scores}  Votes {len(candidate.votes)}  {note}".rstrip(), "dim")
    if not sample:
        say(
            f"No answer was good enough: {result['reason']}. Try more --rounds or a stronger model.", "yellow"
        )
    of_usage(result)


def of_score(result: dict[str, Any]) -> None:
    table = Table("Culture", "Pairs", *_HEADINGS, box=box.SIMPLE_HEAD)
    for culture in dict.fromkeys(pair.culture for pair in result["scored"]):
        scores = [pair.scores for pair in result["scored"] if pair.culture == culture]
        table.add_row(culture, str(len(scores)), *_means(scores))
    console.print(table)
    verdicts = Counter(
        shortfall(pair.scores) or "representative and distinctive" for pair in result["scored"]
    )
    say(f"{', '.join(f'{count} {verdict}' for verdict, count in verdicts.most_common())}.")
    of_usage(result)
