"""Word n-grams without a parser. A word is a run of letters and digits, or any other one mark."""

import numpy as np
from numpy.typing import NDArray

from nlitool.features.batch import Batch
from nlitool.features.character import Characters
from nlitool.features.findings import Description, Ngrams
from nlitool.features.keys import MULTIPLIER, SEED, Keys, Offsets

MARK, LETTER, SPACE = range(3)


def _kind(code: int) -> int:
    character = chr(code)
    return LETTER if character.isalnum() or character == "_" else SPACE * character.isspace()


ASCII_KINDS = np.array([_kind(code) for code in range(128)], np.uint8)


def _kinds(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    kinds = ASCII_KINDS.take(codes, mode="clip")
    others = np.flatnonzero(codes >= len(ASCII_KINDS))
    distinct, which = np.unique(codes[others], return_inverse=True)
    kinds[others] = np.array([_kind(code) for code in distinct.tolist()], np.uint8)[which]
    return kinds


def _word_symbols(codes: NDArray[np.uint32], starts: Offsets, ends: Offsets) -> Keys:
    """For each word, the sum of a scramble of each character with its place in the word."""
    if not len(starts):
        return np.empty(0, np.uint64)
    lengths = ends - starts
    firsts = np.cumsum(lengths) - lengths
    places = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    mixed = (places.astype(np.uint64) << np.uint64(32) | codes) * MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    mixed *= SEED
    mixed ^= mixed >> np.uint64(32)
    return np.add.reduceat(mixed, firsts)


def word_ngrams(
    batch: Batch, shortest: int = 1, longest: int = 2, lowercase: bool = True
) -> Ngrams:
    found = Characters(batch.texts, lowercase, separator=" ")
    kinds = _kinds(found.codes)
    visible, letter = kinds != SPACE, kinds == LETTER
    continues = letter & np.roll(letter, 1)
    starts = np.flatnonzero(visible & ~continues)
    ends = np.flatnonzero(visible & ~np.roll(continues, -1)) + 1

    def spell(start: int, end: int) -> Description:
        words = (found.text[starts[word] : ends[word]] for word in range(start, end))
        return Description(" ".join(words), found.place_in_text(starts[start]))

    symbols = _word_symbols(found.codes[visible], starts, ends)
    bounds = np.searchsorted(starts, found.offsets)
    return Ngrams(symbols, bounds, np.arange(len(bounds)), shortest, longest, spell)
