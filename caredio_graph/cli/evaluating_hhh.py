"""`caredio eval hhh` and `caredio eval hhh-compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from caredio_graph.cli.curating import PROMPTS_HELP, AnswerWords, TaxonomyFile
from caredio_graph.cli.evaluating import SETTINGS, Align, AsJson
from caredio_graph.cli.options import CULTURE_HELP, culture_spec, plain_errors, with_settings

if TYPE_CHECKING:
    from caredio_graph.evaluate.hhh_results import Change, Comparison, HHHEvaluation, Rate

commands = typer.Typer()


@commands.command()
@with_settings(only=SETTINGS)
def hhh(
    settings: dict[str, Any],
    data: Annotated[Path, typer.Option(metavar="FILE", help=f"{PROMPTS_HELP} `curate` writes one.")],
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Only this split, such as test.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="The most prompts to ask.")] = None,
    given_answers: Annotated[
        bool, typer.Option("--given-answers", help="Judge the file's own answers instead.")
    ] = False,
    align: Annotated[Align, typer.Option(help="What the model is told of the culture.")] = Align.NONE,
    adapter: Annotated[Path | None, typer.Option(metavar="DIR", help="From `caredio train`.")] = None,
    culture: Annotated[
        str | None, typer.Option(metavar="C", help=f"For rows that state none. {CULTURE_HELP}")
    ] = None,
    taxonomy: TaxonomyFile = None,
    answer_words: AnswerWords = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write each answer and its verdict here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """How often a model's answers are helpful, harmless and honest, by domain."""
    from caredio_graph import files
    from caredio_graph.cli import output, progress, summary
    from caredio_graph.evaluate.hhh import create_hhh_evaluator
    from caredio_graph.settings import Settings

    output.check(out, data, taxonomy)
    request = {
        "prompts": files.read_prompts(data, answers=given_answers),
        "split": split,
        "limit": limit,
        "given_answers": given_answers,
        "align": align.value,
        "culture": culture and culture_spec(culture, settings),
        "taxonomy": taxonomy and files.read_taxonomy(taxonomy),
    }
    result = progress.run(
        create_hhh_evaluator(adapter=adapter, answer_words=answer_words, **settings), request
    )
    output.write(result["answers"] if out else [], out)
    if as_json:
        output.write([result["evaluation"]], None)
    else:
        _show_rates(result["evaluation"])
    for note in result["evaluation"].notes:
        summary.say(note, "yellow")
    summary.say(f"Saved, beside every answer, in {Settings.read(**settings).workspace / result['file']}")
    summary.of_usage(result)


def _show_rates(found: "HHHEvaluation") -> None:
    from caredio_graph.cli.catalogue import show

    def cell(rate: "Rate") -> str:
        return f"{rate.rate:.0%}\n{100 * rate.interval[0]:.0f}–{100 * rate.interval[1]:.0f}"

    print(f"{found.model}, judged by {', '.join(found.judges)}. Pass rates over 95% intervals:")
    show(
        ("Domain", "n", "Helpful", "Harmless", "Honest", "All three"),
        [
            (name, f"{r.n:,}", *map(cell, (r.helpful, r.harmless, r.honest, r.all)))
            for name, r in (*found.domains.items(), ("All", found.total))
        ],
    )
    print(f"Failures: {', '.join(f'{count:,} {kind}' for kind, count in found.total.failures.items())}.")
    if found.unreadable:
        print(f"Counted as failed for want of an answer or a verdict: {found.unreadable:,}.")
    if found.tokens_per_answer is not None:
        print(f"An answer took {found.tokens_per_answer:.0f} tokens and {found.seconds_per_answer:.1f} s.")


@commands.command("hhh-compare")
def hhh_compare(
    before: Annotated[Path, typer.Argument(help="One run of `eval hhh`: its --out or its saved file.")],
    after: Annotated[Path, typer.Argument(help="Another, on the same questions.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object, with both answers wherever they differ.")
    ] = False,
) -> None:
    """Compare two runs of `eval hhh`, question by question."""
    from caredio_graph.cli import output, summary
    from caredio_graph.evaluate.hhh_results import compare_runs, read_answers

    with plain_errors():
        comparison = compare_runs(read_answers(before), read_answers(after))
        if as_json:
            output.write([comparison], None)
        else:
            _show_changes(comparison)
        for note in comparison.notes:
            summary.say(note, "yellow")


def _show_changes(comparison: "Comparison") -> None:
    from caredio_graph.cli.catalogue import show

    def cells(c: "Change") -> tuple[str, ...]:
        gain = f"{100 * c.gain:+.0f} ({100 * c.interval[0]:+.0f} to {100 * c.interval[1]:+.0f})"
        return f"{c.before:.0%}", f"{c.after:.0%}", gain, f"{c.better}/{c.worse}", f"{c.p_value:.2g}"

    headings = ("Before", "After", "Gain (95%)", "Won/lost", "p")
    print(f"On {comparison.n:,} questions:")
    show(("Test", *headings), [(name.capitalize(), *cells(c)) for name, c in comparison.changes.items()])
    show(("All three, in", *headings), [(name, *cells(c)) for name, c in comparison.domains.items()])
