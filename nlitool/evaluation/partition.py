"""Dividing the texts of one pair into training and test sets, with the guards against leaks."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError
from corpora.sampling import balance, numbered, stratified_order, writer_folds
from nlitool.evaluation.families import SHARE_OF_TEXTS
from nlitool.evaluation.options import Protocol
from nlitool.evaluation.pairs import Pair
from nlitool.evaluation.pool import NO_ROWS, UNLABELLED, Part, Pool
from nlitool.systems.adaptation import Prior
from nlitool.systems.system import Labels, Rows

Mask = NDArray[np.bool_]
DEFAULT_FOLDS = 10


class NotScorable(NliError):
    """A pair's corpora do not have enough in common to be scored."""


@dataclass(frozen=True)
class Fold:
    """One training set and one test set, as rows of the pool.

    Attributes:
        units: For each test text, the prediction that it counts towards. Only with `per_writer`
            do several texts share one.
        development: The texts that adaptation looks at, where those are not the test texts.
    """

    train: Rows
    test: Rows
    units: Rows
    development: Rows | None
    background: Rows
    repeat: int

    @cached_property
    def predicted(self) -> Rows:
        """For each prediction, the first text that it is made for."""
        return self.test[np.unique(self.units, return_index=True)[1]]

    @property
    def adapted_on(self) -> Rows:
        return self.predicted if self.development is None else self.development


