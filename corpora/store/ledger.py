"""Recording what the sources had. An outcome and its document are one transaction."""

import json
from typing import Self

from corpora.document import Document
from corpora.manifest import Row
from corpora.outcome import REMOVED, Attempt, Outcome, Page
from corpora.store.connection import Store
from corpora.store.documents import flag_duplicates, put_documents
from corpora.store.pages import put_pages
from corpora.store.removal import is_removed

BATCH = 32

Attempts = dict[str, list[str]]  # each source's outcome and reason

MARK_STORED = """
    UPDATE outcomes SET outcome = 'stored', reason = NULL, answers = '{}',
        address = coalesce(?, address), l1 = ?, source = ?, capture = ?, record = ?, extractor = ?
    WHERE corpus = ? AND id = ?
"""


def mark_unstored(store: Store, corpus: str, id: str, new: Attempts) -> bool:
    """Add the sources' attempts to a row's own, and say if it took them: a stored row does not."""
    found = store.db.execute(
        "SELECT number, answers FROM outcomes WHERE corpus = ? AND id = ? AND outcome != 'stored'",
        (corpus, id),
    ).fetchone()
    if found is None:
        return False
    attempts = json.loads(found[1]) | new
    source, (outcome, reason) = min(
        attempts.items(), key=lambda item: (item[1][1] != REMOVED, Outcome(item[1][0]).rank)
    )
    store.db.execute(
        "UPDATE outcomes SET outcome = ?, reason = ?, source = ?, answers = ? WHERE number = ?",
        (outcome, reason, source.partition(":")[0], json.dumps(attempts), found[0]),
    )
    return True


def settle(store: Store, corpus: str) -> None:
    """Flag duplicates if documents have come since the last time, also in a run that was killed."""
    with store.transaction():
        if store.db.execute("DELETE FROM unsettled WHERE corpus = ?", (corpus,)).rowcount:
            flag_duplicates(store, corpus)


class Ledger:
    """Takes one source's attempts and commits them in small batches, and when its block ends."""

    def __init__(self, store: Store, corpus: str, source: str, keep_pages: bool = True) -> None:
        self.store, self.corpus, self.source, self.keep_pages = store, corpus, source, keep_pages
        self._waiting: list[tuple[str, Attempt]] = []

    def record(self, row: Row, attempt: Attempt) -> None:
        self._waiting.append((row.id, attempt))
        if len(self._waiting) >= BATCH:
            self.commit()

    def commit(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return
        store, corpus = self.store, self.corpus
        documents: list[Document] = []
        pages: list[tuple[str, str | None, Page]] = []
        with store.transaction():
            for id, attempt in waiting:
                document, page = attempt.document, attempt.page
                subject = document or Document(corpus, id, "", author=attempt.author)
                subject.corpus, subject.id = corpus, id
                if (document or page) and is_removed(store, subject):
                    mark_unstored(store, corpus, id, {self.source: [Outcome.REJECTED, REMOVED]})
                    continue
                if document:
                    documents.append(document)
                    origin = page or Page("", b"", self.source)
                    pin = (origin.source, origin.capture, origin.record, attempt.extractor)
                    store.db.execute(MARK_STORED, (attempt.address, document.l1, *pin, corpus, id))
                elif not mark_unstored(
                    store, corpus, id, {self.source: [attempt.outcome, attempt.reason or ""]}
                ):
                    continue
                if page and self.keep_pages:
                    pages.append((id, attempt.author, page))
            put_pages(store, corpus, pages)
            if documents:
                put_documents(store, documents)
                store.db.execute("INSERT OR IGNORE INTO unsettled VALUES (?)", (corpus,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.commit()
