"""The list of readers. A reader is a module of its name here, with `CARD` and `read(reading)`."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol

from corpora.document import Document
from corpora.errors import UsageError, suggestion
from corpora.files.member import Member
from corpora.readers.fetched import FETCHED
from corpora.readers.reading import Card, Reading

READERS = (
    *("table", "folder", "toefl11", "icle", "fce", "fce-bea", "icci", "icnale", "balc", "tuetel"),
    *("naist", "pelic", "write-improve", "efcamdat", "cefr-asag", "bawe", "micusp", "merlin"),
    *("cows-l2h", "alc", "spinn3r", "tweets"),
)

OTHER_NAMES = {
    **dict.fromkeys(
        ("csv", "tsv", "json", "jsonl", "xlsx", "parquet", "hf", "huggingface"), "table"
    ),
    **dict.fromkeys(("conllu", "conll-u", "m2", "tei"), "table"),
    "cowsl2h": "cows-l2h",
    **dict.fromkeys(("toefl", "nli2013", "nli2017"), "toefl11"),
    **dict.fromkeys(("tütel", "tütel-nli", "tuetel-nli", "tutel"), "tuetel"),
    **dict.fromkeys(("write-and-improve", "writeandimprove"), "write-improve"),
    **dict.fromkeys(("naist-lang8", "naist-lang-8", "lang8-naist"), "naist"),
}

GENERAL = {"table", "folder"}

# Names that plainly mean a known source, in a corpus name or a file name.
FAMILY_NAMES = {
    "lang8": r"lang ?8(?!\d)[a-z]*|naist",
    "fce": r"fce ?(bea|xml)?",
    "toefl11": r"toefl ?(11)?",
    "write-improve": r"write ?(and)? ?improve",
    "cefr-asag": r"cefr ?asag",
    "tuetel": r"t(ue|ü)tel",
    **{name: name for name in ("icle", "icnale", "icci", "balc", "pelic", "efcamdat", "bawe")},
    **{name: name for name in ("micusp", "merlin", "alc")},
    "cows-l2h": r"cows ?l2h",
}


class Reader(Protocol):
    CARD: Card

    def read(self, reading: Reading) -> Iterator[Document]: ...


def spelled(name: str) -> str:
    """A typed name as the table spells it."""
    key = re.sub(r"[\W_]+", "-", name.lower())
    return OTHER_NAMES.get(key, key)


def find_reader(name: str) -> Reader:
    key = spelled(name)
    if key not in READERS and key in FETCHED:
        raise UsageError(f"{name} is not imported. Use: {FETCHED[key].access}.")
    if key not in READERS:
        raise UsageError(
            f"{name!r} is no format that nlitool imports.{suggestion(key, READERS)} "
            f"The formats are: {', '.join(READERS)}."
        )
    return import_module(f"corpora.readers.{key.replace('-', '_')}")


def reader_for(asked: Reader, members: list[Member]) -> Reader:
    """The reader asked for, unless the files are the other release of its corpus."""
    suffixes = {member.suffix for member in members}
    if asked.CARD.name == "fce" and ".xml" not in suffixes and ".json" in suffixes:
        return find_reader("fce-bea")
    return asked


def card_for(source: str) -> Card:
    """The card of a corpus's `source`: a reader, a fetched source or "translation"."""
    if source in FETCHED:
        return FETCHED[source]
    if source in READERS:
        return find_reader(source).CARD
    return Card(source, source, "Texts of an unknown source.", "Unknown; ask the texts' owner.")


def family_named_by(name: str, *, whole: bool = False) -> str | None:
    """The known source that a name holds; with `whole`, the one that it is a spelling of."""
    words = re.sub(r"[\W_]+", " ", name.lower())
    for family, pattern in FAMILY_NAMES.items():
        if re.fullmatch(pattern, words) if whole else re.search(rf"\b({pattern})(?![a-z])", words):
            return family
    return None
