"""One system's work on one fold. It needs no store, so it runs alike here and on a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpora.document import Document
from nlitool.evaluation.partition import Fold
from nlitool.systems.adaptation import Adaptation, adapt, background_means, with_shares
from nlitool.systems.bias import Shares
from nlitool.systems.system import BaseSystem, Rows, Scores, scored_rows

JobOutput = tuple[dict[str, Scores], Sequence[Any]]
"""The scores at each stage of adaptation, and each L1's top features."""


@dataclass(frozen=True)
class SharedInputs:
    """What all jobs use, and a cluster is sent once. The prepared documents are found by row."""

    systems: Sequence[BaseSystem]
    labelled: Mapping[int, Document]
    unlabelled: Mapping[int, Document]


@dataclass(frozen=True)
class Job:
    """`system` is a place among the shared systems. With no `expected` shares, nothing adapts."""

    system: int
    fold: Fold
    l1s: list[str]
    adaptation: Adaptation
    expected: Shares | None
    seed: int
    top_features: int


def run_job(inputs: SharedInputs, job: Job) -> JobOutput:
    def unlabelled(rows: Rows) -> list[Document]:
        return [inputs.unlabelled[row] for row in rows.tolist()]

    system, fold, test_set = inputs.systems[job.system], job.fold, unlabelled(job.fold.test)
    system = system.for_test_texts(test_set)
    training_rows = fold.train.tolist() if system.traits.needs_training else []
    fitted = system.fit([inputs.labelled[row] for row in training_rows], job.l1s, job.seed)
    offsets = background_means(fitted, unlabelled(fold.background)) if len(fold.background) else 0

    def scores_of(documents: list[Document]) -> Scores:
        return fitted.scores(documents) - offsets

    stages = {"plain": (plain := pooled(scores_of(test_set), fold.units))}
    if job.expected is not None:
        if fold.development is not None:
            guide = scores_of(unlabelled(fold.development))
            stages["adapted"] = with_shares(plain, job.expected, guide)
        else:
            stages |= adapt(job.adaptation, fitted, test_set, plain, job.expected, job.seed)
    return stages, system.top_features(fitted, job.top_features) if job.top_features else []


def pooled(scores: Scores, units: Rows) -> Scores:
    """The mean scores of the texts of each unit. It abstains only if all its texts do."""
    if units.max() + 1 == len(units):
        return scores
    is_scored = scored_rows(scores)
    sums = np.zeros((units.max() + 1, scores.shape[1]))
    np.add.at(sums, units[is_scored], scores[is_scored])
    counts = np.bincount(units, is_scored)
    return sums / np.where(counts, counts, np.nan)[:, None]
