"""`caredio check`."""

import typer

commands = typer.Typer()
