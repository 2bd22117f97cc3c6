"""A selection applied to a store."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sys import intern
from typing import Any, NamedTuple

from corpora.document import Document
from corpora.l1 import L1, macrolanguage, parse_l1s
from corpora.selection import Selection, split_names
from corpora.store.connection import Store, among, literal
from corpora.store.corpus import find_corpora
from corpora.store.documents import read_documents

log = logging.getLogger("nlitool")

LISTED_COLUMNS = ("split", "prompt", "proficiency")
VALUES_SHOWN = 12


class Outline(NamedTuple):
    """What choosing among documents and auditing them need to know of one, without its text."""

    number: int
    id: str
    tokens: int
    corpus: str
    l1: str | None
    author: str | None
    split: str | None
    prompt: str | None
    proficiency: str | None
    flags: str


class Selected:
    """The documents of some corpora that pass a selection. Iterating streams them.

    Attributes:
        where: The SQL condition on the table `documents`.
        l1_name: The SQL for what the selection calls a document's L1.
        l1s: The same for each stored L1 code.
    """

    def __init__(
        self, store: Store, corpora: Iterable[str] = (), selection: Selection | None = None
    ) -> None:
        self.store = store
        self.selection = selection = selection or Selection()
        self.corpora = find_corpora(store, split_names(corpora))
        self._by_name = {corpus.name: corpus for corpus in self.corpora}
        self.l1s: dict[str, L1] = {}
        self.left_out: Counter[str] = Counter()
        self._count = 0
        self.where = f"corpus IN {among(self._by_name)} AND tokens >= {int(selection.min_tokens)}"
        if selection.max_tokens is not None:
            self.where += f" AND tokens <= {int(selection.max_tokens)}"
        for column in LISTED_COLUMNS:
            if wanted := split_names(getattr(selection, column)):
                self.where += f" AND {column} COLLATE NOCASE IN {among(wanted)}"
        self._survey()
        if selection.wanted_l1s:
            self.where += f" AND l1_code IN {among(self.l1s)}"
        if not selection.include_flagged:
            self.where += " AND flags = ''"
        renamings = " ".join(
            f"WHEN {literal(code)} THEN {literal(l1.name)}"
            for code, l1 in self.l1s.items()
            if code != l1.code
        )
        self.l1_name = f"CASE l1_code {renamings} ELSE l1 END" if renamings else "l1"

    def _survey(self) -> None:
        query = (
            f"SELECT l1, l1_code, flags, count(*) FROM documents WHERE {self.where} GROUP BY 2, 3"
        )
        for name, code, flags, count in self.store.db.execute(query):
            l1 = L1(name, code) if code else None
            if not self.selection.takes(l1):
                continue
            if flags and not self.selection.include_flagged:
                self.left_out[flags] += count
                continue
            self._count += count
            if l1:
                self.l1s[code] = self.selection.relabel(l1)

    def _absent_values(self, column: str) -> Iterator[str]:
        if not (wanted := split_names(getattr(self.selection, column))):
            return
        query = f"SELECT DISTINCT {column} FROM documents WHERE corpus IN {among(self._by_name)}"
        known = sorted(value for (value,) in self.store.db.execute(query) if value)
        folded = {value.lower() for value in known}
        if absent := [value for value in wanted if value.lower() not in folded]:
            shown = ", ".join(known[:VALUES_SHOWN]) + (", ..." if known[VALUES_SHOWN:] else "")
            yield f"No documents have {column} {', '.join(absent)}. There are: {shown or 'none'}."

    def notes(self) -> list[str]:
        """What was asked for but is absent, and what was left out."""
        notes = [note for column in LISTED_COLUMNS for note in self._absent_values(column)]
        for l1 in parse_l1s(self.selection.l1s):
            if self.selection.relabel(l1) == macrolanguage(l1) != l1:
                notes.append(
                    f"{l1.name} stands for all of {macrolanguage(l1).name}; "
                    "`keep_varieties=True` takes it alone."
                )
        present = {*self.l1s.values(), *map(macrolanguage, self.l1s.values())}
        if lacking := [l1.name for l1 in self.selection.wanted_l1s if l1 not in present]:
            notes.append(f"No documents for: {', '.join(lacking)}.")
        if self.left_out:
            reasons = ", ".join(f"{n:,} {flags}" for flags, n in self.left_out.most_common())
            notes.append(
                f"Left out {self.left_out.total():,} flagged documents ({reasons}); "
                "`include_flagged=True` takes them."
            )
        return notes

    def log_notes(self) -> None:
        for note in self.notes():
            log.warning(note)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Document]:
        return map(self._relabelled, read_documents(self.store, self.where))

    def _relabelled(self, document: Document) -> Document:
        corpus = self._by_name[document.corpus]
        document.family, document.language = corpus.family, corpus.language
        if document.l1_code in self.l1s:
            document.l1, document.l1_code = self.l1s[document.l1_code]
        return document

    def columns(self, columns: str) -> Iterator[Any]:
        """Some SQL values of each document, in the order of iteration."""
        query = f"SELECT {columns} FROM documents WHERE {self.where} ORDER BY corpus, id"
        return self.store.db.execute(query)

    def outlines(self) -> list[Outline]:
        columns = (self.l1_name if field == "l1" else field for field in Outline._fields)
        return [
            Outline._make([number, id, tokens, *(value and intern(value) for value in repeating)])
            for number, id, tokens, *repeating in self.columns(", ".join(columns))
        ]

    def document(self, number: int) -> Document:
        """The document that an outline stands for."""
        (document,) = read_documents(self.store, "number = ?", [number])
        return self._relabelled(document)


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """The block's reads all see the store as it was at the first, whatever a fetch adds."""
    store.db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        store.db.execute("RELEASE snapshot")


def fingerprint(documents: Iterable[Document]) -> str:
    """Equal for equal texts under equal L1s, whatever their order, ids or corpus name."""
    return fingerprint_of(map(hash_and_l1, documents))


def hash_and_l1(document: Document) -> str:
    return f"{document.text_hash}{document.l1_code}"


def fingerprint_of(hashes_and_l1s: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(hashes_and_l1s)).encode()).hexdigest()[:12]
