"""Equal, nearly equal and contained texts, found in near-linear time.

Two texts overlap when their letters are the same, or when at least 35% of the smaller one's
shingles are in the other. Short texts share stock phrases by chance, so one of under about twenty
words must be the other's ending, as when a title was put in front, and one of under ten be equal.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora.sketches import Rows, Sketches, halves, paired, sketch, spans

__all__ = ["Kind", "Link", "Sketches", "links", "overlapping", "sketch"]

SHARE = 0.35
FEWEST_SHARED = 8  # a text with fewer shingles must share them all
FEWEST_SHINGLES = 3
CONTAINED_BELOW = 0.75  # of the larger text's size
# A text is compared with few others, however many hold its shingles: this keeps the work linear.
HOLDERS_TRIED = 8
PARTNERS_KEPT = 8
BATCH_SHINGLES = 1 << 17


class Kind(StrEnum):
    EXACT = "exact"
    NEAR = "near"
    CONTAINED = "contained"


class Link(NamedTuple):
    """Two rows that overlap. The first is the smaller text."""

    first: int
    second: int
    kind: Kind


def overlapping(train: Sketches, test: Sketches) -> NDArray[np.bool_]:
    """Whether each training text equals, nearly equals, contains or is in some test text."""
    wholes = set(test.wholes.tolist())  # many times faster than np.isin
    found = np.array([whole in wholes for whole in train.wholes.tolist()], bool)
    for rows, _ in _Index(test).matches(train, np.flatnonzero(~found)):
        found[rows] = True
    return found


def links(texts: Sketches) -> list[Link]:
    """Enough of the overlapping pairs to connect each group of texts that overlap."""
    _, firsts, groups = np.unique(texts.wholes, return_index=True, return_inverse=True)
    found = [Link(a, b, Kind.EXACT) for b, a in enumerate(firsts[groups].tolist()) if a != b]
    sizes = texts.sizes.tolist()
    pairs = {
        (a, b) if (sizes[a], a) < (sizes[b], b) else (b, a)
        for rows, partners in _Index(texts).matches(texts, np.sort(firsts))
        for a, b in zip(rows.tolist(), partners.tolist(), strict=True)
    }
    return found + [
        Link(a, b, Kind.CONTAINED if sizes[a] < CONTAINED_BELOW * sizes[b] else Kind.NEAR)
        for a, b in sorted(pairs)
    ]


def _batches(texts: Sketches, rows: Rows) -> Iterator[NDArray[np.uint64]]:
    """The shingles of `rows`, each paired with the position of its text in `rows`."""
    starts, sizes = texts.starts[rows], texts.sizes[rows]
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // BATCH_SHINGLES)) + 1
    for places in np.split(np.arange(len(rows)), cuts):
        shingles = texts.shingles[spans(starts[places], sizes[places])]
        yield paired(shingles, np.repeat(places, sizes[places]))


class _Index:
    """The holders of each shingle, smallest text first. Equal texts count once."""

    def __init__(self, texts: Sketches) -> None:
        rows = np.sort(np.unique(texts.wholes, return_index=True)[1])
        rows = rows[texts.sizes[rows] >= FEWEST_SHINGLES]
        self.rows = rows[np.argsort(texts.sizes[rows], kind="stable")]
        self.sizes, self.wholes = texts.sizes[self.rows], texts.wholes[self.rows]
        # The last entry is a stop that no search runs past.
        self.entries = np.full(self.sizes.sum() + 1, 2**64 - 1, np.uint64)
        filled = 0
        for entries in _batches(texts, self.rows):
            self.entries[filled : filled + len(entries)] = entries
            filled += len(entries)
        self.entries.sort()

    def matches(self, texts: Sketches, rows: Rows) -> Iterator[tuple[Rows, Rows]]:
        """Some of `rows`, each with an indexed text that overlaps it but is not equal."""
        rows = rows[texts.sizes[rows] >= FEWEST_SHINGLES]
        starts, sizes, wholes = texts.starts[rows], texts.sizes[rows], texts.wholes[rows]
        for entries in _batches(texts, rows):
            queried, indexed, votes, untried = self._votes(np.sort(entries))
            smaller = np.minimum(sizes[queried], self.sizes[indexed])
            needed = np.maximum(SHARE * smaller, np.minimum(smaller, FEWEST_SHARED))
            unequal = wholes[queried] != self.wholes[indexed]
            candidates = np.flatnonzero(unequal & (votes + untried >= needed))
            candidates = candidates[
                np.lexsort((-votes[candidates] / needed[candidates], queried[candidates]))
            ]
            rank = np.arange(len(candidates)) - np.searchsorted(
                queried[candidates], queried[candidates]
            )
            best = candidates[rank < PARTNERS_KEPT]
            queried, indexed = queried[best], indexed[best]
            shingles = texts.shingles[spans(starts[queried], sizes[queried])]
            pair = np.repeat(np.arange(len(queried)), sizes[queried])
            sought = paired(shingles, indexed[pair])
            held = self.entries[np.searchsorted(self.entries, sought)] == sought
            enough = np.bincount(pair[held], minlength=len(queried)) >= needed[best]
            yield rows[queried[enough]], self.rows[indexed[enough]]

    def _votes(self, entries: NDArray[np.uint64]) -> tuple[Rows, Rows, Rows, Rows]:
        """Pairs of texts, the shingles seen in both, and how many more there could be."""
        lowest = entries & np.uint64(0xFFFFFFFF00000000)
        firsts = np.searchsorted(self.entries, lowest)
        counts = np.searchsorted(self.entries, lowest | np.uint64(0xFFFFFFFF)) - firsts
        owners, tried = halves(entries)[1], np.minimum(counts, HOLDERS_TRIED)
        holders = halves(self.entries[spans(firsts, tried)])[1]
        pairs, votes = np.unique(paired(np.repeat(owners, tried), holders), return_counts=True)
        queried, indexed = halves(pairs)
        untried = np.bincount(owners[counts > tried], minlength=owners.max(initial=0) + 1)
        return queried, indexed, votes, untried[queried]
