from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.store.connection import Store
from nlitool.cli.options import Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, agrees, progress_bar
from nlitool.cli.report_options import ScoreFiles
from nlitool.parallel import Workers

Run = Annotated[str, Argument(metavar="RUN[:STAGE]", help="A number from `nlitool runs`.")]


def runs(
    output: Output,
    options: Annotated[Keywords, OptionsOf("runs")],
    files: ScoreFiles,
    numbers: Annotated[
        list[int] | None,
        Argument(metavar="RUN", help="One run is shown in full, and several side by side."),
    ] = None,
    experiment: Annotated[
        Path | None,
        Option(
            metavar="FILE.toml",
            help="Also write what a colleague needs to reproduce the runs.",
            rich_help_panel="Output",
        ),
    ] = None,
    db: Db = None,
) -> None:
    """List the runs in the store, or show some of them side by side."""
    if not numbers and (files.predictions or files.is_wanted):
        raise UsageError("Name the runs to write. `nlitool runs` lists their numbers.")
    with Store(db) as store:
        with_documents = bool(files.predictions)
        found = nlitool.runs(store, numbers or (), with_documents=with_documents, **options)
        if experiment:
            nlitool.write_experiment(found, experiment, store=store)
        files.write(found, store)
    output.show(found)


def compare(
    options: Annotated[Keywords, OptionsOf("compare")],
    output: Output,
    first: Run,
    second: Run,
    db: Db = None,
) -> None:
    """Test whether two runs differ significantly."""
    with Store(db) as store:
        output.show(nlitool.compare(store, first, second, **options))


def reproduce(
    options: Annotated[Keywords, OptionsOf("reproduce")],
    output: Output,
    workers: Workers,
    paper: Annotated[
        str, Argument(metavar="PAPER|FILE", help="brooke2013, bykh2013, or an experiment file.")
    ],
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Rerun a paper's tables or an experiment file, and compare the figures with the originals."""
    ask = partial(agrees, yes=yes)
    with Store(db) as store, progress_bar("Scoring") as progress:
        found = nlitool.reproduce(
            store, paper, yes=ask, workers=workers, progress=progress, **options
        )
    output.show(found)
    if found.same is False:
        raise typer.Exit(1)
