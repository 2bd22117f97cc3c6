"""Adapting scores to a whole batch of texts. It is transductive, and sees no label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from corpora.document import Document
from nlitool.systems.bias import RULED_OUT, Shares, shifts
from nlitool.systems.system import BaseFitted, Scores, scored_rows

FEWEST_FOR_EACH_L1 = 5
ROWS_CHECKED = 1000
BACKGROUND_SHARE = 0.5
"""Part of a background's push is its own, and subtracting that too can cost many points."""


@dataclass(frozen=True)
class Adaptation:
    """The `[adaptation]` table of a recipe."""

    method: Literal["none", "bias", "self_training"] = "bias"


def is_too_small(texts: int, expected: Shares) -> bool:
    """The shares of a tiny batch are mostly chance, so forcing them loses accuracy."""
    return texts < FEWEST_FOR_EACH_L1 * (expected > 0).sum()


def with_shares(scores: Scores, expected: Shares, guide: Scores | None = None) -> Scores:
    """The scores with the intercepts that give `guide`, by default themselves, those shares."""
    guide = scores if guide is None else guide
    guide = guide[scored_rows(guide)]
    if len(np.unique(guide[:ROWS_CHECKED], axis=0)) <= len(expected):
        # Bare decisions tie, so a shift would move all texts of an L1 at once.
        return scores + np.where(expected > 0, 0, RULED_OUT)
    return scores + shifts(guide, expected)


def adapt(
    adaptation: Adaptation,
    fitted: BaseFitted,
    documents: Sequence[Document],
    scores: Scores,
    expected: Shares,
    seed: int,
) -> dict[str, Scores]:
    """The stage "adapted" and, where that does more than move the intercepts, "bias"."""
    shifted = with_shares(scores, expected)
    if adaptation.method == "self_training":
        improved = fitted.self_train(documents, scores, expected, seed)
        if improved is not None:
            return {"bias": shifted, "adapted": with_shares(improved, expected)}
    return {"adapted": shifted}


def background_means(fitted: BaseFitted, background: Sequence[Document]) -> Scores:
    """What to subtract from each L1's scores, by its mean on unlabelled texts of other genres.

    A new genre pushes every text towards the same L1s, and other genres show much of that push.
    A fitted system that has allowed for some of it may set a smaller `background_share`.
    """
    share = getattr(fitted, "background_share", BACKGROUND_SHARE)
    scores = fitted.scores(background)
    scores = scores[scored_rows(scores)]
    return share * scores.sum(axis=0) / max(len(scores), 1)
