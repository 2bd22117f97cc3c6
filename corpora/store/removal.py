"""Deleting documents with all that hangs on them, and keeping removed ones from coming back.

Tables that refer to a document by its corpus and id follow by the triggers in the schema.
"""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from corpora.document import Document
from corpora.selection import corpus_and_splits
from corpora.store.connection import WAIT_SECONDS, Store, among
from corpora.store.corpus import find_corpora
from corpora.store.documents import find_document, flag_duplicates
from corpora.store.identity import is_distinctive, text_id

SECONDS_FOR_READERS = 5


class Key(NamedTuple):
    corpus: str
    id: str


@dataclass(frozen=True)
class Removal:
    """What is to go. `documents` holds all of them, also the writers' and the corpus's."""

    documents: list[Key]
    writers: tuple[str, ...] = ()
    corpus: str | None = None


def is_removed(store: Store, document: Document) -> bool:
    """Whether the user has removed this document, its text or its writer."""
    query = """
        SELECT 1 FROM removed_writers WHERE author = :author
        UNION ALL SELECT 1 FROM removed_documents WHERE corpus = :corpus AND id = :id
        UNION ALL SELECT 1 FROM removed_documents
            WHERE text_hash = :hash AND (corpus = :corpus OR :distinctive)
    """
    values = {
        "author": document.author,
        "corpus": document.corpus,
        "id": document.id,
        "hash": document.text_hash,
        "distinctive": is_distinctive(document.text),
    }
    return store.db.execute(query, values).fetchone() is not None


class Removals:
    """What `is_removed` knows, read at once for the many documents that come to one corpus.

    `ids` maps the corpus's removed ids to their text hashes.
    """

    def __init__(self, store: Store, corpus: str) -> None:
        self._db, self._corpus = store.db, corpus
        self._writers = {author for (author,) in self._db.execute("SELECT * FROM removed_writers")}
        removed = self._db.execute("SELECT corpus, id, text_hash FROM removed_documents").fetchall()
        self.ids: dict[str, str | None] = {
            id: digest for name, id, digest in removed if name == corpus
        }
        self._hashes_here = set(self.ids.values())
        self._hashes = {digest for *_, digest in removed}

    def is_empty(self) -> bool:
        return not self._writers and not self._hashes

    def has_text(self, document: Document) -> bool:
        if document.author in self._writers or document.text_hash in self._hashes_here:
            return True
        return document.text_hash in self._hashes and is_distinctive(document.text)

    def has_id(self, id: str, incoming_hashes: set[str]) -> bool:
        """An id is free again if its removed text comes under another: the rows were renumbered."""
        return id in self.ids and self.ids[id] not in incoming_hashes

    def learn_texts(self, documents: Iterable[Document]) -> None:
        """Note the texts of removed documents, of which format 1 kept only the ids."""
        self._db.executemany(
            "UPDATE removed_documents SET text_hash = ? "
            "WHERE corpus = ? AND id = ? AND text_hash IS NULL",
            ((each.text_hash, self._corpus, each.id or each.former_id) for each in documents),
        )

    def forget(self, ids: Iterable[str]) -> None:
        query = f"DELETE FROM removed_documents WHERE corpus = ? AND id IN {among(ids)}"
        self._db.execute(query, (self._corpus,))


def keys_where(store: Store, where: str, *values: object) -> list[Key]:
    rows = store.db.execute(f"SELECT corpus, id FROM documents WHERE {where}", values)
    return list(map(Key._make, rows))


def with_translations(store: Store, keys: Iterable[Key]) -> list[Key]:
    """A translation has the id of its source, in a corpus of its own."""
    found = dict.fromkeys(keys)
    translations = store.db.execute(
        "SELECT corpus, id, metadata FROM documents WHERE l1_basis = 'translation' ORDER BY number"
    )
    for corpus, id, metadata in translations:
        if (json.loads(metadata).get("translated_from"), id) in found:
            found[Key(corpus, id)] = None
    return list(found)


