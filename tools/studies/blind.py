"""The blind test: judges mark the shuffled texts of several datasets, without knowing whose they are.

python -m tools.studies.blind plain=plain.jsonl ours=ours.jsonl:-24 \\
    --judge openai:ONE --judge openai:TWO --base-url URL --folder blind
"""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from tools.studies import blind_report
from tools.studies.blind_marks import Marks, mark_sheet
from tools.studies.blind_sheet import Sheet, prepare, read_arms
from tools.studies.chat import connected, model_name, plain_errors

_ARMS_HELP = (
    "NAME=FILE, in JSON Lines with culture, question, answer and optional contrasts. Repeat a name to give "
    "it more files. FILE:-24 takes the last 24 rows, and FILE:24 the first. Arms are compared with the first."
)


def main(
    arms: Annotated[list[str], typer.Argument(help=_ARMS_HELP)],
    judge: Annotated[list[str], typer.Option(help="openai:NAME. Repeat it for each judge.")],
    base_url: Annotated[str, typer.Option(help="The server's address, ending in /v1.")],
    folder: Annotated[
        Path, typer.Option(help="Holds the sheet, the key and the marks. A run resumes from it.")
    ],
    seed: Annotated[int, typer.Option(help="Decides the order of the texts.")] = 0,
) -> None:
    """Prepare and score a blind test of two or more datasets."""

    async def marked(sheet: Sheet) -> Marks:
        async with connected(base_url, folder / "replies") as chat:
            return await mark_sheet(chat, sheet, list(dict.fromkeys(judge)))

    with plain_errors():
        for spec in judge:
            model_name(spec)
        texts = read_arms(arms)
        marks = asyncio.run(marked(prepare(folder, texts, seed)))
        tables = blind_report.tables(texts, marks)
        (folder / "results.md").write_text(tables, "utf-8")
        (folder / "marks.jsonl").write_text("".join(blind_report.rows(texts, marks)), "utf-8")
        (folder / "texts.md").write_text("".join(blind_report.reading_copy(texts, marks)), "utf-8")
    print(f"{tables}\nEvery text is in {folder / 'texts.md'}, with its marks.")


if __name__ == "__main__":
    typer.run(main)
