"""Deleting documents with all that hangs on them, and keeping removed ones from coming back."""

from collections.abc import Iterable

from corpora.document import Document
from corpora.store.connection import Store
from corpora.store.documents import flag_duplicates


def is_removed(store: Store, document: Document) -> bool:
    """Whether the user has removed this document or its writer, so that it must not be stored."""
    query = """
        SELECT 1 FROM removed_writers WHERE author = ?
        UNION ALL SELECT 1 FROM removed_documents WHERE corpus = ? AND id = ?
    """
    found = store.db.execute(query, (document.author, document.corpus, document.id))
    return found.fetchone() is not None


def delete_documents(store: Store, corpus: str, ids: Iterable[str]) -> int:
    """Delete the documents and all that hangs on them, and count them. They may be stored again."""
    store.db.execute("PRAGMA secure_delete = ON")
    with store.transaction():
        deleted = store.db.executemany(
            "DELETE FROM documents WHERE corpus = ? AND id = ?", ((corpus, id) for id in ids)
        ).rowcount
        if deleted:
            flag_duplicates(store, corpus)
    return deleted