def equal_texts(store: Store, keys: list[Key]) -> list[Key]:
    """Other documents that have the text of one of these."""
    query = "SELECT text_hash FROM documents WHERE corpus = ? AND id = ?"
    hashes = [found for key in keys for (found,) in store.db.execute(query, key)]
    return sorted({*keys_where(store, f"text_hash IN {among(hashes)}")} - {*keys})


def runs_scoring(store: Store, keys: list[Key]) -> list[int]:
    """The runs that hold the id and L1 of one of these documents."""
    sought, found = set(keys), []
    corpora = {corpus.name for corpus in find_corpora(store)}
    for number, score, predictions in store.db.execute(
        "SELECT number, score, predictions FROM runs"
    ):
        corpus, _ = corpus_and_splits(json.loads(score)["test"], corpora)
        scored = ((corpus, id) for id in json.loads(predictions)["ids"])
        if not sought.isdisjoint(scored):
            found.append(number)
    return found


def _remember(store: Store, removal: Removal) -> None:
    """Note what must not come back. A writer's ids, which may hold their name, are not noted."""
    db = store.db
    db.executemany("INSERT OR IGNORE INTO removed_writers VALUES (?)", zip(removal.writers))
    add = "INSERT OR IGNORE INTO removed_documents (corpus, id, text_hash) VALUES (?, ?, ?)"
    is_noted = "SELECT 1 FROM removed_documents WHERE text_hash = ?"
    for corpus, id in removal.documents:
        document = find_document(store, corpus, id)
        digest = document.text_hash if document else None
        if not removal.writers:
            db.execute(add, (corpus, id, digest))
            # The id may be noted already, for the text that had it before a renumbering.
            if digest and not db.execute(is_noted, (digest,)).fetchone():
                db.execute(add, (corpus, text_id(digest), digest))
        elif document and is_distinctive(document.text):
            db.execute(add, (corpus, text_id(document.text_hash), digest))


def _delete(store: Store, keys: list[Key]) -> None:
    store.db.execute("PRAGMA secure_delete = ON")
    deleted = store.db.executemany("DELETE FROM documents WHERE corpus = ? AND id = ?", keys)
    if deleted.rowcount <= 0:
        return
    for corpus in {key.corpus for key in keys}:
        flag_duplicates(store, corpus)
    store.db.executemany("DELETE FROM runs WHERE number = ?", zip(runs_scoring(store, keys)))
    forget_annotations(store)


def carry_out(store: Store, removal: Removal) -> None:
    db = store.db
    with store.transaction():
        if removal.corpus is None:
            _remember(store, removal)
        _delete(store, removal.documents)
        if removal.corpus is not None:
            for name in {removal.corpus, *(key.corpus for key in removal.documents)}:
                if not keys_where(store, "corpus = ? LIMIT 1", name):
                    db.execute("DELETE FROM removed_documents WHERE corpus = ?", (name,))
                    db.execute("DELETE FROM corpora WHERE name = ?", (name,))


def forget_annotations(store: Store) -> None:
    """Delete the cached parses, vectors and replies of texts that are no longer stored.

    Those of joined texts go too: they name no stored text as their source, but may hold one.
    """
    store.db.execute(
        "DELETE FROM annotations WHERE source_hash NOT IN (SELECT text_hash FROM documents)"
    )


def _rebuild_text_indexes(store: Store) -> None:
    query = """
        SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING FTS%documents%'
    """
    for (name,) in store.db.execute(query).fetchall():
        table = '"' + name.replace('"', '""') + '"'
        store.db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")


def scrub(store: Store) -> bool:
    """Clear the places where old copies of rows linger, and say if that worked.

    They are the file's free pages, its log, and any full-text index that a user has added, as
    Datasette's search needs.
    """
    store.db.execute(f"PRAGMA busy_timeout = {SECONDS_FOR_READERS * 1000}")
    try:
        _rebuild_text_indexes(store)
        store.db.execute("VACUUM")
        return not store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.OperationalError:
        return False
    finally:
        store.db.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
