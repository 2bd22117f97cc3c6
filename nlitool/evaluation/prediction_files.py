"""Tables with a prediction for each test text: those that we write, and those made elsewhere."""

import csv
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from corpora.errors import NliError
from corpora.files.destination import OutputKind, begins_with, replacing
from corpora.files.member import as_member
from corpora.files.tables import read_rows
from corpora.l1 import find_l1, macrolanguage, require_l1
from corpora.spreadsheet import guard_cell
from corpora.writers.folders import TASK_CODES
from nlitool.evaluation.results import Evaluation, Score
from nlitool.systems.system import Scores, checked_scores, scored_rows

PREDICTIONS = OutputKind("a table of predictions", begins_with(rb"recipe,train,test,repeat,id,"))
SUBMISSION = OutputKind("a submission", begins_with(rb"[^\n]+\.txt\"?,[A-Z]{0,3}\r?\n"))
L1_COLUMNS = ("l1", "prediction", "predicted", "predictedl1", "pred", "label")
SMALLEST_PROBABILITY = 1e-9


def write_predictions(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write a CSV row for each test text of each score that `crosseval` or `runs` returned.

    A row has the true L1, the prediction at each stage, what is known of the text, and the
    probability of each L1.
    """
    all_stages = (stage for score in evaluation.scores for stage in score.predictions.predicted)
    controls = [s for s in dict.fromkeys(all_stages) if s not in ("plain", "bias", "adapted")]
    l1s = sorted({l1 for score in evaluation.scores for l1 in score.l1s})
    columns = ["recipe", "train", "test", "repeat", "id", "l1", "plain", "bias", "adapted"]
    columns += [*controls, "writer", "length", "proficiency", "prompt", "training_texts", "run"]
    with (
        replacing(path, kind=PREDICTIONS) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        table = csv.DictWriter(file, [*columns, *(f"p_{l1}" for l1 in l1s)])
        table.writeheader()
        for score in evaluation.scores:
            table.writerows(_row(score, entry) for entry in range(len(score.predictions.ids)))


def _row(score: Score, entry: int) -> dict[str, object]:
    predictions, names = score.predictions, [*score.l1s, ""]
    texts = {"recipe": score.recipe, "train": "+".join(score.train), "test": score.test}
    texts["id"] = predictions.ids[entry]
    row: dict[str, object] = {"repeat": predictions.repeats[entry], "run": score.run}
    row |= {"l1": names[predictions.truth[entry]], "training_texts": score.training_texts}
    row |= {stage: names[labels[entry]] for stage, labels in predictions.predicted.items()}
    if score.test_documents and (document := score.test_documents[entry]):
        texts |= {"writer": document.author or "", "prompt": document.prompt or ""}
        texts["proficiency"], row["length"] = document.proficiency or "", document.tokens
    if predictions.tokens:
        row["length"] = predictions.tokens[entry]
    if predictions.probabilities is not None and row["plain"]:
        shares = zip(score.l1s, predictions.probabilities[entry].tolist(), strict=True)
        row |= {f"p_{l1}": round(share, 6) for l1, share in shares}
    return row | {column: guard_cell(text) for column, text in texts.items()}


def write_submission(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write the 2013 shared task's format: a line such as `101.txt,CHI` for each test text."""
    if len(evaluation.scores) != 1 or evaluation.scores[0].protocol.get("per_writer"):
        raise NliError("A submission holds one score's predictions, with one for each text.")
    [score] = evaluation.scores
    codes = [TASK_CODES.get(l1.code, l1.code.upper()) for l1 in map(require_l1, score.l1s)] + [""]
    ids, predicted = score.predictions.ids[: score.texts], score.predictions.predicted
    with (
        replacing(path, kind=SUBMISSION) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file, lineterminator="\n").writerows(
            (guard_cell(id.removesuffix(".txt") + ".txt"), codes[label])
            for id, label in sorted(zip(ids, predicted[score.last_stage], strict=False))
        )


@dataclass
class OutsidePredictions:
    """`scores` follow the order of the ids. A predicted L1 scores 1, and the others 0."""

    scores: Scores
    has_scores: bool
    outside_l1s: Counter[str]


def read_predictions(
    path: str | os.PathLike[str], ids: Sequence[str], l1s: Sequence[str], encoding: str
) -> OutsidePredictions:
    rows = _rows_by_id(path, ids, encoding)
    keys = list(dict.fromkeys(key for _, cells in rows for key in cells))
    named = {key: _l1_of_column(key, l1s) for key in keys if key not in ("id", *L1_COLUMNS)}
    score_columns = {key: l1 for key, l1 in named.items() if l1}
    if set(l1s) <= set(score_columns.values()):
        return _from_scores(path, rows, score_columns, l1s)
    if len(l1_columns := [key for key in L1_COLUMNS if key in keys]) > 1:
        raise NliError(
            f"{path} has the columns {' and '.join(l1_columns)}, and either could hold the "
            "predictions. Keep one, and call it l1."
        )
    if not l1_columns:
        lacking = ", ".join(l1 for l1 in l1s if l1 not in score_columns.values())
        raise NliError(f"{path} needs a column l1, or a score for each L1. It lacks: {lacking}.")
    found = OutsidePredictions(np.full((len(ids), len(l1s)), np.nan), False, Counter())
    for scores, (_, cells) in zip(found.scores, rows, strict=True):
        typed = cells.get(l1_columns[0], "").strip()
        if (l1 := _l1_among(typed, l1s)) in l1s:
            scores[:] = [name == l1 for name in l1s]
        elif typed:
            found.outside_l1s[l1 or typed[:40]] += 1
    return found


NumberedRow = tuple[int, Mapping[str, str]]


def _rows_by_id(
    path: str | os.PathLike[str], ids: Sequence[str], encoding: str
) -> list[NumberedRow]:
    wanted, rows = set(ids), dict[str, NumberedRow]()
    for line, cells in read_rows(as_member(path, encoding), ("id", *L1_COLUMNS)):
        if "id" not in cells:
            raise NliError(f"{path}, line {line}: there is no id. Copy the ids of test.jsonl.")
        if (id := cells["id"].strip().lower()) not in wanted:
            raise NliError(
                f"{path}, line {line}: the id {id!r} is unknown. Use the ids of this folder's "
                "test.jsonl."
            )
        if id in rows:
            raise NliError(
                f"{path}, line {line}: the id {id} is repeated from line {rows[id][0]}. Keep one."
            )
        rows[id] = line, cells
    if missing := [id for id in ids if id not in rows]:
        raise NliError(
            f"{path}: {len(missing):,} of {len(ids):,} test texts are missing, such as "
            f"{missing[0]}. Give each a row. An empty l1 counts as wrong."
        )
    return [rows[id] for id in ids]


def _l1_among(label: str, l1s: Sequence[str]) -> str | None:
    """The name of a label's language, as the set of L1s calls it if it has it."""
    if not (l1 := find_l1(label)):
        return None
    return macrolanguage(l1).name if macrolanguage(l1).name in l1s else l1.name


def _l1_of_column(key: str, l1s: Sequence[str]) -> str | None:
    """A column may be called Korean, ko, or p_Korean. Short names count only for the given L1s."""
    prefixes = ("", "probability", "prob", "score", "logit", "p")
    names = [_l1_among(key.removeprefix(p).strip("_"), l1s) for p in prefixes if key.startswith(p)]
    spelled_out = (name for name in names if name and key.endswith(name.lower()))
    return next((name for name in names if name in l1s), next(spelled_out, None))


def _from_scores(
    path: str | os.PathLike[str],
    rows: Sequence[NumberedRow],
    columns: Mapping[str, str],
    l1s: Sequence[str],
) -> OutsidePredictions:
    names = list(columns.values())
    if repeated := [l1 for l1, count in Counter(names).items() if count > 1]:
        raise NliError(f"{path} has two columns for {repeated[0]}. Keep one.")
    values = np.full((len(rows), len(columns)), np.nan)
    for numbers, (line, cells) in zip(values, rows, strict=True):
        typed = [cells.get(key, "").strip() for key in columns]
        try:
            numbers[:] = [float(cell.replace(",", ".")) for cell in typed] if any(typed) else np.nan
        except ValueError:
            raise NliError(
                f"{path}, line {line}: a score is missing or is no number. Give one for each L1."
            ) from None
    is_scored = scored_rows(values)
    if (values[is_scored] >= 0).all() and np.allclose(values[is_scored].sum(axis=1), 1, atol=0.02):
        values = np.log(values.clip(SMALLEST_PROBABILITY))
    best = np.array(names)[values.argmax(axis=1)]
    is_outside = is_scored & ~np.isin(best, l1s)
    scores = checked_scores(values[:, [names.index(l1) for l1 in l1s]], len(rows), len(l1s))
    scores[is_outside] = np.nan
    return OutsidePredictions(scores, True, Counter(best[is_outside].tolist()))
