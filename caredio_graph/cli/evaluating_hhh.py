"""`caredio eval hhh` and `caredio eval hhh-compare`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.curating import PROMPTS_HELP, AnswerWords, TaxonomyFile
from caredio_graph.cli.evaluating import SETTINGS, Align, AsJson, show_result
from caredio_graph.cli.options import CULTURE_HELP, culture_spec, own_cultures, plain_errors, with_settings
from caredio_graph.records import InputError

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
    from caredio_graph.cli import findings, output, progress
    from caredio_graph.evaluate.hhh import create_hhh_evaluator

    output.check(out, data, taxonomy)
    known = own_cultures(settings, required=not culture)

    def usable(row: Mapping[str, Any]) -> None:
        """With a limit, the graph draws the rows, and checks those."""
        if limit is None and split in (None, row.get("split")):
            if given_answers and not row.get("answer"):
                raise InputError("has no answer to judge. Add it, or leave --given-answers out.")
            if align != Align.NONE:
                known({"culture": row.get("culture")})

    request = {
        "prompts": files.read_prompts(data, answers=given_answers, check=usable),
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
    show_result(result, settings, as_json, findings.of_hhh)


@commands.command("hhh-compare")
def hhh_compare(
    before: Annotated[Path, typer.Argument(help="One run of `eval hhh`: its --out or its saved file.")],
    after: Annotated[Path, typer.Argument(help="Another, on the same questions.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object, with both answers wherever they differ.")
    ] = False,
) -> None:
    """Compare two runs of `eval hhh`, question by question."""
    from caredio_graph.cli import display, findings, output
    from caredio_graph.evaluate.hhh_results import compare_runs, read_answers

    with plain_errors():
        comparison = compare_runs(read_answers(before), read_answers(after))
        if as_json:
            output.write([comparison], None)
        else:
            findings.of_comparison(comparison)
        display.warn(*comparison.notes)
