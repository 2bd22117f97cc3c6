"""Numbering 64-bit keys in order of first sight, through an open-addressing hash table."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nlitool.features.keys import Keys, Offsets

Columns = NDArray[np.int32]

FULLEST = 0.7
# One slot holds all that a look-up touches, so that it costs one cache line.
SLOT = np.dtype([("key", np.uint64), ("number", np.int32), ("last_text", np.int32)])
FIND, ADD, ADD_ONCE_A_TEXT = range(3)


@njit(cache=True, nogil=True)
def _look_up(
    slots: NDArray[np.void],
    size: int,
    keys: Keys,
    offsets: Offsets,
    first_text: int,
    mode: int,
    out: Columns,
    ends: Offsets,
) -> int:
    """Write each key's column to `out` and where each text ends to `ends`; return the new size."""
    mask, filled = np.uint64(len(slots) - 1), 0
    for text in range(len(offsets) - 1):
        stamp = first_text + text + 1
        for index in range(offsets[text], offsets[text + 1]):
            key = keys[np.uint64(index)]
            place = (key >> np.uint64(32)) & mask
            while slots[place].key != key and slots[place].number:
                place = (place + np.uint64(1)) & mask
            slot = slots[place]
            if not slot.number and mode != FIND:
                size += 1
                slot.key, slot.number = key, size
            out[np.uint64(filled)] = slot.number - 1
            if mode == ADD_ONCE_A_TEXT:
                filled += slot.last_text != stamp
                slot.last_text = stamp
            else:
                filled += 1
        ends[text] = filled
    return size


class Vocabulary:
    def __init__(self, keys: Keys | None = None) -> None:
        """Starts with `keys`, which are distinct, as its first columns."""
        self._slots, self.size = np.zeros(1, SLOT), 0
        if keys is not None:
            self.add(keys, np.array([0, len(keys)]))

    def add(
        self, keys: Keys, offsets: Offsets, first_text: int | None = None
    ) -> tuple[Columns, Offsets]:
        """The columns of each text's keys, and where each text's end.

        Given the number of the first text, a key that a text repeats is listed once.
        """
        if self.size + len(keys) >= FULLEST * len(self._slots):
            self._grow(self.size + len(keys))
        mode = ADD if first_text is None else ADD_ONCE_A_TEXT
        return self._run(keys, offsets, first_text or 0, mode)

    def find(self, keys: Keys) -> Columns:
        """Each key's column, or -1."""
        return self._run(keys, np.array([0, len(keys)]), 0, FIND)[0]

    def keys(self) -> Keys:
        by_number = np.empty(self.size + 1, np.uint64)
        by_number[self._slots["number"]] = self._slots["key"]
        return by_number[1:]

    def _grow(self, needed: int) -> None:
        known = self.keys()
        self._slots, self.size = np.zeros(2 ** int(needed / FULLEST + 1).bit_length(), SLOT), 0
        self._run(known, np.array([0, len(known)]), 0, ADD)

    def _run(self, keys: Keys, offsets: Offsets, first: int, mode: int) -> tuple[Columns, Offsets]:
        out, ends = np.empty(len(keys), np.int32), np.empty(len(offsets) - 1, np.int64)
        self.size = _look_up(self._slots, self.size, keys, offsets, first, mode, out, ends)
        return out[: ends[-1]], ends
