"""`caredio export` and `caredio train`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.options import CULTURE_HELP, culture_spec, with_settings

commands = typer.Typer()

Data = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="Samples or pairs. Default: the workspace's datasets.")
]
Cultures = Annotated[
    list[str] | None,
    typer.Option("--culture", metavar="C", help=f"Only this one. Repeatable. {CULTURE_HELP}"),
]
RolePlay = Annotated[bool, typer.Option("--role-play", help="Add a system prompt that names the culture.")]
System = Annotated[str, typer.Option(metavar="TEXT", help="Your own system prompt; {culture} is filled in.")]
Brief = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Only this assistant's replies, with it as system prompt.")
]
Voice = Annotated[
    str | None,
    typer.Option(metavar="WHO", help="Who speaks in rows that do not say: assistant (default) or member."),
]
_DATA_SETTINGS = ("workspace", "chroma_url", "profiles")


def _selection(cultures: list[str] | None, brief: Path | None, settings: dict[str, Any]) -> dict[str, Any]:
    from caredio_graph.files import read_brief

    specs = [culture_spec(culture, settings) for culture in cultures or ()]
    return {"cultures": specs, "brief": read_brief(brief) if brief else "", **settings}


@commands.command()
@with_settings(only=_DATA_SETTINGS)
def export(
    settings: dict[str, Any],
    data: Data = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="sft, dpo, openai, openai-dpo, csv or parquet. Default: by --out's name, or else sft.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write here, with a dataset card, instead of to stdout."),
    ] = None,
    cultures: Cultures = None,
    role_play: RolePlay = False,
    system: System = "",
    brief: Brief = None,
    voice: Voice = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a curated file: train, validation or test.")
    ] = None,
) -> None:
    """Write datasets in a trainer's format, or as a table."""
    from caredio_graph.files.exports import lines
    from caredio_graph.train import export_dataset

    chosen = _selection(cultures, brief, settings)
    done = export_dataset(
        data, out=out, format=form, role_play=role_play, system=system, split=split, voice=voice, **chosen
    )
    if out is None:
        sys.stdout.writelines(f"{line}\n" for line in lines(done.rows))
        sys.stdout.flush()
    for note in done.notes:
        typer.echo(note, err=True)
    where = f" to {out}, and their card to {done.card}" if out else ""
    typer.echo(f"Wrote {len(done.rows):,} rows{where}.", err=True)


@commands.command()
@with_settings(only=("seed", *_DATA_SETTINGS))
def train(
    settings: dict[str, Any],
    data: Data = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the adapter.")] = Path("adapter"),
    model: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="What to adapt, as huggingface:NAME. Default: a 2B model."),
    ] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="sft, or dpo on preference pairs.")] = "sft",
    cultures: Cultures = None,
    role_play: RolePlay = False,
    system: System = "",
    brief: Brief = None,
    voice: Voice = None,
    epochs: Annotated[float, typer.Option(metavar="N", help="Passes over the examples.")] = 3,
    steps: Annotated[int | None, typer.Option(metavar="N", help="Take this many steps instead.")] = None,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="Default: 2e-4 for sft, 5e-5 for dpo.")
    ] = None,
    rank: Annotated[int, typer.Option(metavar="N", help="The LoRA rank.")] = 16,
    batch_size: Annotated[int, typer.Option(metavar="N", help="Examples in a step, over all GPUs.")] = 8,
    validation: Annotated[float, typer.Option(metavar="SHARE", help="Questions held out, up to 0.5.")] = 0.1,
) -> None:
    """Fine-tune a local model with LoRA. The same command continues a run that was stopped."""
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    from caredio_graph.train import train_adapter
    from caredio_graph.train.folder import is_main_process

    def say(text: str) -> None:
        if is_main_process():
            typer.echo(text, err=True)

    chosen: dict[str, Any] = _selection(cultures, brief, settings) | {
        "method": method,
        "role_play": role_play,
        "system": system,
        "voice": voice,
    }
    done = train_adapter(
        data,
        out=out,
        model=model,
        epochs=epochs,
        steps=steps,
        learning_rate=learning_rate,
        rank=rank,
        batch_size=batch_size,
        validation=validation,
        progress=say,
        **chosen,
    )
    if done.loss_before is not None and done.loss_after is not None:
        say(
            f"Loss on {done.held_out:,} held-out examples: {done.loss_before:.3f} before, "
            f"{done.loss_after:.3f} after."
        )
        if done.loss_after >= done.loss_before:
            say("It did not fall. Try fewer --epochs, a lower --learning-rate or more samples.")
    culture = ["--culture", min(named)] if (named := done.system_prompts.keys() - {""}) else []
    say(f"Try it with: caredio ask QUESTION {shlex.join([*culture, '--adapter', str(out)])}")
