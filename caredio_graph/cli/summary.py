"""What a person reads when a command ends, on stderr."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from caredio_graph.cli.display import say, stderr, table, warn
from caredio_graph.curate.state import Report
from caredio_graph.records import Scores, Usage, dollars
from caredio_graph.settings import Settings

_HEADINGS = ("Repres.", "Distinct.", "Divers.", "Total")


def _means(scores: Sequence[Scores]) -> list[str]:
    columns = (
        [value for s in scores if (value := getattr(s, name)) is not None] for name in Scores.model_fields
    )
    return [f"{fmean(column):.2f}" if column else "-" for column in columns]


def of_usage(result: dict[str, Any]) -> None:
    usage, elapsed = result["usage"], timedelta(seconds=round(result["seconds"]))
    abstentions = f" Unusable replies: {usage.abstentions:,}." if usage.abstentions else ""
    replies = usage.calls + usage.replayed
    unparsed = f" Not in the form asked for: {usage.unparsed:,} ({usage.unparsed / (replies or 1):.1%})."
    cost = f" About {dollars(usage.cost)}." if usage.cost else ""
    say(
        f"{usage.calls:,} model calls ({usage.input_tokens:,} prompt and {usage.output_tokens:,} reply "
        f"tokens) and {usage.replayed:,} from the journal, in {elapsed}.{cost}"
        f"{unparsed if usage.unparsed else ''}{abstentions}"
    )


def of_estimate(usage: Usage, settings: Settings) -> None:
    say(
        f"About {usage.calls:,} model calls, with {usage.input_tokens:,} prompt and {usage.output_tokens:,} "
        "reply tokens. A model that reasons first writes more, and replies in the journal are free."
    )
    if usage.cost is None:
        warn("A model's price is not known. Give it with --price, as in --price 0.15/0.60.")
    else:
        say(f"About {dollars(usage.cost)}." if usage.cost else "It costs no money.")
    caps = ((usage.tokens, settings.max_tokens), (usage.cost or 0, settings.max_cost))
    if any(cap is not None and spent > cap for spent, cap in caps):
        warn("That is over your cap, so the build would stop before it delivers.")


def of_build(result: dict[str, Any], workspace: Path) -> None:
    samples, rows = iter(result["dataset"]), []
    for report in result["reports"]:
        means = _means([next(samples).scores for _ in range(report.delivered)])
        rows.append((report.culture, f"{report.delivered} of {report.wanted}", str(report.questions), *means))
    table(("Culture", "Samples", "Questions", *_HEADINGS), rows, to=stderr)
    for report in result["reports"]:
        say(f"{report.culture}: {workspace / report.dataset}")
        if report.holdout:
            say(f"  Set aside for `caredio eval custom --data`: {workspace / report.holdout}")
        if report.shortfall:
            warn(f"  {report.shortfall}")
        elif report.dropped:
            say(f"  Left out: {', '.join(f'{count} {reason}' for reason, count in report.dropped.items())}.")
        if report.stopped:
            say(f"  Stopped by: {', '.join(f'{count} {why}' for why, count in report.stopped.items())}.")
        if report.filtered:
            warn(
                f"  Requests that the provider filtered or refused: {report.filtered:,}. "
                "Their subjects may be missing from the dataset."
            )
        if report.panel_effective_size:
            say(f"  The panel was worth {report.panel_effective_size:.1f} independent members.")
    of_usage(result)


def of_optimize(result: dict[str, Any]) -> None:
    sample = result["sample"]
    for number, each in enumerate(result["rounds"], 1):
        say(f"Round {number}: {each.question}", "bold")
        for candidate in each.candidates:
            won = sample and sample.round == number and candidate.answer in [c.text for c in sample.claims]
            scores = "  ".join(map(" ".join, zip(_HEADINGS, _means([candidate.scores]), strict=True)))
            note = "delivered" if won else candidate.rejected or ""
            say(f"  {candidate.answer}", "green" if won else "")
            if candidate.shares:
                say(
                    f"    {', '.join(f'{name} {share:.0f}%' for name, share in candidate.shares.items())}",
                    "dim",
                )
            say(f"    {scores}  Votes {len(candidate.votes)}  {note}".rstrip(), "dim")
    say(f"Stopped by: {result['stopped']}.")
    if not sample:
        warn(f"No answer was good enough: {result['reason']}. Try more --rounds or a stronger model.")
    of_usage(result)


def of_score(result: dict[str, Any]) -> None:
    scores = defaultdict(list)
    for pair in result["scored"]:
        scores[pair.culture].append(pair.scores)
    rows = [(culture, str(len(own)), *_means(own)) for culture, own in scores.items()]
    table(("Culture", "Pairs", *_HEADINGS), rows, to=stderr)
    verdicts = Counter(pair.rejected or "representative and distinctive" for pair in result["scored"])
    say(f"{', '.join(f'{count} {verdict}' for verdict, count in verdicts.most_common())}.")
    of_usage(result)


def of_curation(report: Report, dropped: Path | None) -> None:
    rows = []
    for name, f in (*report.domains.items(), ("All", report.total)):
        counts = (f.given, f.generated, sum(f.dropped.values()), f.train, f.validation, f.test)
        rows.append((name, *(f"{count:,}" for count in counts)))
    table(("Domain", "Given", "New", "Dropped", "Train", "Valid.", "Test"), rows, to=stderr)
    if reasons := ", ".join(f"{count:,} {reason}" for reason, count in report.total.dropped.items()):
        say(f"Dropped: {reasons}. They are in {dropped}.")
    least = report.min_per_domain
    if thin := [name for name, f in report.domains.items() if f.train + f.validation + f.test < least]:
        warn(f"Still under {least:,}: {', '.join(thin)}. Add prompts, or try a stronger model.")
    say(f"Leakage: {report.leaks:,} of the {report.pairs_checked:,} pairs across splits are alike.")
