"""What one extraction found in all texts, packed small: it is most of a large run's memory.

A block is filled a batch of texts at a time. It appends to byte arrays, which grow in place where
a list of arrays would need a copy to be joined.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpora.sketches import Rows
from nlitool.features.findings import Occurrences
from nlitool.features.keys import Keys, Offsets
from nlitool.features.vocabulary import Columns, Vocabulary

Floats = NDArray[np.float32]
Shorts = NDArray[np.uint16]

FIRST_RARE = 1 << 15


@njit(cache=True, nogil=True)
def _pack(columns: Columns, offsets: Offsets) -> tuple[Shorts, Shorts, Offsets]:
    """Return the heads, the tails, and where each text's tails end."""
    heads, tails = np.empty(len(columns), np.uint16), np.empty(len(columns), np.uint16)
    tail_ends, filled = np.empty(len(offsets) - 1, np.int64), np.uint64(0)
    for text in range(len(tail_ends)):
        for entry in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            column = columns[entry]
            is_rare = column >= FIRST_RARE
            heads[entry] = FIRST_RARE + (column >> 16) if is_rare else column
            tails[filled] = column & 0xFFFF
            filled += np.uint64(is_rare)
        tail_ends[text] = filled
    return heads, tails[:filled], tail_ends


@njit(cache=True, nogil=True)
def _unpack(
    heads: Shorts, tails: Shorts, starts: Offsets, rows: Rows, first_column: int, out: Columns
) -> None:
    filled = np.uint64(0)
    for row in rows:
        next_tail = np.uint64(starts[row, 1])
        for entry in range(np.uint64(starts[row, 0]), np.uint64(starts[row + 1, 0])):
            head = np.int64(heads[entry])
            # Arithmetic in place of a branch, which the processor would often guess wrong.
            is_rare = head >> 15
            rare_column = (head - FIRST_RARE) << 16 | np.int64(tails[next_tail])
            out[filled] = first_column + head + is_rare * (rare_column - head)
            next_tail += np.uint64(is_rare)
            filled += np.uint64(1)


@njit(cache=True, nogil=True)
def _gather(values: Floats, starts: Offsets, rows: Rows, out: Floats) -> None:
    filled = 0
    for row in rows:
        for value in values[starts[row, 0] : starts[row + 1, 0]]:
            out[filled] = value
            filled += 1


class Block:
    """Columns are numbered in order of first sight, so the frequent ones have small numbers.

    Each entry has a head of two bytes. For a column below `FIRST_RARE` that is all. For any other,
    the head has the upper half of the number, and a tail of two more bytes has the lower half.
    """

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._heads, self._tails, self._values = bytearray(), bytearray(), bytearray()
        self._starts = bytearray(np.zeros(2, np.int64))

    @property
    def has_values(self) -> bool:
        return bool(self._values)

    def add(self, found: Occurrences) -> None:
        keys, offsets, values = found
        heads, tails, tail_ends = _pack(self._vocabulary.add(keys), offsets)
        self._starts += (np.column_stack([offsets[1:], tail_ends]) + self._text_starts()[-1]).data
        self._heads += heads.data
        self._tails += tails.data
        if values is not None:
            self._values += values.data

    def finish(self) -> Keys:
        """Return the key of each column. No text can be added after this."""
        keys = self._vocabulary.keys()
        del self._vocabulary
        self._tails += bytes(2)  # `_unpack` reads a tail for every entry, needed or not
        return keys

    def _text_starts(self) -> Offsets:
        """For each text, and after the last, the place of its first head and its first tail."""
        return np.frombuffer(self._starts, np.int64).reshape(-1, 2)

    def sizes(self, rows: Rows) -> Offsets:
        starts = self._text_starts()
        return starts[rows + 1, 0] - starts[rows, 0]

    def unpack(self, rows: Rows, first_column: int, columns: Columns, values: Floats) -> None:
        """Fill `columns`, and `values` if it has any, with the entries of these texts."""
        heads, tails = np.frombuffer(self._heads, np.uint16), np.frombuffer(self._tails, np.uint16)
        _unpack(heads, tails, self._text_starts(), rows, first_column, columns)
        if self.has_values:
            _gather(np.frombuffer(self._values, np.float32), self._text_starts(), rows, values)
