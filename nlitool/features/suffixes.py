"""Stems and suffixes: what the Snowball stemmer takes off a word, where that is a real suffix."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from snowballstemmer import stemmer

from nlitool.features.batch import Batch
from nlitool.features.findings import Findings
from nlitool.features.tuples import Tuples

INFLECTIONS = "s es ed ing"
DERIVATIONS = """ability able ably al ality alize ally ance ancy ant ate ately ation ative ator
    edly ement ence ency ent ently er ful fully fulness ibility ible ibly ic ical ically icity ingly
    ion ional ism ity ive ively iveness ivity ization ize izer ly ment ness ous ously ousness"""
SUFFIXES = frozenset(
    [
        *INFLECTIONS.split(),
        *(suffix + plural for suffix in DERIVATIONS.split() for plural in ("", "s")),
        "ings",
        "ities",
        "nesses",
    ]
)


@lru_cache(maxsize=2**17)
def split_word(word: str) -> tuple[str, str]:
    """A word's stem and its suffix, which may be empty: "running" gives "run" and "ing"."""
    word = word.lower()
    if not word.isalpha():
        return word, ""
    stem = stemmer("english").stemWord(word)
    endings = (word[cut:] for cut in range(len(stem), len(word)))
    return stem, next((ending for ending in endings if ending in SUFFIXES), "")


def stems_and_suffixes(batch: Batch) -> Findings:
    return _of_suffixed_words(batch, lambda word: "+".join(split_word(word)))


def suffixes(batch: Batch) -> Findings:
    return _of_suffixed_words(batch, lambda word: f"-{split_word(word)[1]}")


def _of_suffixed_words(batch: Batch, name: Callable[[str], str]) -> Tuples:
    words = batch.tokens.word
    anchors = np.flatnonzero(words.test(lambda word: split_word(word)[1]))
    return Tuples.of_columns(batch.tokens, anchors, [words.map(name)], " ".join)
