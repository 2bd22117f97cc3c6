from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.files.destination import check_writable
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.learning_options import Method
from nlitool.cli.options import Corpora, Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, agrees, progress_bar
from nlitool.cli.report_options import ScoreFiles
from nlitool.evaluation.options import SYSTEM, CrossOptions, RunOptions, TaskOptions
from nlitool.parallel import Workers

if TYPE_CHECKING:
    from nlitool.evaluation.results import Evaluation


TOP_FEATURES_IN_REPORTS = 12
YesToChat = Annotated[
    bool, Option("--yes", "-y", help="Agree to send texts to a chat model.", rich_help_panel=SYSTEM)
]
Verbose = Annotated[
    bool,
    Option(
        "--verbose",
        "-v",
        help="Also say which L1s and texts were left out, and give the signatures.",
        rich_help_panel="Output",
    ),
]

Run = Annotated[str, Argument(metavar="RUN[:STAGE]", help="A number from `nlitool runs`.")]


def _run(
    call: Callable[..., "Evaluation"],
    db: Path | None,
    method: Method,
    chosen: RunOptions,
    files: ScoreFiles,
    yes: bool,
) -> "Evaluation":
    """Files are written before anything is printed, since printing may meet a closed pipe."""
    if chosen.export_splits and (files.predictions or files.is_wanted):
        raise UsageError("--export-splits trains nothing. Ask `nlitool score` for other outputs.")
    check_writable(Path(chosen.export_splits) if chosen.export_splits else None, folder=True)
    with Store(db) as store:
        with progress_bar("Scoring") as progress:
            evaluation = call(
                store,
                recipe=method.recipe,
                settings=method.settings,
                telling=TOP_FEATURES_IN_REPORTS if files.page else 0,
                yes=partial(agrees, yes=yes),
                progress=progress,
                **vars(chosen),
            )
        if evaluation.scores:
            files.write(evaluation, store)
    return evaluation


def crosseval(
    method: Method,
    chosen: CrossOptions,
    selection: Selection,
    output: Output,
    files: ScoreFiles,
    workers: Workers,
    corpora: Corpora = None,
    yes: YesToChat = False,
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Train on each corpus and test on each of the others."""
    call = partial(nlitool.crosseval, corpora=corpora or (), selection=selection, workers=workers)
    output.show(replace(_run(call, db, method, chosen, files, yes), verbose=verbose))


def evaluate(
    method: Method,
    chosen: TaskOptions,
    selection: Selection,
    output: Output,
    files: ScoreFiles,
    workers: Workers,
    corpus: Annotated[
        str, Argument(metavar="CORPUS[:SPLIT]", help="The corpus, and the split to test on.")
    ],
    submission: Annotated[
        Path | None,
        Option(
            metavar="FILE.csv",
            help="Also write a submission for the shared task.",
            rich_help_panel="Output",
        ),
    ] = None,
    yes: YesToChat = False,
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Score one corpus, in folds or on its own test split."""
    from nlitool.evaluation.prediction_files import SUBMISSION, write_submission

    check_writable(submission, kind=SUBMISSION)
    call = partial(nlitool.evaluate, corpus=corpus, selection=selection, workers=workers)
    evaluation = _run(call, db, method, chosen, files, yes)
    if submission and evaluation.scores:
        write_submission(evaluation, submission)
    output.show(replace(evaluation, verbose=verbose))


def score(
    options: Annotated[Keywords, OptionsOf("score")],
    output: Output,
    files: ScoreFiles,
    folder: Annotated[
        Path, Argument(metavar="SUBFOLDER", help="A subfolder that --export-splits wrote.")
    ],
    table: Annotated[
        Path,
        Argument(
            metavar="PREDICTIONS",
            help="A table with the columns id and l1, or with id and a score for each L1.",
        ),
    ],
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Score predictions that were made elsewhere, and keep them as a run."""
    with Store(db) as store:
        evaluation = nlitool.score(store, folder, table, **options)
        files.write(evaluation, store)
    output.show(replace(evaluation, verbose=verbose))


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
