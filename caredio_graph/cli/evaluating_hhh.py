"""`caredio eval hhh`."""

import typer

commands = typer.Typer()
