"""Making a `Score` from a partition and from the scores that a system gave its test texts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from corpora.sampling import numbered
from nlitool.evaluation.cautions import Cautions
from nlitool.evaluation.partition import DEFAULT_FOLDS, Partition
from nlitool.evaluation.results import Predictions, Score, stage_name
from nlitool.evaluation.signature import family_facts, partition_facts, sign
from nlitool.systems.adaptation import softmax
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Rows, Scores, best_labels, scored_rows


def blank_scores(partition: Partition, recipes: Sequence[Recipe]) -> list[Score]:
    """For each recipe, all that is known of its score before any training."""
    pool, pair, cautions = partition.pool, partition.pair, Cautions(partition)
    adapts = not cautions.why_not_adapted
    facts = partition_facts(partition, adapts)
    rows = np.concatenate([fold.predicted for fold in partition.folds])
    documents = pool.documents_at(rows)
    tokens = [
        np.bincount(fold.units, [document.tokens for document in pool.documents_at(fold.test)])
        for fold in partition.folds
    ]
    predictions = Predictions(
        ids=[document.id for document in documents],
        writers=numbered(pool.writers[rows].tolist()),
        repeats=[fold.repeat for fold in partition.folds for _ in fold.predicted],
        truth=partition.labels(rows).tolist(),
        tokens=np.concatenate(tokens).astype(int).tolist(),
    )
    return [
        Score(
            train=[str(part) for part in pair.trained_on],
            test=str(pair.test),
            setting=pair.setting,
            recipe=recipe.name,
            l1s=partition.l1s,
            training_texts=len(partition.folds[0].train),
            same_family=partition.same_family,
            bases=cautions.bases,
            left_out=partition.left_out,
            withheld=dict(partition.withheld),
            warnings=cautions.warnings(recipe.system),
            signature=sign(recipe, **facts, **family_facts(recipe, partition)),
            settings=recipe.settings(),
            protocol=protocol_facts(partition) | {"adapts": adapts},
            predictions=replace(predictions, predicted={}),
            test_documents=list(documents),
        )
        for recipe in recipes
    ]


def protocol_facts(partition: Partition) -> dict[str, Any]:
    """What was done to choose the texts, as JSON values. It is enough to choose them again."""
    pair, protocol = partition.pair, partition.protocol
    selection = asdict(partition.pool.selection)
    facts = protocol.rules() | {
        "folds": protocol.folds or DEFAULT_FOLDS,
        "prior": str(partition.prior),
        "prior_given": partition.prior.given,
        "background": [str(part) for part in partition.background],
        "selection": {name: value for name, value in selection.items() if value},
        "language": pair.test.corpus.language,
        "division": pair.division,
        "whole_test": pair.whole_test,
        "l1s": pair.l1s,
        "train_size": pair.train_size,
        "min_test_texts": partition.min_test_texts,
        "fold_sizes": [len(fold.predicted) for fold in partition.folds if not fold.repeat],
        "families": sorted({part.corpus.family for part in pair.trained_on}),
    }
    return {name: list(fact) if isinstance(fact, tuple) else fact for name, fact in facts.items()}


def pooled(scores: Scores, units: Rows) -> Scores:
    """The mean scores of the texts of each unit. It abstains only if all its texts do."""
    if units.max() + 1 == len(units):
        return scores
    is_scored = scored_rows(scores)
    sums = np.zeros((units.max() + 1, scores.shape[1]))
    np.add.at(sums, units[is_scored], scores[is_scored])
    counts = np.bincount(units, is_scored)
    return sums / np.where(counts, counts, np.nan)[:, None]


def add_predictions(score: Score, folds: Sequence[Mapping[str, Scores]], control: str = "") -> None:
    """Give the score the predictions that follow from each fold's scores at each stage."""
    for stage in folds[0]:
        labels = np.concatenate([best_labels(stages[stage]) for stages in folds])
        score.predictions.predicted[stage_name(control, stage)] = labels.tolist()
    if not control:
        score.predictions.probabilities = np.vstack([_probabilities(f["plain"]) for f in folds])
        score.warn_of_predictions()


def _probabilities(scores: Scores) -> Scores:
    """Log-probabilities are taken as they are. Margins have no scale, so they are given one."""
    scored = scores[scored_rows(scores)].astype(float)
    if len(scored) and not np.allclose(np.logaddexp.reduce(scored, axis=1), 0, atol=0.02):
        spread = (scored - scored.mean(axis=1, keepdims=True)).std()
        scores = scores / (spread or 1)
    return softmax(scores.astype(float)).astype(np.float32)
