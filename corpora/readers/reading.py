"""What every reader is written with: a `Card` for its corpus, and the `Reading` it is given."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from corpora.document import ENGLISH, Basis, Document, Flag, pseudonym
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.text import MAX_TEXT_CHARACTERS, check_length, refuse_other_kinds
from corpora.readers.labels import Labeller
from corpora.readers.options import ReadOptions

_pseudonym = lru_cache(maxsize=2**16)(pseudonym)

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation", "eval"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def split_named(name: str) -> str | None:
    return SPLITS.get(name.lower())


@dataclass(frozen=True)
class Download:
    """A file that its owner offers openly. `sha256` is set where a checksum is published."""

    url: str
    filename: str
    sha256: str | None = None


@dataclass(frozen=True)
class Card:
    """What a user must know of a source of documents.

    Attributes:
        name: The format that `import` takes, and a corpus's `source` in the store.
        family: Empty for the general readers, where it depends on what is read.
        access: How to get the data.
        layout: What the reader expects to find.
        language: What the texts are written in.
        published: The number of texts in each known release.
        tried: Whether the reader was tried on a real release.
    """

    name: str
    title: str
    contents: str
    licence: str
    citation: str = ""
    access: str = ""
    layout: str = ""
    family: str = ""
    basis: Basis = Basis.DECLARED
    language: str = ENGLISH
    published: tuple[int, ...] = ()
    tried: bool = False
    download: Download | None = None


@dataclass
class Reading:
    """One run of a reader: the files, the user's options, and a way to make documents.

    `skipped` counts what the reader passed over, by reason.
    """

    path: Path
    members: list[Member]
    card: Card
    corpus: str
    family: str
    options: ReadOptions
    language: str
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    texts_read: int = 0

    def matching(self, pattern: str) -> list[Member]:
        """The files whose path ends in a match of the regular expression, in any letter case."""
        search = re.compile(f"(?:^|/)(?:{pattern})$", re.IGNORECASE).search
        return [member for member in self.members if search(member.name)]

    def files(self, pattern: str) -> list[Member]:
        """As `matching`, but finding none is an error that says what was expected."""
        if found := self.matching(pattern):
            return found
        raise self.wrong_layout()

    def given_or(self, pattern: str) -> list[Member]:
        """The one file that the user named, whatever it is called; else as `files`."""
        named = len(self.members) == 1 and not self.path.is_dir()
        return self.members if named else self.files(pattern)

    def wrong_layout(self) -> NliError:
        if len(self.members) == 1:
            refuse_other_kinds(self.members[0].head(), self.members[0].place, "the corpus")
        names = ", ".join(member.name for member in self.members[:3]) or "no files"
        return NliError(
            f"{self.path} is not what `import {self.card.name}` reads. It holds {names}"
            f"{' and more' if self.members[3:] else ''}. Expected: {self.card.layout}"
        )

    def note(self, sentence: str) -> None:
        """Say something under the import's table, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count

    def document(
        self,
        id: str,
        text: str,
        label: str | None,
        writer: str | None = None,
        l1: str | None = None,
        l1_basis: str | None = None,
        **known: Any,
    ) -> Document:
        """A document of this corpus, with any of its other fields in `known`.

        `id` is empty where the source gives none. `writer` is the source's name for the writer.
        `l1` is what a label that is no language's name stands for, or "" if for none. The import
        cleans, counts and hashes the text.
        """
        if len(text) > MAX_TEXT_CHARACTERS:
            check_length(text, f"{self.path}: the text {id or text[:30]!r}")
        name, code, label, basis, names_several = self.labeller.label(label, l1, l1_basis)
        if names_several and Flag.SEVERAL_L1S not in known.get("flags", ()):
            known["flags"] = (*known.get("flags", ()), Flag.SEVERAL_L1S.value)
        author = _pseudonym(self.family, writer) if writer else None
        return Document(self.corpus, id, text, name, code, label, basis, author, **known)

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller(self.options, self.card.basis, str(self.path))
