"""`caredio curate` and `caredio leakage`."""

import typer

commands = typer.Typer()
