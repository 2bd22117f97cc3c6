"""Which corpora are trained on and tested on, for each score that is asked for."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from corpora.errors import NliError, UsageError
from nlitool.evaluation.options import CrossOptions, TaskOptions
from nlitool.evaluation.pool import Part, Pool

log = logging.getLogger("nlitool")

Division = Literal["none", "writer", "prompt"]


@dataclass(frozen=True)
class Pair:
    """Training corpora and a test corpus.

    Attributes:
        setting: "cross", "leave-one-out", "within", "closed", "open-1" or "open-2".
        division: How the test corpus is cut into folds, each of which trains on the others too.
        whole_test: The test set is a given one, so what both sets share leaves the training set.
        l1s: Only these may take part.
        train_size: The size that `Partition.sampled` has cut the training sets to.
    """

    train: tuple[Part, ...]
    test: Part
    setting: str
    division: Division = "none"
    whole_test: bool = False
    l1s: tuple[str, ...] = ()
    adapt_on: Part | None = None
    train_size: int | None = None

    @property
    def trained_on(self) -> tuple[Part, ...]:
        return self.train if self.division == "none" else (self.test, *self.train)

    @property
    def parts(self) -> list[Part]:
        return [*self.train, self.test, *filter(None, [self.adapt_on])]

    def __str__(self) -> str:
        return f"{'+'.join(map(str, self.trained_on))} → {self.test}"


def _of_other_families(pool: Pool, parts: Sequence[Part], test: Part) -> tuple[Part, ...]:
    return tuple(part for part in parts if not pool.same_family(part.corpus, test.corpus))


def in_language_of(test: Part, parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.corpus.language == test.corpus.language]


def cross_pairs(
    pool: Pool,
    corpora: Sequence[Part],
    train: Sequence[Part],
    test: Sequence[Part],
    options: CrossOptions,
) -> list[Pair]:
    """Named training corpora train together; otherwise each corpus trains alone."""
    tests = test or [part for part in corpora if part not in train]
    if both := set(train) & set(test):
        raise UsageError(
            f"{both.pop()} is named for training and for testing. Use `diagonal=True` or "
            "`nlitool evaluate` to score a corpus on itself."
        )
    if options.leave_one_out:
        others = (_of_other_families(pool, train or in_language_of(t, corpora), t) for t in tests)
        pairs = [Pair(o, t, "leave-one-out") for o, t in zip(others, tests, strict=True) if o]
    else:
        training_sets = [tuple(train)] if train else [(part,) for part in corpora]
        pairs = [
            Pair(parts, t, "cross") for parts in training_sets for t in tests if t not in parts
        ]
    if options.diagonal:
        pairs += [Pair((), part, "within", "writer") for part in tests]
    if not pairs:
        names = ", ".join(map(str, dict.fromkeys([*corpora, *train, *test]))) or "none"
        needed = "two corpora of different families" if options.leave_one_out else "two corpora"
        raise NliError(
            f"This needs {needed}, and has: {names}. Import or fetch another, or score one on "
            "itself with `nlitool evaluate`."
        )
    return _with_common_l1s(pool, pairs, options.min_texts) if options.common_l1s else pairs


def _with_common_l1s(pool: Pool, pairs: Sequence[Pair], fewest: int) -> list[Pair]:
    sets = {parts for pair in pairs for parts in (pair.trained_on, (pair.test,))}
    has_enough = np.all([pool.counts(pool.rows(parts)) >= fewest for parts in sets], axis=0)
    if has_enough.sum() < 2:
        raise NliError(
            f"Fewer than two L1s have {fewest} texts in every corpus. Name fewer corpora, or lower "
            "`min_texts=`."
        )
    l1s = tuple(pool.l1s[number] for number in np.flatnonzero(has_enough))
    return [replace(pair, l1s=l1s) for pair in pairs]


def task_pair(
    pool: Pool, target: Part, others: Sequence[Part], options: TaskOptions, adapt_on: Part | None
) -> Pair:
    """The shared task's settings. Unless folds are asked for, given splits come first."""
    setting = options.setting
    if setting == "open-1":
        unrelated = _of_other_families(pool, others, target)
        for part in (part for part in others if part not in unrelated):
            log.warning(f"Open-1 does not train on {part}: it is of one family with {target}.")
        others = unrelated
    if setting != "closed" and not others:
        raise NliError(
            f"{setting} needs a corpus of another family. Import one, and name it in `train=`."
        )
    splits = pool.splits(target.corpus)
    tested = target.splits or next(((name,) for name in ("test", "dev") if name in splits), ())
    unseen = tested + (adapt_on.splits if adapt_on and adapt_on.corpus == target.corpus else ())
    trained = tuple(name for name in ("train", "dev") if name in splits and name not in unseen)
    test = replace(target, splits=tested)
    if setting == "open-1":
        return Pair(tuple(others), test, setting, whole_test=True)
    if options.across_prompts:
        return Pair(tuple(others), target, setting, "prompt")
    if options.folds or not (tested and trained):
        return Pair(tuple(others), target, setting, "writer")
    return Pair((replace(target, splits=trained), *others), test, setting, whole_test=True)
