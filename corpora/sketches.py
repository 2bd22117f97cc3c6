"""Small fingerprints of texts that ignore case, spacing and punctuation.

A text is reduced to its letters and digits. Its sketch is a hash of them all, and the hashes of a
sample of its shingles (runs of 24 letters, about five words). Whether a shingle is in the sample
depends on its own letters alone, so two texts sample a passage that they share alike. A text's last
shingle is always in the sample.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from corpora.batches import batches

Rows = NDArray[np.int64]

SHINGLE_LETTERS = 24
ONE_IN = 8
BATCH_LETTERS = 1 << 18
MIXER = np.uint64(0x9E3779B97F4A7C15)

LOWER_CASE = bytes(range(256)).lower()
ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
OTHER_MARKS = re.compile(r"[^\x00-\x7f\w]")


def spans(starts: Rows, lengths: Rows) -> Rows:
    """The ranges of the given starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.arange(lengths.sum()) + np.repeat(starts - ends + lengths, lengths)


def paired(high: NDArray[Any], low: NDArray[Any]) -> NDArray[np.uint64]:
    """Two 32-bit numbers in one, which sorts by the first and then the second."""
    return high.astype(np.uint64) << np.uint64(32) | low.astype(np.uint64)


def halves(pairs: NDArray[np.uint64]) -> tuple[Rows, Rows]:
    return (pairs >> np.uint64(32)).view(np.int64), pairs.astype(np.uint32).astype(np.int64)


@dataclass(frozen=True)
class Sketches:
    """One row for each text."""

    wholes: NDArray[np.uint64]
    sizes: Rows
    shingles: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.wholes)

    @property
    def starts(self) -> Rows:
        return np.cumsum(self.sizes) - self.sizes

    def __getitem__(self, rows: Rows) -> "Sketches":
        starts, sizes = self.starts[rows].tolist(), self.sizes[rows]
        parts = (self.shingles[a : a + n] for a, n in zip(starts, sizes.tolist(), strict=True))
        return Sketches(self.wholes[rows], sizes, np.concatenate([self.shingles[:0], *parts]))


def sketch(texts: Iterable[str]) -> Sketches:
    parts = [_sketch_batch(batch) for batch in batches(map(_letters, texts), BATCH_LETTERS)]
    columns = zip(*(parts or [_sketch_batch([])]), strict=True)
    return Sketches(*map(np.concatenate, columns))


def _letters(text: str) -> bytes:
    if not text.isascii():
        text = OTHER_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return text.encode().translate(LOWER_CASE, ASCII_MARKS)


def _sketch_batch(texts: list[bytes]) -> tuple[NDArray[Any], ...]:
    """The fields of `Sketches`."""
    lengths = np.fromiter(map(len, texts), np.int64)
    ends = np.cumsum(lengths)
    letters = b"".join([*texts, bytes(SHINGLE_LETTERS)])
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    starts = np.flatnonzero(eights[:-17] * MIXER < np.uint64(2**64 // ONE_IN))
    rows = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(starts, ends), prepend=0))
    inside = starts + SHINGLE_LETTERS <= ends[rows]
    long_enough = np.flatnonzero(lengths >= SHINGLE_LETTERS)
    starts = np.append(starts[inside], ends[long_enough] - SHINGLE_LETTERS)
    rows = np.append(rows[inside], long_enough)
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(0, SHINGLE_LETTERS, 8):
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ eights[starts + offset]) * MIXER
    entries = np.sort(paired(rows, hashes >> np.uint64(32)))
    rows, shingles = halves(np.delete(entries, np.flatnonzero(entries[1:] == entries[:-1])))
    return (
        np.fromiter(map(xxh3_64_intdigest, texts), np.uint64),
        np.bincount(rows, minlength=len(texts)),
        shingles.astype(np.uint32),
    )
