import sys
from typing import Annotated

from typer import Option

import nlitool
from corpora.errors import UsageError
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.options import Corpora, Db, Keywords, OptionsOf
from nlitool.cli.output import Output, progress_bar, say


def export(
    options: Annotated[Keywords, OptionsOf("export")],
    selection: Selection,
    output: Output,
    corpora: Corpora = None,
    to: Annotated[
        str,
        Option("--output", "-o", metavar="PATH", help="A file or folder; - is standard output."),
    ] = "-",
    db: Db = None,
) -> None:
    """Write documents to a file, a folder or standard output."""
    if to == "-" and options.get("format") == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet cannot be read on a terminal. Name a file with -o.")
    target = sys.stdout.buffer if to == "-" else to
    with Store(db) as store, progress_bar("Exporting") as progress:
        result = nlitool.export(
            store, target, corpora or (), selection, progress=progress, **options
        )
    if result.path and (result.path.is_file() or result.path.is_dir()):
        output.show(result)
    else:
        sys.stdout.flush()
        say(result.tables()[0].title)
