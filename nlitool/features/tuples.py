"""Findings that are tuples of strings, such as dependencies, each tied to a token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numba import njit

from nlitool.features.batch import Tokens
from nlitool.features.column import Column, Places
from nlitool.features.findings import Description, Occurrences
from nlitool.features.keys import SEED, Keys, Offsets, extend

Spelling = Callable[[list[str]], str]


@njit(cache=True, nogil=True)
def _fill_keys(symbols: Keys, bounds: Offsets, out: Keys) -> None:
    for segment in range(len(out)):
        key = SEED
        for place in range(bounds[segment], bounds[segment + 1]):
            key = extend(key, symbols[place])
        out[segment] = key


@dataclass(frozen=True)
class Tuples:
    """`bounds` cuts `items` into tuples, and tuple `i` belongs to token `anchors[i]`, ascending."""

    tokens: Tokens
    anchors: Places
    items: Column
    bounds: Offsets
    spell: Spelling

    @classmethod
    def of_columns(
        cls, tokens: Tokens, anchors: Places, columns: Sequence[Column], spell: Spelling
    ) -> "Tuples":
        """For each anchor, its value in each of the columns."""
        items = reduce(Column.__add__, [column[anchors] for column in columns])
        across = np.arange(len(items)).reshape(len(columns), -1).T.ravel()
        return cls(
            tokens, anchors, items[across], np.arange(len(anchors) + 1) * len(columns), spell
        )

    def occurrences(self) -> Occurrences:
        keys = np.empty(len(self.anchors), np.uint64)
        _fill_keys(self.items.symbols(), self.bounds, keys)
        return Occurrences(keys, np.searchsorted(self.anchors, self.tokens.offsets))

    def describe(self, occurrence: int) -> Description:
        items = self.items[self.bounds[occurrence] : self.bounds[occurrence + 1]]
        start = self.tokens.start[self.anchors[occurrence]]
        return Description(self.spell(items.tolist()), int(start))