class Partition:
    """The folds of one pair.

    Attributes:
        left_out: Why each L1 that is not in `l1s` takes no part.
        withheld: How many texts left a set, by set and cause: "test_writer", "test_overlap",
            "train_writer" and "train_overlap".
    """

    def __init__(self, pool: Pool, pair: Pair, protocol: Protocol) -> None:
        self.pool, self.pair, self.protocol = pool, pair, protocol
        self.prior = Prior.parse(protocol.prior)
        self.l1s: list[str] = []
        self.left_out: dict[str, str] = {}
        self.withheld: Counter[str] = Counter()
        self._check_languages()
        train, test = self._with_enough(pool.rows(pair.train), pool.rows([pair.test]))
        self._smaller_set = min(len(train), len(test))
        self._guards_folds = protocol.guard and (pair.whole_test or pair.division != "none")
        if protocol.guard and not self._guards_folds:
            train, test = self._with_enough(*self._kept_apart(train, test))
        self.background: dict[Part, Rows] = pool.background_rows(train, test, pair.test.corpus)
        self.folds = [
            fold for repeat in range(protocol.repeats) for fold in self._folds(train, test, repeat)
        ]

    def sampled(self, size: int) -> "Partition":
        """A point of a learning curve: the same folds, each with at most so many training texts."""
        point = copy(self)
        point.pair, point.folds = replace(self.pair, train_size=size), []
        for fold in self.folds:
            labels, seed = self.pool.labels[fold.train].tolist(), self.protocol.seed + fold.repeat
            train = fold.train[sorted(stratified_order(labels, seed)[:size])]
            if np.count_nonzero(self.pool.counts(train)) < 2:
                raise NotScorable(f"{self.pair}: {size:,} texts hold one L1. Raise `train_sizes=`.")
            point.folds.append(replace(fold, train=train))
        return point

    @cached_property
    def same_family(self) -> bool:
        test, trained_on = self.pair.test.corpus, self.pair.trained_on
        overlaps = self.withheld["test_overlap"] + self.withheld["train_overlap"]
        return overlaps >= max(SHARE_OF_TEXTS * self._smaller_set, 1) or any(
            self.pool.same_family(part.corpus, test) for part in trained_on
        )

    @cached_property
    def min_test_texts(self) -> int:
        """A given split is scored whole, and its labels do not narrow a closed model's choice."""
        if self.pair.whole_test and self.pair.test.splits and not self.protocol.balance:
            return int(self.pair.setting != "closed")
        return self.protocol.min_texts

    def labels(self, rows: Rows) -> Labels:
        """The rows' L1s as places in `l1s`, or -1."""
        places = [self.l1s.index(l1) if l1 in self.l1s else -1 for l1 in self.pool.l1s]
        return np.array([*places, -1])[self.pool.labels[rows]]

    def counts(self, rows: Rows) -> Rows:
        return self.pool.counts(rows)[np.isin(self.pool.l1s, self.l1s)]

    def _check_languages(self) -> None:
        language = self.pair.test.corpus.language
        for part in (*self.pair.parts, *self.pool.background):
            if part.corpus.language != language:
                raise NotScorable(
                    f"{self.pair}: {part} is in {part.corpus.language} and {self.pair.test} is in "
                    f"{language}. Name corpora of one target language."
                )

    def _with_known_l1(self, rows: Rows) -> Rows:
        """The rows that have one of `l1s`; or all, where none has a label."""
        return rows[self.labels(rows) >= 0] if self.pool.counts(rows).any() else rows

    @cached_property
    def _is_testable(self) -> Mask:
        """For each row of the pool, whether it passes the filters on the test set."""
        rules, documents = self.protocol, self.pool.documents
        passes = np.ones(len(documents), bool)
        if rules.test_min_tokens:
            passes &= [document.tokens >= rules.test_min_tokens for document in documents]
        if rules.test_max_tokens:
            passes &= [document.tokens <= rules.test_max_tokens for document in documents]
        for column in ("prompt", "proficiency"):
            if wanted := {value.lower() for value in getattr(rules, f"test_{column}")}:
                passes &= [(getattr(d, column) or "").lower() in wanted for d in documents]
        return passes

    def _usable_l1s(self, train: Rows, test: Rows) -> tuple[Rows, Rows, Mask]:
        """The counts of training and test texts of each L1 of the pool, and which have enough."""
        pool, pair = self.pool, self.pair
        trained = pool.counts(train if pair.division == "none" else np.r_[train, test])
        tested = pool.counts(test[self._is_testable[test]])
        usable = (trained >= self.protocol.min_texts) & np.isin(pool.l1s, pair.l1s or pool.l1s)
        is_blind = len(test) and not pool.counts(test).any()
        return trained, tested, usable if is_blind else usable & (tested >= self.min_test_texts)

    def _with_enough(self, train: Rows, test: Rows) -> tuple[Rows, Rows]:
        """Keep the L1s that both sets have enough of."""
        names = self.pool.l1s
        trained, tested, usable = self._usable_l1s(train, test)
        for number in np.flatnonzero(~usable & (trained + tested > 0)):
            self.left_out[names[number]] = self._why_left_out(trained[number], tested[number])
        self.l1s = [names[number] for number in np.flatnonzero(usable)]
        test = self._with_known_l1(test)
        if len(self.l1s) < 2 or not self._is_testable[test].any():
            raise NotScorable(f"{self.pair}: {self._why_not_scorable(trained, tested)}")
        return train[self.labels(train) >= 0], test

    def _why_left_out(self, trained: int, tested: int) -> str:
        fewest = self.protocol.min_texts
        if not trained or (not tested and self.min_test_texts):
            return f"none to {'test' if trained else 'train'} on"
        if trained >= fewest and tested >= self.min_test_texts:
            return "not in every corpus"
        if self.pair.division != "none" and not self.pair.train:
            return f"{tested:,} of the {fewest} texts needed"
        return f"{trained:,} to train on and {tested:,} to test on, of {fewest} needed"

    def _why_not_scorable(self, trained: Rows, tested: Rows) -> str:
        pool, pair, fewest = self.pool, self.pair, self.protocol.min_texts
        if self.withheld:
            return (
                "too little is left once the writers and texts that the corpora share are set "
                "aside. `nlitool audit` shows what they share."
            )
        filters = [name for name in pool.selection.settings() if name in pool.selection.FILTERS]
        test_filters = [name for name in self.protocol.unusual_rules() if name.startswith("test_")]
        for role, parts, names, counts in (
            ("training", pair.trained_on, filters, trained),
            ("test", [pair.test], filters + test_filters, tested),
        ):
            corpora, options = "+".join(map(str, parts)), ", ".join(f"`{n}=`" for n in names)
            if names and not counts.any():
                return f"no labelled {role} text of {corpora} passes {options}. Loosen the filter."
            if not counts.any() and role == "training":
                return f"{corpora} has no labelled text to train on. `nlitool stats` shows its L1s."
        loosen = "".join(f"loosen `{name}=`, " for name in filters + test_filters)
        if np.count_nonzero(trained * tested) < 2:
            return (
                "the training and test sets have fewer than two L1s in common. Name other corpora, "
                f"{loosen}or see `nlitool stats`."
            )
        return (
            f"fewer than two L1s have {fewest} texts both to train and to test on. Lower "
            f"`min_texts=`, {loosen}or see `nlitool stats`."
        )

    def _withhold(self, role: str, counts: dict[str, int]) -> None:
        self.withheld.update({f"{role}_{cause}": count for cause, count in counts.items()})

    def _kept_apart(self, train: Rows, test: Rows) -> tuple[Rows, Rows]:
        """What the sets share is typical of the training corpus, and so would be easy even unseen.
        It leaves the test set, unless that would cost L1s which the training set can spare."""

        def l1_count(train: Rows, test: Rows) -> int:
            return int(self._usable_l1s(train, test)[2].sum())

        clean_test, from_test = self.pool.without_shared(test, train)
        if l1_count(train, clean_test) < len(self.l1s):
            clean_train, from_train = self.pool.without_shared(train, test)
            if l1_count(clean_train, test) > l1_count(train, clean_test):
                self._withhold("train", from_train)
                return clean_train, test
        self._withhold("test", from_test)
        return train, clean_test

    def _folds(self, others: Rows, test: Rows, repeat: int) -> Iterator[Fold]:
        pool, seed = self.pool, self.protocol.seed + repeat
        held_out = self._held_out(test, seed)
        test_sets = [test[held & self._is_testable[test]] for held in held_out]
        for held, tested in zip(held_out, self._drawn(test_sets, seed), strict=True):
            if not len(tested):
                continue
            train = np.r_[test[~held], others]
            train = train[pool.labels[train] != UNLABELLED]
            if self._guards_folds:
                train, withheld = pool.without_shared(train, tested)
                self._withhold("train", {} if repeat else withheld)
            if np.count_nonzero(pool.counts(train)) < 2:
                raise NotScorable(
                    f"{self.pair}: fewer than two L1s are left to train on without the test set's "
                    "writers and texts. `nlitool audit` shows what they share."
                )
            background = np.concatenate([NO_ROWS, *self.background.values()])
            development = self._development(train, seed)
            yield Fold(train, tested, self._units(tested), development, background, repeat)

    def _held_out(self, test: Rows, seed: int) -> list[Mask]:
        division, count = self.pair.division, self.protocol.folds or DEFAULT_FOLDS
        if division == "none":
            return [np.ones(len(test), bool)]
        if division == "writer":
            labels, writers = self.pool.labels[test].tolist(), self.pool.writers[test].tolist()
            folds = writer_folds(labels, writers, [1] * min(count, len(test)), seed)
        else:
            prompts = [document.prompt or "" for document in self.pool.documents_at(test)]
            folds = writer_folds(
                [0] * len(test), prompts, [1] * min(count, len(set(prompts))), seed
            )
        if len(set(folds)) < 2:
            raise NotScorable(
                f"{self.pair.test} has fewer than two known {division}s, so it makes no folds."
            )
        return [np.equal(folds, fold) for fold in sorted(set(folds))]

    def _units(self, rows: Rows) -> Rows:
        if not self.protocol.per_writer:
            return np.arange(len(rows))
        if not any(document.author for document in self.pool.documents_at(rows)):
            raise NotScorable(
                f"{self.pair}: the writers of {self.pair.test} are unknown. Import it with its "
                "column of writers, or leave out `per_writer=True`."
            )
        return np.array(numbered(self.pool.writers[rows].tolist()), np.int64)

    def _drawn(self, sets: list[Rows], seed: int) -> list[Rows]:
        """With `balance`, as many of each L1: in each set where all have every L1, else in all."""
        if not self.protocol.balance:
            return sets
        if all(self.counts(rows).all() for rows in sets):
            return [self._balanced(rows, seed) for rows in sets]
        kept = self._balanced(np.concatenate(sets), seed)
        return [rows[np.isin(rows, kept)] for rows in sets]

    def _balanced(self, rows: Rows, seed: int) -> Rows:
        units = self._units(rows)
        labels = self.pool.labels[rows[np.unique(units, return_index=True)[1]]]
        return rows[np.isin(units, balance(labels.tolist(), seed))]

    def _development(self, train: Rows, seed: int) -> Rows | None:
        """A model's scores for its own training texts say nothing of its bias on others."""
        if not (part := self.pair.adapt_on):
            return None
        rows = self._with_known_l1(self.pool.rows([part]))
        if not len(rows := self.pool.without_shared(rows, train)[0]):
            raise NotScorable(
                f"{self.pair}: {part} has no text of these L1s by a writer who is not trained on. "
                "Give `adapt_on=` other texts."
            )
        if not self.protocol.balance:
            return rows
        return rows[balance(self.pool.labels[rows].tolist(), seed)]
