"""What a reader of a score must know about its data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from corpora.document import Basis, Document, share_a_family
from nlitool.evaluation.partition import Partition
from nlitool.evaluation.pool import UNLABELLED, union
from nlitool.systems.adaptation import FEWEST_FOR_EACH_L1, is_too_small
from nlitool.systems.system import BaseSystem, Rows

FEWEST_WRITERS = 20
UNEVENNESS = 0.2
"""Folds of whole writers are even only so far, as a share of an L1's mean count."""


def corpus_confound(system: BaseSystem, training_set: Iterable[Document]) -> str | None:
    """A warning for a system that could tell an L1 by the one corpus that supplies it."""
    corpora, l1s = defaultdict(set), defaultdict(set)
    for document in training_set:
        corpora[str(document.l1)].add(document.corpus)
        l1s[document.corpus].add(document.l1)
    lonely = {l1: min(names) for l1, names in sorted(corpora.items()) if len(names) == 1}
    if system.traits.ignores_corpus:
        # No system can tell an L1 from a corpus that has no other.
        lonely = {l1: corpus for l1, corpus in lonely.items() if len(l1s[corpus]) == 1}
    if not lonely or len(l1s) == 1:
        return None
    named = ", ".join(f"{l1} ({corpus})" for l1, corpus in lonely.items())
    return (
        "The model may learn the corpus in place of the L1, since one corpus alone gives all "
        f"training texts of {named}."
    )


def _why_shares_are_unknown(counts: Rows) -> str | None:
    """`counts` has a row for each fold, and a column for each L1."""
    if not counts.any():
        return "has no labels"
    if np.ptp(counts.sum(axis=0)):
        return "is unbalanced"
    if any(np.ptp(fold) > 1 + UNEVENNESS * fold.mean() for fold in counts):
        return "has unbalanced folds"
    return None


class Cautions:
    def __init__(self, partition: Partition) -> None:
        self.partition, self.pool, self.pair = partition, partition.pool, partition.pair
        self.protocol, self.prior = partition.protocol, partition.prior
        first_repeat = [fold for fold in partition.folds if not fold.repeat]
        self.tested = np.concatenate([fold.test for fold in first_repeat])
        self.training_set = self.pool.documents_at(union(fold.train for fold in first_repeat))
        self.documents = self.training_set + self.pool.documents_at(self.tested)

    @cached_property
    def bases(self) -> dict[str, str]:
        found = defaultdict(set)
        for document in self.documents:
            found[document.corpus].add(document.l1_basis)
        inferred = {name: bases for name, bases in found.items() if bases != {Basis.DECLARED}}
        return {name: "+".join(sorted(bases)) for name, bases in inferred.items()}

    @cached_property
    def why_not_adapted(self) -> str | None:
        partition = self.partition
        name = self.pair.adapt_on or f"The test set from {self.pair.test}"
        counts = np.array([partition.counts(fold.adapted_on) for fold in partition.folds])
        if not self.prior.given and (flaw := _why_shares_are_unknown(counts)):
            return f"{name} {flaw}, so scores are adapted only with `prior=`."
        smallest = min(len(fold.adapted_on) for fold in partition.folds)
        if is_too_small(smallest, self.prior.shares(partition.l1s)):
            flaw = "has folds too small" if self.pair.division != "none" else "is too small"
            return f"{name} {flaw} to adapt to: that takes {FEWEST_FOR_EACH_L1} texts per L1."
        return None

    def warnings(self, system: BaseSystem) -> list[str]:
        confound = corpus_confound(system, self.training_set) if self.pair.trained_on[1:] else None
        return self._of_the_data + ([f"{self.pair}: {confound}"] if confound else [])

    @cached_property
    def _of_the_data(self) -> list[str]:
        return [*self._of_leaks(), *self._of_testing(), *self._of_adaptation()]

    def _of_leaks(self) -> Iterator[str]:
        for corpus in sorted({d.corpus for d in self.documents if not d.author}):
            yield f"Writers are unknown in {corpus}, so one may be both trained and tested on."
        if not self.protocol.guard:
            yield "Writers and texts that the training and test sets share were not set aside."
        family = self.pair.test.corpus.family
        is_declared = any(share_a_family(p.corpus.family, family) for p in self.pair.trained_on)
        if self.partition.same_family and not is_declared:
            names = sorted(part.corpus.name for part in (*self.pair.train, self.pair.test))
            yield (
                f"{' and '.join(names)} count as one family, since they share many texts or a "
                "classifier can hardly tell them apart."
            )

    def _of_testing(self) -> Iterator[str]:
        partition, pair = self.partition, self.pair
        if self.protocol.per_writer:
            yield "All texts of a test writer get one prediction, so Texts counts writers here."
        given = self.pool.labels[self.pool.rows([pair.test])]
        if 0 < (unlabelled := (given == UNLABELLED).sum()) < len(given):
            yield f"{unlabelled:,} texts of {pair.test} have no label, and got no prediction."
        if pair.whole_test and len(self.tested) < len(given):
            yield f"Only {len(self.tested):,} of {pair.test}'s {len(given):,} texts are scored."
        fewest = np.min([partition.counts(fold.train) for fold in partition.folds], axis=0)
        if untaught := [l1 for l1, count in zip(partition.l1s, fewest, strict=True) if not count]:
            yield (
                f"{pair}: a model had no text of {', '.join(untaught)} to learn from, since all "
                "were held out or set aside."
            )
        if (writers := len(set(self.pool.writers[self.tested].tolist()))) < FEWEST_WRITERS:
            yield f"{pair}: an interval from {writers} test writers is not to be trusted."

    def _of_adaptation(self) -> Iterator[str]:
        l1s, pair = self.partition.l1s, self.pair
        if self.protocol.balance and self.prior.named:
            yield "The test set was balanced despite `prior=`. `balance=False` keeps its shares."
        if ruled_out := np.array(l1s)[self.prior.shares(l1s) == 0].tolist():
            yield f"`prior=` leaves no share to {', '.join(ruled_out)}, so adaptation rules it out."
        if pair.adapt_on and not self.pool.same_family(pair.adapt_on.corpus, pair.test.corpus):
            yield f"{pair}: {pair.adapt_on} is of another source, so it is a poor guide."
        for part in self.pool.background:
            if part not in self.partition.background:
                yield f"{pair}: {part} is too like these corpora to be their background."
        if self.why_not_adapted:
            yield self.why_not_adapted
