"""Taking another store's corpora into this one."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from corpora.document import Document
from corpora.errors import NliError
from corpora.outcome import REMOVED, Outcome
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.documents import flag_duplicates, put_documents, read_documents
from corpora.store.ledger import MARK_STORED, mark_unstored
from corpora.store.listing import LISTED
from corpora.store.pages import put_pages, read_page
from corpora.store.removal import Key, Removal, is_removed, keys_where, with_translations

ROW = f"corpus, id, address, l1, {LISTED}"
KEY = "WHERE corpus = ? AND id = ?"
REFUSAL = {"merge": [Outcome.REJECTED.value, REMOVED]}


def count_documents(store: Store, corpus: str) -> int:
    query = "SELECT count(*) FROM documents WHERE corpus = ?"
    return store.db.execute(query, (corpus,)).fetchone()[0]


def their_removals(store: Store, others: Sequence[Store], corpora: Sequence[str]) -> list[Removal]:
    """The writers and the documents that the others have removed, to be removed here as well."""
    writers = {w for other in others for (w,) in other.db.execute("SELECT * FROM removed_writers")}
    keys = [
        key
        for other in others
        for key in map(Key._make, other.db.execute("SELECT corpus, id FROM removed_documents"))
        if key.corpus in corpora or not corpora
    ]
    listed = json.dumps(list(writers))
    written = keys_where(store, "author IN (SELECT value FROM json_each(?))", listed)
    return [
        Removal(with_translations(store, written), tuple(writers)),
        Removal(with_translations(store, keys)),
    ]


def merge_corpus(
    store: Store, other: Store, corpus: Corpus, advance: Callable[[], None]
) -> Counter[str]:
    """Count the other's documents as added, same, different (this store's stays) or removed."""
    if (own := add_corpus(store, corpus)).family != corpus.family:
        raise NliError(
            f"The corpus {corpus.name} holds texts of {own.family} here and of {corpus.family} in "
            f"{other.path}, so nothing was merged. Name the corpora to merge with --corpus."
        )
    _merge_rows(store, other, corpus.name)
    counts: Counter[str] = Counter()
    for document in read_documents(other, "corpus = ?", [corpus.name]):
        counts[_merge_document(store, other, document)] += 1
        advance()
    flag_duplicates(store, corpus.name)
    return counts


def _merge_rows(store: Store, other: Store, corpus: str) -> None:
    query = f"SELECT outcome, reason, answers, {ROW} FROM outcomes WHERE corpus = ? ORDER BY number"
    add = f"INSERT OR IGNORE INTO outcomes (outcome, reason, {ROW}) VALUES ({', '.join('?' * 12)})"
    for outcome, reason, answers, *row in other.db.execute(query, (corpus,)):
        key = (corpus, row[1])
        store.db.execute(add, ("pending" if outcome == "stored" else outcome, reason, *row))
        own_answers, own_reason = store.db.execute(
            f"SELECT answers, reason FROM outcomes {KEY}", key
        ).fetchone()
        own = json.loads(own_answers)
        # A source's answer here stands, unless it is only a failure.
        new = {
            s: a for s, a in json.loads(answers).items() if own.get(s, ["failed"])[0] == "failed"
        }
        if reason == REMOVED:
            mark_unstored(store, *key, REFUSAL)
        elif new and own_reason != REMOVED and mark_unstored(store, *key, new):
            page = other.db.execute(f"SELECT author FROM pages {KEY}", key).fetchone()
            if page and not is_removed(store, Document(*key, "", author=page[0])):
                _copy_page(store, other, *key, author=page[0])


def _copy_page(store: Store, other: Store, corpus: str, id: str, author: str | None = None) -> None:
    if page := read_page(other, corpus, id):
        put_pages(store, corpus, [(id, author, page)])


def _merge_document(store: Store, other: Store, document: Document) -> str:
    key = (document.corpus, document.id)
    if own := store.db.execute(f"SELECT text_hash FROM documents {KEY}", key).fetchone():
        store.db.execute(f"UPDATE outcomes SET outcome = 'stored', reason = NULL {KEY}", key)
        return "same" if own[0] == document.text_hash else "different"
    if is_removed(store, document):
        mark_unstored(store, *key, REFUSAL)
        return "removed"
    put_documents(store, [document])
    _copy_page(store, other, *key)
    query = f"SELECT source, capture, record, extractor FROM outcomes {KEY}"
    pin = other.db.execute(query, key).fetchone()
    store.db.execute(MARK_STORED, (document.l1, *(pin or [None] * 4), *key))
    return "added"
