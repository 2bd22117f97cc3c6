"""The options of commands that can write files beside what they print."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import nlitool
from corpora.files.destination import check_writable
from corpora.options import Option
from corpora.store.connection import Store
from nlitool.cli.output import say, with_flags
from nlitool.report.reporting import ReportFiles


class Report(ReportFiles):
    def write(self, result: Any, store: Store | None = None) -> None:
        """Write what was asked for, if anything. Scores need their store for the audit."""
        if self.is_wanted:
            written = self.write_files(result, store, with_flags)
            say(f"Wrote {', '.join(map(str, written)) or 'nothing: there is no figure to draw'}.")


@dataclass(frozen=True)
class ScoreFiles(Report):
    predictions: Annotated[
        Path | None, Option("Also write each test text's predictions.", "FILE.csv", "Output")
    ] = None

    def __post_init__(self) -> None:
        from nlitool.evaluation.prediction_files import PREDICTIONS

        check_writable(self.predictions, kind=PREDICTIONS)
        super().__post_init__()

    def write(self, result: Any, store: Store | None = None) -> None:
        if self.predictions:
            nlitool.write_predictions(result, self.predictions)
        super().write(result, store)
