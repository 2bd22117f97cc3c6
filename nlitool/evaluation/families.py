"""Telling from their texts alone whether two corpora come from one source. No label is read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora.document import Document

SHARE_OF_TEXTS = 0.2
"""Corpora are of one family if the smaller has this share of its texts in the other."""
FEWEST_WRITERS, MOST_WRITERS = 150, 300
"""With fewer writers than that, a classifier's failure would be no evidence."""
WORDS_READ, VOCABULARY = 150, 500
HARDLY_APART = 0.8
"""The area under the ROC curve. Real corpora of different sources reach 0.9 and more."""

# Letters only, so that a change of spacing, case or punctuation makes no new source.
WORD = re.compile(r"[^\W\d_]+")


@dataclass
class Sample:
    """A corpus, by a hash of each text. Its documents are read only if the hashes leave a doubt."""

    hashes: NDArray[np.uint64]
    documents: Iterable[Document]

    @cached_property
    def words(self) -> list[set[str]]:
        """The opening words of one text by each of some writers."""
        by_writer: dict[str, Document] = {}
        for document in self.documents:
            by_writer.setdefault(document.author or document.text_hash, document)
            if len(by_writer) == MOST_WRITERS:
                break
        openings = (document.text[: 10 * WORDS_READ].lower() for document in by_writer.values())
        return [set(WORD.findall(opening)[:WORDS_READ]) for opening in openings]


def common_source(first: Sample, second: Sample) -> str | None:
    """Why two corpora seem to come from one source, if they do."""
    smaller, larger = sorted((first.hashes, second.hashes), key=len)
    in_larger = set(larger.tolist())
    if sum(text in in_larger for text in smaller.tolist()) >= max(SHARE_OF_TEXTS * len(smaller), 1):
        return "they share many texts"
    samples = first.words, second.words
    are_large = all(len(sample) >= FEWEST_WRITERS and any(sample) for sample in samples)
    if are_large and separability(*samples) < HARDLY_APART:
        return "a classifier can hardly tell them apart"
    return None


def separability(first: Sequence[set[str]], second: Sequence[set[str]]) -> float:
    """How well ridge regression on common words tells two samples apart, leaving one text out."""
    from scipy.linalg import inv  # slow to load, but several times as fast as NumPy's

    size = min(len(first), len(second))
    texts = [*first[:size], *second[:size]]
    counts = Counter(chain.from_iterable(texts))
    common = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:VOCABULARY]
    columns = {word: column for column, word in enumerate(common)}
    rows = np.zeros((len(texts), len(columns)), np.float32)
    for row, words in zip(rows, texts, strict=True):
        row[[columns[word] for word in columns.keys() & words]] = 1
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
    targets = np.repeat([1.0, -1.0], size)
    inverse = inv(rows @ rows.T + np.eye(len(rows), dtype=np.float32))
    held_out = targets - inverse @ targets / inverse.diagonal()
    return float((held_out[:size, None] > held_out[None, size:]).mean())
