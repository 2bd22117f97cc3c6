"""How well prompt, proficiency or length alone predicts the L1."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora.grouping import grouped
from corpora.sampling import numbered, writer_folds
from corpora.store.selected import Outline

Codes = NDArray[np.int64]

FOLDS = 5
LENGTH_CLASSES = 10
FEWEST_WRITERS = 5
# A warning needs a lead over chance that is both this large and this unlikely to be luck.
WARN_POINTS = 3
WARN_STANDARD_ERRORS = 3


class Confound(NamedTuple):
    """Balanced accuracy and chance are in percent."""

    corpus: str
    predictor: str
    l1s: int
    texts: int
    balanced_accuracy: float
    chance: float
    above_chance: bool


def confound_warnings(confounds: list[Confound]) -> list[str]:
    return [
        f"{each.corpus}: {each.predictor} alone predicts the L1 with "
        f"{each.balanced_accuracy:.1f}% balanced accuracy, where chance is {each.chance:.1f}%."
        for each in confounds
        if each.above_chance
    ]


def find_confounds(texts: list[Outline], seed: int) -> list[Confound]:
    corpora = grouped((text for text in texts if text.l1 and not text.flags), attrgetter("corpus"))
    return [confound for corpus in corpora.values() for confound in _confounds(corpus, seed)]


def _confounds(texts: list[Outline], seed: int) -> Iterator[Confound]:
    everyone = Counter(l1 for l1, _ in {(text.l1, text.author or text.id) for text in texts})
    writers = {l1: count for l1, count in everyone.items() if count >= FEWEST_WRITERS}
    if len(writers) < 2:
        return
    texts = [text for text in texts if text.l1 in writers]
    l1s, tokens = numbered(text.l1 for text in texts), [text.tokens for text in texts]
    folds = writer_folds(l1s, [text.author for text in texts], [1] * FOLDS, seed)
    bounds = np.quantile(tokens, np.arange(1, LENGTH_CLASSES) / LENGTH_CLASSES)
    predictors = {
        "prompt": numbered(text.prompt or "" for text in texts),
        "proficiency": numbered(text.proficiency or "" for text in texts),
        "length": numbered(np.searchsorted(bounds, tokens).tolist()),
    }
    chance = 1 / len(writers)
    error = chance * sum(chance * (1 - chance) / count for count in writers.values()) ** 0.5
    margin = max(WARN_POINTS / 100, WARN_STANDARD_ERRORS * error)
    for name, values in predictors.items():
        if any(values):
            score = _balanced_accuracy(np.array(values), np.array(l1s), np.array(folds))
            scores = 100 * score, 100 * chance, score >= chance + margin
            yield Confound(texts[0].corpus, name, len(writers), len(texts), *scores)


def _balanced_accuracy(values: Codes, l1s: Codes, folds: Codes) -> float:
    """Each value is taken for the L1 that has the largest share of its texts there."""
    right = np.zeros(len(l1s))
    for fold in range(FOLDS):
        held_out = folds == fold
        best, guess = np.zeros(values.max() + 1), np.zeros(values.max() + 1, np.int64)
        for l1 in range(l1s.max() + 1):
            seen = values[~held_out & (l1s == l1)]
            shares = np.bincount(seen, minlength=len(best)) / max(len(seen), 1)
            guess[shares > best] = l1
            best = np.maximum(best, shares)
        right[held_out] = guess[values[held_out]] == l1s[held_out]
    return float(np.mean(np.bincount(l1s, right) / np.bincount(l1s)))
