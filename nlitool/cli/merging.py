from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.store.connection import Store
from corpora.store.update import OnConflict
from nlitool.cli.options import Db, Yes
from nlitool.cli.output import Output, confirm, progress_bar


def merge(
    stores: Annotated[list[Path], Argument(metavar="STORE...", help="The stores to take from.")],
    output: Output,
    corpus: Annotated[
        list[str] | None, Option(metavar="NAME", help="Merge only this corpus. May be repeated.")
    ] = None,
    on_conflict: Annotated[
        OnConflict, Option(help="What to do when a document contradicts one in this store.")
    ] = OnConflict.STOP,
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Add the documents of other stores to this one."""
    ask = partial(confirm, yes=yes)
    with Store(db, create=True) as store, progress_bar("Merging") as progress:
        merged = nlitool.merge(
            store, stores, corpus or (), on_conflict=on_conflict, ask=ask, progress=progress
        )
    output.show(merged)
