"""import, catalog and get."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.readers.options import ReadOptions
from corpora.store.connection import Store
from nlitool.cli.options import Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, confirm, progress_bar, say


def import_(
    format: Annotated[
        str, Argument(metavar="FORMAT", help="table, folder, or a name from `nlitool catalog`.")
    ],
    path: Annotated[Path, Argument(metavar="PATH", help="A file, folder or archive.")],
    keywords: Annotated[Keywords, OptionsOf("import_corpus")],
    options: ReadOptions,
    output: Output,
    db: Db = None,
) -> None:
    """Read a corpus's files into the store."""
    with Store(db, create=True) as store, progress_bar("Importing") as progress:
        imported = nlitool.import_corpus(
            store, format, path, options=options, progress=progress, **keywords
        )
    output.show(imported)


def catalog(
    output: Output,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Show only this corpus.")] = None,
    bibtex: Annotated[bool, Option("--bibtex", help="Print the citations as BibTeX.")] = False,
) -> None:
    """Show what each known corpus holds, its licence and how to get it."""
    from nlitool.report import citations

    found = nlitool.catalog(name)
    if bibtex:
        print(citations.bibtex(card.name for card in found.cards))
    else:
        output.show(found)


def get(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `nlitool catalog`.")],
    keywords: Annotated[Keywords, OptionsOf("get_corpus")],
    output: Output,
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Download an openly offered corpus and import it, or download a list of Lang-8 URLs."""
    from nlitool.datasets.catalog import downloadable

    card = downloadable(name)
    say(f"{card.title}: {card.contents}\nLicence: {card.licence}\nCite: {card.citation}")
    confirm("Accept the licence and download it?", yes)
    with Store(db, create=True) as store, progress_bar("Downloading") as progress:
        got = nlitool.get_corpus(store, name, progress=progress, **keywords)
    output.show(got)
