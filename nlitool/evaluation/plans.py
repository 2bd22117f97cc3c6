"""The scores that `crosseval` and `evaluate` are asked for."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from corpora.errors import NliError, UsageError
from nlitool.evaluation.pool import Part, Pool

log = logging.getLogger("nlitool")

SETTINGS = ("closed", "open-1", "open-2")
Division = Literal["none", "writer", "prompt"]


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


def _strangers(parts: Sequence[Part], test: Part) -> tuple[Part, ...]:
    return tuple(part for part in parts if part.corpus.family != test.corpus.family)


def cross_plans(
    corpora: Sequence[Part],
    train: Sequence[Part],
    test: Sequence[Part],
    diagonal: bool,
    leave_one_out: bool,
) -> list[Plan]:
    """Named training corpora train together; otherwise each corpus trains alone."""
    tests = test or [part for part in corpora if part not in train]
    if both := set(train) & set(test):
        raise UsageError(
            f"{both.pop()} is named for training and for testing. Use --diagonal or "
            "`nlitool evaluate` to score a corpus on itself."
        )
    if leave_one_out:
        plans = [Plan(_strangers(train or corpora, own), own, "leave-one-out") for own in tests]
        plans = [plan for plan in plans if plan.train]
    else:
        sides = [tuple(train)] if train else [(part,) for part in corpora]
        plans = [Plan(side, own, "cross") for side in sides for own in tests if own not in side]
    plans += [Plan((), own, "within", "writer") for own in tests if diagonal]
    if not plans:
        names = ", ".join(map(str, dict.fromkeys([*corpora, *train, *test]))) or "none"
        raise NliError(
            f"This needs two corpora{' of different families' * leave_one_out}, and has: {names}. "
            "Import or fetch another, or score one on itself with `nlitool evaluate`."
        )
    return plans


def with_common_l1s(pool: Pool, plans: Sequence[Plan], least: int) -> list[Plan]:
    sides = {side for plan in plans for side in (plan.trained_on, (plan.test,))}
    enough = np.all([pool.counts(pool.rows(side)) >= least for side in sides], axis=0)
    if enough.sum() < 2:
        raise NliError(
            f"Fewer than two L1s have {least} texts in every corpus. Name fewer corpora, or lower "
            "--min-texts."
        )
    l1s = tuple(pool.l1s[number] for number in np.flatnonzero(enough))
    return [replace(plan, l1s=l1s) for plan in plans]


def task_plan(
    pool: Pool,
    target: Part,
    external: Sequence[Part],
    setting: str,
    division: str | None,
    adapt_on: Part | None,
) -> Plan:
    """The shared task's settings. With no division asked for, given splits come first."""
    if setting == "open-1":
        for part in set(external) - set(_strangers(external, target)):
            log.warning(f"Open-1 does not train on {part}: it is of one family with {target}.")
        external = _strangers(external, target)
    if setting != "closed" and not external:
        raise NliError(
            f"{setting} needs a corpus of another family. Import one, and name it in --train."
        )
    splits = pool.splits(target.corpus)
    tested = target.splits or next(((name,) for name in ("test", "dev") if name in splits), ())
    unseen = tested + (adapt_on.splits if adapt_on and adapt_on.corpus == target.corpus else ())
    trained = tuple(name for name in ("train", "dev") if name in splits and name not in unseen)
    if setting == "open-1":
        return Plan(tuple(external), replace(target, splits=tested), setting, whole_test=True)
    if division or not (tested and trained):
        return Plan(
            tuple(external), target, setting, "prompt" if division == "prompt" else "writer"
        )
    own, test = replace(target, splits=trained), replace(target, splits=tested)
    return Plan((own, *external), test, setting, whole_test=True)
