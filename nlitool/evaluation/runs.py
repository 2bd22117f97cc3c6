"""Scores kept in the store, so that they can be compared and a killed sweep can resume."""

import logging
from dataclasses import fields

from corpora.store import runs
from corpora.store.connection import DatabaseError, Store
from nlitool.evaluation.results import Predictions, Score

log = logging.getLogger("nlitool")

NOT_KEPT = ("predictions", "telling", "unmasked", "run")


def keep(store: Store, key: str, score: Score) -> None:
    facts = {f.name: getattr(score, f.name) for f in fields(score) if f.name not in NOT_KEPT}
    try:
        score.run = runs.save_run(store, key, facts, vars(score.predictions))
    except DatabaseError as error:
        log.warning(f"The score is not kept in {store.path}: {error}.")


def recall(store: Store, number: int) -> Score:
    facts, predictions = runs.read_run(store, number)
    return Score(**facts, predictions=Predictions(**predictions), run=number)
