"""Adapting scores to a whole batch of texts. It is transductive, and sees no label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal

import numpy as np

from corpora.document import Document
from corpora.errors import UsageError
from corpora.l1 import L1, macrolanguage, require_l1
from corpora.selection import parse_pairs
from nlitool.systems.system import BaseFitted, Scores, scored_rows

PriorSource = str | Mapping[str, float] | None
Shares = Scores

EXAMPLE = "Japanese=0.5,Korean=0.2"
"""A prior, for messages."""
COOLING = np.geomspace(1, 0.002, 120)
RULED_OUT = -1e6

FEWEST_FOR_EACH_L1 = 5
ROWS_CHECKED = 1000
BACKGROUND_SHARE = 0.5
"""Part of a background's push is its own, and subtracting that too can cost many points."""


@dataclass(frozen=True)
class Prior:
    """The L1s' expected shares. What they leave of 1 goes to the other L1s in equal parts."""

    named: Mapping[L1, float] = field(default_factory=dict)
    given: bool = False

    @classmethod
    def parse(cls, source: PriorSource) -> "Prior":
        if not source:
            return cls()
        if isinstance(source, str) and source.strip().lower() == "uniform":
            return cls({}, True)
        pairs = parse_pairs(source, "`prior=`", EXAMPLE) if isinstance(source, str) else source
        return cls({require_l1(name): _share(str(share)) for name, share in pairs.items()}, True)

    def _name_among(self, l1: L1, l1s: Sequence[str]) -> str:
        return l1.name if l1.name in l1s else macrolanguage(l1).name

    def check(self, l1s: Sequence[str]) -> None:
        if absent := [l1.name for l1 in self.named if self._name_among(l1, l1s) not in l1s]:
            raise UsageError(f"`prior=` names {', '.join(absent)}; the L1s are {', '.join(l1s)}.")

    def shares(self, l1s: Sequence[str]) -> Shares:
        named: dict[str, float] = {}
        for l1, share in self.named.items():
            name = self._name_among(l1, l1s)
            named[name] = named.get(name, 0) + share
        if max(named.values(), default=0) > 1 and set(l1s) - set(named):
            raise UsageError("`prior=` has a share above 1. Write 0.5 or 50%, or name every L1.")
        rest = max(round(1 - sum(named.values()), 9), 0) / max(len(set(l1s) - set(named)), 1)
        shares = np.array([named.get(l1, rest) for l1 in l1s])
        if not shares.sum():
            raise UsageError(f"`prior=` gives no share to any of {', '.join(l1s)}.")
        return shares / shares.sum()

    def __str__(self) -> str:
        shares = sorted(f"{l1.code}={share:g}" for l1, share in self.named.items())
        return ",".join(shares) or "uniform"


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if share < 0 or not isfinite(share):
        raise UsageError(f"`prior=` has the share {text!r}. Write it like {EXAMPLE}, or uniform.")
    return share


def softmax(scores: Scores) -> Scores:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def shifts(scores: Scores, expected: Shares, temperatures: Scores = COOLING) -> Scores:
    """Bias adaptation: what to add to each column so that predictions have the expected shares.

    Sinkhorn's update evens out soft predictions. As it cools they harden, and the shifts near
    those of the best-scoring assignment of texts that has the expected shares.
    """
    possible = expected > 0
    scores = scores[:, possible].astype(np.float32)
    shift = -scores.mean(axis=0)
    spread = (scores + shift).std() or 1
    for temperature in (temperatures * spread).astype(np.float32):
        shares = softmax((scores + shift) / temperature).mean(axis=0)
        shift += temperature * np.log(expected[possible] / (shares + 1e-6))
    found = np.full(len(expected), RULED_OUT)
    found[possible] = shift
    return found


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
