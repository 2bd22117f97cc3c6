"""Texts as rows of a feature matrix, and a training set of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora.document import Document
from corpora.sketches import spans
from nlitool.features.extraction import Extraction
from nlitool.features.keys import Offsets, offsets_of
from nlitool.features.matrix import Entries, Matrix
from nlitool.parallel import Workers
from nlitool.systems.system import Labels, Rows


@dataclass(frozen=True)
class Examples:
    """What a classifier reads. An example is one text, or several that were joined for training.

    Example `i` consists of the matrix rows `rows[offsets[i]:offsets[i + 1]]`.
    """

    matrix: Matrix
    rows: Rows
    offsets: Offsets
    documents: NDArray[Any]
    """The first document of each example."""

    @classmethod
    def of(cls, matrix: Matrix, documents: Sequence[Document], rows: Rows) -> "Examples":
        return cls(matrix, rows, np.arange(len(rows) + 1), np.fromiter(documents, object))

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, chosen: NDArray[Any]) -> "Examples":
        sizes = np.diff(self.offsets)[chosen]
        rows = self.rows[spans(self.offsets[:-1][chosen], sizes)]
        return Examples(self.matrix, rows, offsets_of(sizes), self.documents[chosen])

    def entries(self, extractions: Sequence[Extraction]) -> Entries:
        """As the matrix gives them, with the offsets of examples in place of those of texts."""
        entries = self.matrix.entries(self.rows, extractions)
        return entries._replace(offsets=entries.offsets.take(self.offsets, axis=1))

    def joined(self, groups: Sequence[Sequence[int]]) -> "Examples":
        """One example for each group of these single texts."""
        rows = self.rows[np.fromiter(chain.from_iterable(groups), np.int64)]
        offsets = offsets_of([len(group) for group in groups])
        return Examples(self.matrix, rows, offsets, self.documents[[group[0] for group in groups]])


@dataclass(frozen=True)
class TrainingSet:
    examples: Examples
    labels: Labels
    l1_count: int
    seed: int = 0
    test_examples: Examples | None = None
    """The unlabelled texts that are to be classified, for training-data selection."""
    background: Examples | None = None
    workers: Workers = field(default_factory=Workers)

    def __getitem__(self, chosen: NDArray[Any]) -> "TrainingSet":
        return replace(self, examples=self.examples[chosen], labels=self.labels[chosen])
