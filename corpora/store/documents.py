"""Writing documents to the store, and reading them back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from corpora.document import Document, Flag
from corpora.store.connection import Store, among

COLUMNS = (
    "corpus, id, text, l1, l1_code, l1_label, l1_basis, author, prompt, proficiency, split, date, "
    "url, tokens, text_hash, flags, metadata"
)
UPSERT = f"""
    INSERT INTO documents ({COLUMNS}, origin) VALUES ({", ".join("?" * 18)})
    ON CONFLICT (corpus, id) DO UPDATE SET ({COLUMNS}, origin) =
        ({", ".join("excluded." + column for column in COLUMNS.split(", "))}, excluded.origin)
"""

_plain_fields = attrgetter(*COLUMNS.split(", ")[:-2])
_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, check_circular=False).encode


def _to_row(d: Document, origin: str | None) -> tuple[Any, ...]:
    metadata = _as_json(d.metadata) if d.metadata else "{}"
    return (*_plain_fields(d), ",".join(sorted(d.flags)) if d.flags else "", metadata, origin)


def _from_row(row: Any) -> Document:
    document = Document(*row)
    flags, metadata = row[-2:]
    document.flags = tuple(flags.split(",")) if flags else ()
    document.metadata = {} if metadata == "{}" else json.loads(metadata)
    return document


def put_documents(store: Store, documents: Iterable[Document], origin: str | None = None) -> None:
    """Add the documents, replacing any that have the same corpus and id."""
    with store.transaction():
        store.db.executemany(UPSERT, map(_to_row, documents, repeat(origin)))


def read_documents(store: Store, where: str, values: Sequence[Any] = ()) -> Iterator[Document]:
    """Documents by corpus and id, so that the order in which they came never matters."""
    query = f"SELECT {COLUMNS} FROM documents WHERE {where} ORDER BY corpus, id"
    return map(_from_row, store.db.execute(query, values))


def find_document(store: Store, corpus: str, id: str) -> Document | None:
    return next(read_documents(store, "corpus = ? AND id = ?", (corpus, id)), None)


def identical_ids(store: Store, other: Store, corpus: str) -> set[str]:
    """The documents of a corpus that are the same in two stores, in every column."""
    query = f"SELECT {COLUMNS} FROM documents WHERE corpus = ?"
    hashes = {row[1]: hash(row) for row in store.db.execute(query, (corpus,))}
    rows = other.db.execute(query, (corpus,)) if hashes else ()
    return {row[1] for row in rows if hashes.get(row[1]) == hash(row)}


class RowsInOrder:
    """A corpus's rows as they came, with which a repeated import is compared in one pass."""

    def __init__(self, store: Store, corpus: str) -> None:
        # The + keeps SQLite from using the index, after which it would sort whole rows.
        query = f"SELECT {COLUMNS}, NULL FROM documents WHERE +corpus = ? ORDER BY number"
        self._rows: Iterator[Any] = store.db.execute(query, (corpus,))

    def next_is(self, document: Document) -> bool:
        """After the first row with another id, the answer is always no."""
        row = next(self._rows, None)
        if row is None or row[1] != document.id:
            self._rows = iter(())
            return False
        return row == _to_row(document, None)


def has_documents(store: Store, corpus: str) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM documents WHERE corpus = ?)"
    return bool(store.db.execute(query, (corpus,)).fetchone()[0])


def count_flags(store: Store, corpus: str) -> dict[str, int]:
    query = "SELECT flags FROM documents WHERE corpus = ? AND flags != ''"
    rows = store.db.execute(query, (corpus,))
    return dict(Counter(flag for (flags,) in rows for flag in flags.split(",")).most_common())


def flag_duplicates(store: Store, corpus: str, hashes: Iterable[str] | None = None) -> None:
    """Of a corpus's equal texts, leave one unflagged: the soundest, then the smallest id.

    `hashes` are those of the repeated and the flagged texts, if the caller knows them.
    """
    repeated = """(SELECT text_hash FROM documents WHERE corpus = :corpus
        GROUP BY text_hash HAVING count(*) > 1 OR max(instr(flags, :flag)))"""
    query = f"""
        SELECT number, flags,
            row_number() OVER (PARTITION BY text_hash ORDER BY flags NOT IN ('', :flag), id)
        FROM documents
        WHERE corpus = :corpus AND text_hash IN {repeated if hashes is None else among(hashes)}
    """
    update = "UPDATE documents SET flags = ? WHERE number = ?"
    duplicate = Flag.DUPLICATE.value
    with store.transaction():
        rows = store.db.execute(query, {"corpus": corpus, "flag": duplicate}).fetchall()
        for number, flags, rank in rows:
            others = [flag for flag in flags.split(",") if flag not in ("", duplicate)]
            wanted = ",".join([duplicate, *others] if rank > 1 else others)
            if wanted != flags:
                store.db.execute(update, (wanted, number))
