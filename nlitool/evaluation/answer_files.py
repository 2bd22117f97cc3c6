"""Writing a score's answers for each text."""

import csv
import os

from corpora.errors import NliError
from corpora.files.output import replacing
from corpora.l1 import require_l1
from corpora.spreadsheet import guard_cell
from corpora.writers.folders import TASK_CODES
from nlitool.evaluation.results import Evaluation


def write_predictions(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """A CSV row for each test text of each score: its true L1 and the answer at each stage."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["recipe", "train", "test", "repeat", "id", "l1", "plain", "bias", "adapted"]
        )
        for score in evaluation.scores:
            own, names = score.predictions, [*score.l1s, ""]
            absent = [-1] * len(own.ids)
            stages = (own.answers.get(stage, absent) for stage in ("plain", "bias", "adapted"))
            for repeat, id, *l1s in zip(own.repeats, own.ids, own.truth, *stages, strict=True):
                cells = [score.recipe, "+".join(score.train), score.test, str(repeat), id]
                table.writerow([*map(guard_cell, cells), *(names[l1] for l1 in l1s)])


def write_submission(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """The 2013 shared task's format: a line `101.txt,CHI` for each test text."""
    score, *others = evaluation.scores
    if others:
        raise NliError("A submission holds one score's answers. Use a recipe with no sweep.")
    codes = [TASK_CODES.get(l1.code, l1.code.upper()) for l1 in map(require_l1, score.l1s)]
    own = score.predictions
    answers = zip(own.ids[: score.texts], own.answers[score.last_stage], strict=False)
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            (guard_cell(id.removesuffix(".txt") + ".txt"), codes[l1]) for id, l1 in sorted(answers)
        )
