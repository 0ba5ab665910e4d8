"""`caredio report`."""

import typer

commands = typer.Typer()
