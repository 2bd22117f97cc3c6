"""`translate`."""

from typing import Annotated

import typer
from typer import Argument

import nlitool
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.options import Db, Keywords, OptionsOf
from nlitool.cli.output import Output, progress_bar


def translate(
    source: Annotated[str, Argument(metavar="CORPUS", help="A corpus in its writers' L1s.")],
    selection: Selection,
    output: Output,
    options: Annotated[Keywords, OptionsOf("translate")],
    db: Db = None,
) -> None:
    """Translate a corpus from its writers' L1s into English. Run it again to resume."""
    with Store(db) as store, progress_bar("Translating") as progress:
        result = nlitool.translate(store, source, selection=selection, progress=progress, **options)
    output.show(result)
    if result.total("failed"):
        raise typer.Exit(1)
