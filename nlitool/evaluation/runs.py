"""Scores kept in the store, so that they can be compared and a killed sweep can resume."""

import hashlib
import logging
from dataclasses import fields

from corpora.store import runs
from corpora.store.connection import DatabaseError, Store
from nlitool.evaluation.results import Predictions, Score

log = logging.getLogger("nlitool")

NOT_KEPT = ("predictions", "telling", "unmasked", "run")


def _key(score: Score) -> str:
    names = (score.train, score.test, score.protocol["families"], score.predictions.ids)
    return hashlib.sha256(f"{score.signature}{names}".encode()).hexdigest()


def keep(store: Store, score: Score) -> None:
    facts = {f.name: getattr(score, f.name) for f in fields(score) if f.name not in NOT_KEPT}
    try:
        score.run = runs.save_run(store, _key(score), facts, vars(score.predictions))
    except DatabaseError as error:
        log.warning(f"The score is not kept in {store.path}: {error}.")


def take_kept_answers(store: Store, score: Score) -> None:
    """Where the same run was made before, give a blank score its answers and number."""
    if number := runs.find_run(store, _key(score)):
        score.run = number
        score.take(recall(store, number).predictions.answers)


def recall(store: Store, number: int) -> Score:
    facts, predictions = runs.read_run(store, number)
    return Score(**facts, predictions=Predictions(**predictions), run=number)
