from typing import Annotated

import typer
from typer import Argument

import nlitool
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.options import Corpora, Db, Keywords, OptionsOf
from nlitool.cli.output import Output, progress_bar
from nlitool.cli.report_options import Report

QUERY_HELP = "A word, or a phrase in quotes. * stands for any letters: 'depend* of'."


def stats(
    options: Annotated[Keywords, OptionsOf("stats")],
    selection: Selection,
    output: Output,
    report: Report,
    corpora: Corpora = None,
    db: Db = None,
) -> None:
    """Count documents, writers and tokens by corpus and L1."""
    with Store(db) as store:
        result = nlitool.stats(store, corpora or (), selection, **options)
    report.write(result)
    output.show(result)


def search(
    options: Annotated[Keywords, OptionsOf("search")],
    selection: Selection,
    output: Output,
    query: Annotated[str, Argument(metavar="QUERY", help=QUERY_HELP)],
    corpora: Corpora = None,
    db: Db = None,
) -> None:
    """Show a word or phrase in context, and its rate in each corpus and L1."""
    with Store(db) as store:
        output.show(nlitool.search(store, query, corpora or (), selection, **options))


def audit(
    options: Annotated[Keywords, OptionsOf("audit")],
    selection: Selection,
    output: Output,
    report: Report,
    corpora: Corpora = None,
    db: Db = None,
) -> None:
    """Find what could inflate a score: duplicates, shared writers, names and confounds."""
    with Store(db) as store, progress_bar("Auditing") as progress:
        result = nlitool.audit(store, corpora or (), selection, progress=progress, **options)
    report.write(result)
    output.show(result)


def contrast(
    options: Annotated[Keywords, OptionsOf("contrast")],
    selection: Selection,
    output: Output,
    corpora: Corpora = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Use at most this many cores.")] = None,
    db: Db = None,
) -> None:
    """List what the writers of an L1 overuse and underuse in every corpus.

    Each L1 in --l1s is compared with the others there. If you name only one, it is
    compared with all other learners.
    """
    workers = nlitool.Workers(jobs)
    with Store(db) as store, progress_bar("Parsing") as progress:
        result = nlitool.contrast(
            store, corpora or (), selection, workers=workers, progress=progress, **options
        )
    output.show(result)
