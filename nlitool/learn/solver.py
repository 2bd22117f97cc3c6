"""Dual coordinate descent (Hsieh et al. 2008), for all classes in one pass over the rows.

Each column of `targets` is one problem: minimise |w|²/2 + Σ cost · loss(w·x, target), where a
target of 0 leaves the row out. The SVM's loss is the squared hinge and the intercept is a feature
of value 1, both as in LIBLINEAR.
"""

import logging
from collections.abc import Iterator

import numpy as np
from numba import njit

from nlitool.features.keys import Offsets
from nlitool.features.vocabulary import Columns
from nlitool.learn.blocks import Block, Floats, View
from nlitool.learn.sample import Rows, Units
from nlitool.parallel import Workers
from nlitool.recipes.recipe import Classifier

log = logging.getLogger("nlitool")

RIDGE, SVM, LOGISTIC = range(3)
LOSSES = {"ridge": RIDGE, "svm": SVM, "logistic": LOGISTIC}
MOST_EPOCHS = 500
BLOCKS_KEPT = 8


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _logistic_dual(margin: float, old: float, squares: float, cost: float) -> float:
    """Solve dual = cost · sigmoid(-new margin) for that margin, by Newton's method.

    The equation's one inflection is at 0, so steps that start between 0 and the root never pass it.
    """
    rest = margin - squares * old
    side = 1.0 if rest + squares * cost / 2 > 0 else -1.0
    for _ in range(50):
        margin = side * max(side * margin, 0.0)
        share = 1 / (1 + np.exp(min(margin, 50.0)))
        slope = cost * share * (1 - share)
        step = (rest + squares * cost * share - margin) / (1 + squares * slope)
        margin += step
        if abs(step) < 0.01:
            break
    return cost * share - slope * step


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sweep(
    values: Floats,
    columns: Columns,
    offsets: Offsets,
    order: Rows,
    units: Rows,
    targets: Floats,
    costs: Floats,
    loss: int,
    bias: float,
    duals: Floats,
    coefficients: Floats,
    work: Floats,
) -> float:
    """Update each row's dual variables once. Return the most that any margin moved."""
    problems, moved = np.uint64(len(work)), 0.0
    intercepts = np.uint64(len(coefficients)) - problems
    for row in order:
        unit, cost, squares = units[row], costs[units[row]], bias
        own, places = values[offsets[row] : offsets[row + 1]], columns[offsets[row] :]
        for k in range(problems):
            work[k] = bias * coefficients[intercepts + k]
        for entry in range(len(own)):
            value, first = own[entry], np.uint64(places[entry]) * problems
            squares += value * value
            for k in range(problems):
                work[k] += value * coefficients[first + k]
        largest = 0.0
        for k in range(problems):
            target, old, margin = targets[unit, k], duals[unit, k], work[k]
            if loss == LOGISTIC:
                new = target * _logistic_dual(target * margin, target * old, squares, cost)
            else:
                new = old - (margin - target + old / (2 * cost)) / (squares + 1 / (2 * cost))
                if target == 0 or (loss == SVM and new * target < 0):
                    new = 0
            duals[unit, k], work[k] = new, new - old
            coefficients[intercepts + k] += bias * work[k]
            largest = max(largest, abs(new - old))
        moved = max(moved, largest * squares)
        for entry in range(len(own) if largest else 0):
            value, first = own[entry], np.uint64(places[entry]) * problems
            for k in range(problems):
                coefficients[first + k] += value * work[k]
    return moved


def solve(
    view: View,
    units: Units,
    targets: Floats,
    costs: Floats,
    classifier: Classifier,
    seed: int,
    workers: Workers,
) -> Floats:
    """A row of coefficients for each column of the view, then a row of intercepts."""
    rng = np.random.default_rng(seed)
    portions = view.portions(units, rng.permutation(len(units)))
    kept = [view.block(units[p]) for p in portions] if len(portions) <= BLOCKS_KEPT else []

    def blocks(order: Rows) -> Iterator[Block]:
        if kept:
            return (kept[number] for number in order)
        return workers.local.imap(view.block, (units[portions[number]] for number in order))

    coefficients = np.zeros((view.width + 1, targets.shape[1]), np.float32)
    duals, work = np.zeros_like(targets), np.empty(targets.shape[1], np.float32)
    problem = (targets, costs, LOSSES[classifier.loss], float(classifier.intercept))
    for _ in range(MOST_EPOCHS):
        order, moved = rng.permutation(len(portions)), 0.0
        for number, block in zip(order, blocks(order), strict=True):
            rows = (rng.permutation(len(portions[number])), portions[number])
            arguments = (*block, *rows, *problem, duals, coefficients.ravel(), work)
            moved = max(moved, _sweep(*arguments))
        if moved <= classifier.tolerance:
            break
    else:
        log.warning("Training stopped short of its tolerance. A smaller classifier.C may reach it.")
    return coefficients
