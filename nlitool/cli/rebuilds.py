"""`status`, `manifest` and `verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.store.connection import Store
from nlitool.cli.options import Db, Keywords, OptionsOf
from nlitool.cli.output import Output, say
from nlitool.cli.resuming import BUNDLED, FetchCommand

COMMAND_CLASS = FetchCommand

CorpusArgument = Annotated[str, Argument(metavar="CORPUS", help="A corpus in the store.")]


def status(
    corpus: CorpusArgument,
    output: Output,
    options: Annotated[Keywords, OptionsOf("status")],
    db: Db = None,
) -> None:
    """Show how many rows of a manifest were fetched, and why the others were not."""
    with Store(db) as store:
        output.show(nlitool.status(store, corpus, **options))


def manifest(
    corpus: CorpusArgument,
    path: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The file to write; .gz compresses it.")
    ],
    options: Annotated[Keywords, OptionsOf("write_manifest")],
    db: Db = None,
) -> None:
    """Write a manifest from which others can rebuild a corpus."""
    with Store(db) as store:
        say(f"Wrote {nlitool.write_manifest(store, corpus, path, **options):,} rows to {path}.")


def verify(
    corpus: CorpusArgument,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(
            metavar="[FILE]",
            help="Compare with this manifest, and not with those that the corpus was fetched "
            "from. With no file, it means the bundled one.",
        ),
    ] = None,
    db: Db = None,
) -> None:
    """Compare a corpus's texts and L1s with a manifest."""
    from nlitool.rebuilding.rebuilds import bundled_manifest, verify

    with Store(db) as store:
        path = bundled_manifest(store, corpus) if manifest == BUNDLED else manifest
        output.show(verify(store, corpus, path))
