"""`caredio export` and `caredio train`."""

import typer

commands = typer.Typer()
