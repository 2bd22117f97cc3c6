"""A selection applied to a store."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from corpora.document import Document
from corpora.l1 import L1, macrolanguage
from corpora.selection import Selection, split_names
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.documents import read_documents

log = logging.getLogger("nlitool")


def _among(column: str, values: list[str]) -> str:
    return f"{column} IN ({', '.join('?' * len(values))})"


class Selected:
    """The documents of some corpora that pass a selection. Iterating streams them.

    `where` and `values` are the SQL condition on the table `documents`, and `l1s` maps each stored
    L1 code to what the selection calls it.
    """

    def __init__(
        self, store: Store, corpora: Iterable[str] = (), selection: Selection | None = None
    ) -> None:
        self.store = store
        self.selection = selection = selection or Selection()
        self.corpora = find_corpora(store, corpora)
        self.l1s: dict[str, L1] = {}
        self.left_out: Counter[str] = Counter()
        self._count = 0
        self.where, self.values = self._filters()
        self._survey()
        if selection.wanted_l1s:
            self.where += " AND " + _among("l1_code", list(self.l1s))
            self.values += self.l1s
        if not selection.include_flagged:
            self.where += " AND flags = ''"

    def _filters(self) -> tuple[str, list[Any]]:
        names = [corpus.name for corpus in self.corpora]
        clauses = [_among("corpus", names), "tokens >= ?"]
        values: list[Any] = [*names, self.selection.min_tokens]
        if self.selection.max_tokens is not None:
            clauses.append("tokens <= ?")
            values.append(self.selection.max_tokens)
        for column in ("split", "prompt", "proficiency"):
            if wanted := split_names(getattr(self.selection, column)):
                clauses.append(_among(f"{column} COLLATE NOCASE", wanted))
                values += wanted
        return " AND ".join(clauses), values

    def _survey(self) -> None:
        query = (
            f"SELECT l1, l1_code, flags, count(*) FROM documents WHERE {self.where} GROUP BY 2, 3"
        )
        for name, code, flags, count in self.store.db.execute(query, self.values).fetchall():
            if not (
                self.selection.takes(L1(name, code)) if code else not self.selection.wanted_l1s
            ):
                continue
            if flags and not self.selection.include_flagged:
                self.left_out[flags] += count
                continue
            self._count += count
            if code:
                self.l1s[code] = self.selection.relabel(L1(name, code))

    def notes(self) -> list[str]:
        """What was asked for but is absent, and what was left out."""
        notes = []
        present = {*self.l1s.values(), *map(macrolanguage, self.l1s.values())}
        if lacking := [l1.name for l1 in self.selection.wanted_l1s if l1 not in present]:
            notes.append(f"No documents for: {', '.join(lacking)}.")
        if self.left_out:
            reasons = ", ".join(f"{n:,} {flags}" for flags, n in self.left_out.most_common())
            notes.append(
                f"Left out {self.left_out.total():,} flagged documents ({reasons}); "
                "--include-flagged takes them."
            )
        return notes

    def log_notes(self) -> None:
        for note in self.notes():
            log.warning(note)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Document]:
        for document in read_documents(self.store, self.where, self.values):
            if document.l1_code in self.l1s:
                document.l1, document.l1_code = self.l1s[document.l1_code]
            yield document


def fingerprint(documents: Iterable[Document]) -> str:
    """Equal for equal texts under equal L1s, whatever their order, ids or corpus name."""
    lines = sorted(f"{document.text_hash}{document.l1_code}" for document in documents)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]
