"""`fetch news`, `fetch tweets` and `discover news`."""

import typer

fetch = typer.Typer()
discover = typer.Typer()
