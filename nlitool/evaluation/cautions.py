"""What a reader of a score must know about its data."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from corpora.document import Basis
from nlitool.evaluation.pool import UNLABELLED, Pool
from nlitool.evaluation.protocol import Protocol
from nlitool.evaluation.trial import Trial
from nlitool.learn.adapting import FEWEST_FOR_EACH_L1, is_too_small


class Cautions:
    def __init__(self, pool: Pool, trial: Trial, protocol: Protocol) -> None:
        self.pool, self.trial, self.protocol = pool, trial, protocol
        folds = [fold for fold in trial.folds if not fold.repeat]
        self.tested = np.concatenate([fold.test for fold in folds])
        trained = np.unique(np.concatenate([fold.train for fold in folds]))
        self.trained = [pool.documents[row] for row in trained]
        self.documents = self.trained + [pool.documents[row] for row in self.tested]

    def bases(self) -> dict[str, str]:
        found = defaultdict(set)
        for document in self.documents:
            found[document.corpus].add(document.l1_basis)
        return {
            name: "+".join(sorted(own)) for name, own in found.items() if own != {Basis.DECLARED}
        }

    def why_not_adapted(self) -> str | None:
        name, prior = self.trial.plan.test, self.protocol.prior
        counts = self.pool.counts(self.tested)[np.isin(self.pool.l1s, self.trial.l1s)]
        if not (prior.given or self.protocol.adapt_on or counts.min() == counts.max() > 0):
            state = (
                "has no labels" if UNLABELLED in self.pool.labels[self.tested] else "is unbalanced"
            )
            return f"The test side from {name} {state}, so it is adapted only with --prior."
        smallest = min(len(fold.test) for fold in self.trial.folds)
        if not self.protocol.adapt_on and is_too_small(smallest, prior.shares(self.trial.l1s)):
            return f"{name} is not adapted: that takes {FEWEST_FOR_EACH_L1} test texts for each L1."
        return None

    def warnings(self) -> Iterator[str]:
        for corpus in sorted({d.corpus for d in self.documents if not d.author}):
            yield f"Writers are unknown in {corpus}, so one may be on both sides."
        if not self.protocol.guard:
            yield "Writers and texts that the sides share were not set aside."
        if self.protocol.balance and self.protocol.prior.named:
            yield "The test side was balanced despite --prior. --no-balance keeps its shares."
        sources = defaultdict(set)
        for document in self.trained:
            sources[document.l1].add(document.corpus)
        lonely = [f"{l1} ({min(own)})" for l1, own in sorted(sources.items()) if len(own) == 1]
        if lonely and len(set().union(*sources.values())) > 1:
            yield (
                f"{self.trial.plan}: the model may learn the corpus in place of the L1, since one "
                f"corpus alone gives all training texts of {', '.join(lonely)}."
            )
