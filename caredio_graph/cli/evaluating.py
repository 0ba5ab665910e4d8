"""`caredio eval`."""

import typer

commands = typer.Typer()
