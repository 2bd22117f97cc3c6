"""Which texts train and which test, for one score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError
from corpora.overlap import overlapping
from corpora.sampling import balance, writer_folds
from nlitool.evaluation.pool import UNLABELLED, Part, Pool
from nlitool.evaluation.protocol import Protocol
from nlitool.learn.sample import Rows

Division = Literal["none", "writer", "prompt"]


class TooFewTexts(NliError):
    """The two sides do not have enough in common to be scored."""


@dataclass(frozen=True)
class Fold:
    train: Rows
    test: Rows
    repeat: int


@dataclass(frozen=True)
class Plan:
    """A score that is wanted.

    Attributes:
        setting: "cross", "leave-one-out", "within", "closed", "open-1" or "open-2".
        division: How the test corpus is cut into folds, each of which trains on the others too.
        whole_test: The test set is a given one, so overlaps leave the training side.
        l1s: Only these may take part.
    """

    train: tuple[Part, ...]
    test: Part
    setting: str
    division: Division = "none"
    whole_test: bool = False
    l1s: tuple[str, ...] = ()

    @property
    def trained_on(self) -> tuple[Part, ...]:
        return self.train if self.division == "none" else (self.test, *self.train)

    def __str__(self) -> str:
        return f"{'+'.join(map(str, self.trained_on))} → {self.test}"


@dataclass
class Trial:
    plan: Plan
    l1s: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each other L1 takes no part."""
    withheld: Counter[str] = field(default_factory=Counter)
    """Texts taken off one side: "test_writer", "test_overlap", "train_writer", "train_overlap"."""
    folds: list[Fold] = field(default_factory=list)


def prepare_trial(pool: Pool, plan: Plan, protocol: Protocol) -> Trial:
    train, test = pool.rows(plan.train), pool.rows([plan.test])
    train = train[pool.labels[train] != UNLABELLED]
    trial = Trial(plan)
    train, test = _enough(pool, trial, train, test, protocol)
    guard_folds = protocol.guard and (plan.whole_test or plan.division != "none")
    if protocol.guard and not guard_folds:
        train, test = _keep_apart(pool, trial, train, test, protocol)
        train, test = _enough(pool, trial, train, test, protocol)
    for repeat in range(protocol.repeats):
        seed = protocol.seed + repeat
        for held in _held_out(pool, test, plan.division, protocol.folds, seed):
            own_train, own_test = np.r_[test[~held], train], test[held]
            if protocol.balance:
                own_test = own_test[balance(pool.labels[own_test].tolist(), seed)]
            if guard_folds:
                own_train, withheld = _without_shared(pool, own_train, own_test, "train")
                trial.withheld.update({} if repeat else withheld)
            if np.count_nonzero(pool.counts(own_train)) < 2:
                raise TooFewTexts(
                    f"{plan}: too little is left to train on without the test side's writers and "
                    "texts. `nlitool audit` shows what they share."
                )
            trial.folds.append(Fold(own_train, own_test, repeat))
    return trial


def _usable(pool: Pool, plan: Plan, train: Rows, test: Rows, least: int) -> tuple[Rows, Rows, Any]:
    tested = pool.counts(test)
    trained = pool.counts(train) + (0 if plan.division == "none" else tested)
    is_blind = len(test) and not tested.any()
    usable = (trained >= least) & (is_blind or tested >= least)
    return trained, tested, usable & np.isin(pool.l1s, plan.l1s or pool.l1s)


def _enough(
    pool: Pool, trial: Trial, train: Rows, test: Rows, rules: Protocol
) -> tuple[Rows, Rows]:
    """Keep the L1s that both sides have enough of. A test side with no labels is kept whole."""
    plan, least = trial.plan, rules.min_texts
    trained, tested, usable = _usable(pool, plan, train, test, least)
    for number in np.flatnonzero(~usable & (trained + tested > 0)):
        trial.left_out[pool.l1s[number]] = _reason(trained[number], tested[number], least)
    trial.l1s = [pool.l1s[number] for number in np.flatnonzero(usable)]
    if len(trial.l1s) < 2:
        shared = " once shared writers and texts are set aside" * bool(trial.withheld.total())
        raise TooFewTexts(
            f"{plan}: fewer than two L1s have {least} texts on each side{shared}. Lower "
            "--min-texts, or see `nlitool stats` and `nlitool audit`."
        )
    kept = np.flatnonzero(usable) if tested.any() else np.r_[np.flatnonzero(usable), UNLABELLED]
    return train[np.isin(pool.labels[train], kept)], test[np.isin(pool.labels[test], kept)]


def _reason(trained: int, tested: int, least: int) -> str:
    if not trained or not tested:
        return f"none to {'test' if trained else 'train'} on"
    if min(trained, tested) < least:
        return f"{trained:,} to train on and {tested:,} to test on, of {least} needed"
    return "not in every corpus"


def _without_shared(pool: Pool, rows: Rows, other: Rows, side: str) -> tuple[Rows, dict[str, int]]:
    by_writer = np.isin(pool.writers[rows], pool.writers[other])
    by_writer |= np.isin(pool.namesakes[rows], pool.namesakes[other])
    by_text = overlapping(pool.sketches[rows], pool.sketches[other])
    counts = {"writer": int((by_writer & ~by_text).sum()), "overlap": int(by_text.sum())}
    return rows[~(by_writer | by_text)], {f"{side}_{why}": n for why, n in counts.items() if n}


def _keep_apart(
    pool: Pool, trial: Trial, train: Rows, test: Rows, rules: Protocol
) -> tuple[Rows, Rows]:
    """What the sides share is typical of the training corpus, and so would be easy even unseen.
    It leaves the test side, unless that would cost L1s which the training side can spare."""

    def l1_count(train: Rows, test: Rows) -> int:
        return _usable(pool, trial.plan, train, test, rules.min_texts)[2].sum()

    clean_test, withheld = _without_shared(pool, test, train, "test")
    sides = train, clean_test
    if l1_count(*sides) < len(trial.l1s):
        clean_train, from_train = _without_shared(pool, train, test, "train")
        if l1_count(clean_train, test) > l1_count(*sides):
            sides, withheld = (clean_train, test), from_train
    trial.withheld.update(withheld)
    return sides


def _held_out(
    pool: Pool, test: Rows, division: Division, count: int, seed: int
) -> Sequence[NDArray[np.bool_]]:
    if division == "none":
        return [np.ones(len(test), bool)]
    labels = pool.labels[test].tolist()
    if division == "writer":
        folds = writer_folds(labels, pool.writers[test].tolist(), [1] * count, seed)
    else:
        prompts = [pool.documents[row].prompt or "" for row in test]
        folds = writer_folds([0] * len(test), prompts, [1] * min(count, len(set(prompts))), seed)
    if len(set(folds)) < 2:
        corpus = pool.documents[test[0]].corpus
        raise TooFewTexts(f"{corpus} has fewer than two known {division}s, so it makes no folds.")
    return [np.equal(folds, fold) for fold in sorted(set(folds))]
