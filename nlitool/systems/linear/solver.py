"""Dual coordinate descent (Hsieh et al. 2008), for all L1s in one pass over the rows.

Each column of `targets` is one problem: minimise |w|²/2 + Σ cost · loss(w·x, target). Under
one-against-one, a target of 0 leaves the row out. The SVM's loss is the squared hinge and the
intercept is a feature of value 1, both as in LIBLINEAR.
"""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
from numba import njit

from nlitool.features.vocabulary import Columns
from nlitool.systems.linear.examples import TrainingSet
from nlitool.systems.linear.lanes import LANES, add_times, load, padded_zeros, store
from nlitool.systems.linear.rows import Floats, WeightedRows, row_sizes, split_into_batches
from nlitool.systems.linear.settings import Group
from nlitool.systems.linear.vectorizer import Vectorizer
from nlitool.systems.system import Rows

log = logging.getLogger("nlitool")

RIDGE, SVM, LOGISTIC = range(3)
LOSSES = {"ridge": RIDGE, "svm": SVM, "logistic": LOGISTIC}
MOST_EPOCHS = 500
MOST_ENTRIES_KEPT = 70_000_000
"""Under 1 GB for each job. A larger training set has its rows made anew in each epoch."""


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _logistic_dual(margin: float, old: float, squares: float, cost: float) -> float:
    """Solve dual = cost · sigmoid(-new margin) for that margin, by Newton's method.

    The equation's one inflection is at 0, so steps that start between 0 and the root never pass it.
    """
    rest = margin - squares * old
    sign = 1.0 if rest + squares * cost / 2 > 0 else -1.0
    for _ in range(50):
        margin = sign * max(sign * margin, 0.0)
        share = 1 / (1 + np.exp(min(margin, 50.0)))
        slope = cost * share * (1 - share)
        step = (rest + squares * cost * share - margin) / (1 + squares * slope)
        margin += step
        if abs(step) < 0.01:
            break
    return cost * share - slope * step


@njit(inline="always", fastmath=True)
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sweep(
    values: Floats,
    columns: Columns,
    offsets: Columns,
    vectors: Floats,
    order: Rows,
    examples: Rows,
    targets: Floats,
    costs: Floats,
    loss: int,
    is_pairwise: bool,
    bias: float,
    duals: Floats,
    coefficients: Floats,
    vector_coefficients: Floats,
    work: Floats,
) -> float:
    """Update each row's dual variables once. Return the sum of squares of how far margins moved."""
    stride, moved = len(work), np.float32(0)
    intercepts = len(coefficients) - stride
    for row in order:
        example, start, end = examples[row], offsets[row], offsets[row + 1]
        row_values, row_columns, vector = values[start:end], columns[start:end], vectors[row]
        cost, squares = costs[example], np.float32(bias)
        squares += _dot(row_values, row_values) + _dot(vector, vector)
        for k in range(stride):
            work[k] = _dot(vector, vector_coefficients[k]) if k < targets.shape[1] else 0
        for lane in range(0, stride, LANES):
            margins = add_times(load(work, lane), bias, load(coefficients, intercepts + lane))
            for entry in range(len(row_values)):
                place = row_columns[entry] * stride + lane
                margins = add_times(margins, row_values[entry], load(coefficients, place))
            store(work, lane, margins)
        largest = np.float32(0)
        for k in range(targets.shape[1]):
            target, old, margin = targets[example, k], duals[example, k], work[k]
            if loss == LOGISTIC:
                new = target * _logistic_dual(target * margin, target * old, float(squares), cost)
            else:
                new = old - (margin - target + old / (2 * cost)) / (squares + 1 / (2 * cost))
                if (is_pairwise and target == 0) or (loss == SVM and new * target < 0):
                    new = 0
            duals[example, k], work[k] = new, new - old
            largest = max(largest, abs(new - old))
            step, for_vector = work[k], vector_coefficients[k]
            for dimension in range(len(vector)):
                for_vector[dimension] += step * vector[dimension]
        moved += (largest * squares) ** 2
        for lane in range(0, stride if largest else 0, LANES):
            steps, place = load(work, lane), intercepts + lane
            store(coefficients, place, add_times(load(coefficients, place), bias, steps))
            for entry in range(len(row_values)):
                place = row_columns[entry] * stride + lane
                updated = add_times(load(coefficients, place), row_values[entry], steps)
                store(coefficients, place, updated)
    return float(moved)


def solve(vectorizer: Vectorizer, training: TrainingSet, targets: Floats, costs: Floats) -> Floats:
    """A row of coefficients for each feature, then a row of intercepts."""
    width = targets.shape[1]
    coefficients, intercepts = padded_zeros(len(vectorizer.keys) + 1, width), 0
    # Groups that are fitted apart have no feature in common, so one array serves them all.
    for groups in vectorizer.settings.fitted_together():
        coefficients[-1] = 0
        _descend(vectorizer, groups, training, targets, costs, coefficients)
        intercepts += coefficients[-1]
    coefficients[-1] = intercepts
    return np.ascontiguousarray(coefficients[:, :width])


def _descend(
    vectorizer: Vectorizer,
    groups: Sequence[Group],
    training: TrainingSet,
    targets: Floats,
    costs: Floats,
    coefficients: Floats,
) -> None:
    """Fill in the coefficients of these groups' features, and the intercepts."""
    examples, settings = training.examples, vectorizer.settings
    rng, classifier = np.random.default_rng(training.seed), settings.classifier
    extractions = [group.extraction(settings.parser) for group in groups]
    is_small = row_sizes(examples, settings.group_extractions()).sum() <= MOST_ENTRIES_KEPT
    all_rows = vectorizer.weighted_rows(examples, groups) if is_small else None

    def make_rows(batch: Rows) -> tuple[WeightedRows, Rows, Rows]:
        return vectorizer.weighted_rows(examples[batch], groups), np.arange(len(batch)), batch

    def epoch() -> Iterable[tuple[WeightedRows, Rows, Rows]]:
        """Rows, the order in which to take them, and the example that each stands for.

        Batches are drawn anew each time. With fixed ones, the descent stalls far from its goal.
        """
        order = rng.permutation(len(examples))
        if all_rows:
            return [(all_rows, order, np.arange(len(examples)))]
        batches = split_into_batches(examples, extractions, order)
        return training.workers.local.imap(make_rows, batches)

    vector_features = vectorizer.vector_features(examples.matrix, groups)
    vector_coefficients = np.zeros((targets.shape[1], len(vector_features)), np.float32)
    duals = np.zeros_like(targets)
    for _ in range(MOST_EPOCHS):
        moved = 0.0
        for rows, order, numbers in epoch():
            moved += _sweep(
                rows.sparse.data,
                rows.sparse.indices,
                rows.sparse.indptr,
                rows.vectors,
                order,
                numbers,
                targets,
                costs,
                LOSSES[classifier.loss],
                classifier.scheme == "one-against-one",
                float(classifier.intercept),
                duals,
                coefficients.ravel(),
                vector_coefficients,
                np.empty_like(coefficients[0]),
            )
        if np.sqrt(moved / len(examples)) <= classifier.tolerance:
            break
    else:
        log.warning("Training stopped short of its tolerance. A smaller classifier.C may reach it.")
    coefficients[vector_features, : targets.shape[1]] = vector_coefficients.T
