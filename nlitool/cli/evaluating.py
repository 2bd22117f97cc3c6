from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from corpora import options
from corpora.errors import UsageError
from corpora.files.destination import check_writable
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.learning_options import Method
from nlitool.cli.options import Corpora, Db, offered, shared_options
from nlitool.cli.output import Output, agrees, progress_bar
from nlitool.cli.report_options import Report
from nlitool.evaluation.options import BY, CrossOptions, RunOptions, TaskOptions
from nlitool.parallel import Workers

if TYPE_CHECKING:
    from nlitool.evaluation.results import Evaluation
    from nlitool.evaluation.run_list import RunList

app = typer.Typer()

TOP_FEATURES_IN_REPORTS = 12
By = Annotated[str | None, offered(BY)]
Verbose = Annotated[
    bool,
    Option(
        "--verbose",
        "-v",
        help="Also say which L1s and texts were left out, and give the signatures.",
        rich_help_panel="Output",
    ),
]


@dataclass(frozen=True)
class PredictionFile:
    predictions: Annotated[
        Path | None,
        options.Option("Also write each test text's predictions.", "FILE.csv", "Output"),
    ] = None

    def __post_init__(self) -> None:
        if self.predictions:
            from nlitool.evaluation.prediction_files import PREDICTIONS

            check_writable(self.predictions, kind=PREDICTIONS)

    def write(self, result: "Evaluation | RunList") -> None:
        if self.predictions:
            from nlitool.evaluation.prediction_files import write_predictions

            write_predictions(result, self.predictions)


def _run(
    call: Callable[..., "Evaluation"],
    db: Path | None,
    chosen: RunOptions,
    predictions: PredictionFile,
    report: Report,
    **arguments: Any,
) -> "Evaluation":
    """Files are written before anything is printed, since printing may meet a closed pipe."""
    if chosen.export_splits and (predictions.predictions or report.is_wanted):
        raise UsageError("--export-splits trains nothing. Ask `nlitool score` for other outputs.")
    check_writable(Path(chosen.export_splits) if chosen.export_splits else None, folder=True)
    with Store(db) as store:
        with progress_bar("Scoring") as progress:
            evaluation = call(
                store,
                telling=TOP_FEATURES_IN_REPORTS if report.path else 0,
                progress=progress,
                confirm=lambda question: agrees(question, chosen.yes),
                **vars(chosen),
                **arguments,
            )
        if evaluation.scores:
            predictions.write(evaluation)
            report.write(evaluation, store)
    return evaluation


@app.command()
@shared_options
def crosseval(
    method: Method,
    chosen: CrossOptions,
    selection: Selection,
    output: Output,
    predictions: PredictionFile,
    report: Report,
    workers: Workers,
    corpora: Corpora = None,
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Train on each corpus and test on each of the others."""
    from nlitool.evaluation import evaluating

    arguments: dict[str, Any] = {
        "corpora": corpora or (),
        "selection": selection,
        "workers": workers,
    }
    arguments |= {"recipe": method.recipe, "settings": method.settings}
    evaluation = _run(evaluating.crosseval, db, chosen, predictions, report, **arguments)
    output.show(replace(evaluation, verbose=verbose))


@app.command()
@shared_options
def evaluate(
    method: Method,
    chosen: TaskOptions,
    selection: Selection,
    output: Output,
    predictions: PredictionFile,
    report: Report,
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
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Score one corpus, in folds or on its own test split."""
    from nlitool.evaluation import evaluating
    from nlitool.evaluation.prediction_files import SUBMISSION, write_submission

    check_writable(submission, kind=SUBMISSION)
    arguments = {"corpus": corpus, "selection": selection, "workers": workers}
    arguments |= {"recipe": method.recipe, "settings": method.settings}
    evaluation = _run(evaluating.evaluate, db, chosen, predictions, report, **arguments)
    if submission and evaluation.scores:
        write_submission(evaluation, submission)
    output.show(replace(evaluation, verbose=verbose))


@app.command()
@shared_options
def score(
    output: Output,
    predictions: PredictionFile,
    report: Report,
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
    name: Annotated[
        str | None, Option(metavar="NAME", help="The system's name; by default the table's.")
    ] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="The table's encoding, such as cp1252.")
    ] = "utf-8",
    by: By = None,
    verbose: Verbose = False,
    db: Db = None,
) -> None:
    """Score predictions that were made elsewhere, and keep them as a run."""
    from nlitool.evaluation import outside

    with Store(db) as store:
        evaluation = outside.score(store, folder, table, name=name, by=by, encoding=encoding)
        predictions.write(evaluation)
        report.write(evaluation, store)
    output.show(replace(evaluation, verbose=verbose))
