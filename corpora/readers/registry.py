"""The table of readers. A reader is a module here with `CARD` and `read(reading)`."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol

from corpora.document import Document
from corpora.errors import UsageError, suggestion
from corpora.readers.card import Card
from corpora.readers.fetched import FETCHED
from corpora.readers.reading import Reading

READERS = {
    "table": "table",
}

# Names that plainly mean a known source, in a corpus name or a file name.
FAMILY_NAMES = {
    "lang8": r"lang ?8(?!\d)|naist\b",
    "fce": r"fce(bea|xml)?(?![a-z])",
    "toefl11": r"toefl",
}


class Reader(Protocol):
    CARD: Card

    def read(self, reading: Reading) -> Iterator[Document]: ...


def find_reader(name: str) -> Reader:
    key = name.lower().replace("_", "-")
    if key not in READERS:
        raise UsageError(
            f"{name!r} is no format that nlitool imports.{suggestion(key, READERS)} "
            f"The formats are: {', '.join(READERS)}."
        )
    return import_module(f"corpora.readers.{READERS[key]}")


def all_cards() -> list[Card]:
    cards = {name: find_reader(name).CARD for name in READERS}
    return list((cards | FETCHED).values())


def card_for(source: str) -> Card:
    """The card of a corpus's `source`: a reader, a fetched source or "translation"."""
    if source in FETCHED:
        return FETCHED[source]
    if source in READERS:
        return find_reader(source).CARD
    return Card(source, source, "Texts of an unknown source.", "Unknown; ask the texts' owner.")


def family_named_by(name: str) -> str | None:
    words = re.sub(r"[\W_]+", " ", name.lower())
    known = {card.family: rf"{card.family}(?![a-z])" for card in all_cards() if card.published}
    for family, pattern in (known | FAMILY_NAMES).items():
        if re.search(rf"\b(?:{pattern})", words):
            return family
    return None
