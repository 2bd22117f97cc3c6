"""Writers held out of a training set, on whom a system can be checked with no test label."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from corpora.document import Document
from corpora.sampling import numbered, writer_folds
from nlitool.systems.system import Labels, Rows, Scores


@dataclass(frozen=True)
class HeldOut:
    """The scores of texts that a system was not trained on, with their labels and lengths."""

    scores: Scores
    labels: Labels
    tokens: Rows

    @classmethod
    def of(cls, documents: Sequence[Document], l1s: Sequence[str], scores: Scores) -> "HeldOut":
        return cls(scores, labels_of(documents, l1s), tokens_of(documents))


def labels_of(documents: Sequence[Document], l1s: Sequence[str]) -> Labels:
    columns: dict[str | None, int] = {l1: column for column, l1 in enumerate(l1s)}
    return np.array([columns[document.l1] for document in documents], np.int64)


def tokens_of(documents: Sequence[Document]) -> Rows:
    return np.array([document.tokens for document in documents], np.int64)


def split_writers(
    documents: Sequence[Document], parts: int, seed: int
) -> tuple[list[Document], list[Document]]:
    """The texts to train on, and one of `parts` equal parts to hold out. Neither is empty."""
    writers = numbered(document.author for document in documents)
    if len(set(writers)) == 1:
        writers = list(range(len(writers)))
    l1s = [document.l1 for document in documents]
    folds = np.array(writer_folds(l1s, writers, [1] * parts, seed))
    is_held_out = folds == folds.max()  # the first part gets each L1's most prolific writer
    return list(compress(documents, ~is_held_out)), list(compress(documents, is_held_out))
