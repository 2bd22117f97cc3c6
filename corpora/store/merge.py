"""Taking another store's corpora into this one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from corpora.document import Document
from corpora.errors import NliError
from corpora.outcome import REMOVED, Outcome
from corpora.progress import Progress
from corpora.store.connection import Store, among
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.documents import find_document, identical_ids, read_documents
from corpora.store.former_rows import file_of
from corpora.store.identity import contradiction, is_default_id, text_id
from corpora.store.ledger import MARK_STORED, mark_unstored
from corpora.store.listing import LISTED
from corpora.store.pages import put_pages, read_page
from corpora.store.removal import Key, Removal, is_removed, keys_where, with_translations
from corpora.store.update import OnConflict, Update

ROW = f"corpus, id, address, l1, {LISTED}"
KEY = "WHERE corpus = ? AND id = ?"
REFUSAL = {"merge": [Outcome.REJECTED.value, REMOVED]}
MARK_HELD = """
    UPDATE outcomes SET outcome = 'stored', reason = NULL WHERE corpus = ? AND outcome != 'stored'
    AND EXISTS (SELECT 1 FROM documents d WHERE d.corpus = outcomes.corpus AND d.id = outcomes.id)
"""
COUNTED_AS = {
    "added": "added",
    "unchanged": "same",
    "updated": "different",
    "kept": "different",
    "removed": "removed",
}


def _removed_there(
    store: Store, other: Store, corpora: Sequence[str]
) -> list[tuple[str, str, str | None]]:
    """Format 1 noted only "essays/3", which says nothing of another file named essays."""

    @cache
    def is_other_file(corpus: str, file: str | None) -> bool:
        query = "SELECT text_hash FROM documents WHERE corpus = ? AND instr(id, ?) = 1"
        here, there = (set(each.db.execute(query, (corpus, file))) for each in (store, other))
        return bool(here and there) and here.isdisjoint(there)

    rows = other.db.execute("SELECT corpus, id, text_hash FROM removed_documents").fetchall()
    return [
        (corpus, id, digest)
        for corpus, id, digest in rows
        if (corpus in corpora or not corpora) and (digest or not is_other_file(corpus, file_of(id)))
    ]


def their_removals(store: Store, others: Sequence[Store], corpora: Sequence[str]) -> list[Removal]:
    """The writers and the documents that the others have removed, to be removed here as well."""
    writers = {w for other in others for (w,) in other.db.execute("SELECT * FROM removed_writers")}
    written = keys_where(store, f"author IN {among(writers)}")
    keys: list[Key] = []
    for other in others:
        removed = _removed_there(store, other, corpora)
        # A default id may stand for another text here.
        named = (
            Key(corpus, id) for corpus, id, digest in removed if not (digest and is_default_id(id))
        )
        keys += named
        for corpus in {corpus for corpus, *_ in removed}:
            hashes = among(digest for name, _, digest in removed if name == corpus and digest)
            equal = keys_where(store, f"corpus = ? AND text_hash IN {hashes}", corpus)
            keys += (key for key in equal if not _has_equal(store, other, key))
    return [
        Removal(with_translations(store, written), tuple(writers)),
        Removal(with_translations(store, keys)),
    ]


def _has_equal(store: Store, other: Store, key: Key) -> bool:
    """Whether the other store has kept this document, as a copy of the text that it removed."""
    here, there = find_document(store, *key), find_document(other, *key)
    return bool(here and there and here.text_hash == there.text_hash)


def remember_removals(store: Store, other: Store, corpora: Sequence[str]) -> None:
    """Keep out of this store what the other has removed."""
    add = "INSERT OR IGNORE INTO removed_documents (corpus, id, text_hash) VALUES (?, ?, ?)"
    for corpus, id, digest in _removed_there(store, other, corpora):
        store.db.execute(
            add, (corpus, text_id(digest) if digest and is_default_id(id) else id, digest)
        )


def merge_corpus(
    store: Store,
    other: Store,
    corpus: Corpus,
    on_conflict: OnConflict,
    progress: Progress,
) -> Counter[str]:
    """Count the other's documents as added, same, different or removed."""
    if (here := add_corpus(store, corpus)).family != corpus.family:
        raise NliError(
            f"The corpus {corpus.name} holds texts of {here.family} here and of {corpus.family} in "
            f"{other.path}, so nothing was merged. Name the corpora to merge with `corpus=`."
        )
    is_fetched = _merge_rows(store, other, corpus.name)
    identical = identical_ids(store, other, corpus.name)
    counts = Counter(same=len(identical))
    written: list[Key] = []
    query = "SELECT count(*) FROM documents WHERE corpus = ?"
    (total,) = other.db.execute(query, (corpus.name,)).fetchone()

    def record(document: Document, change: str) -> None:
        counts[COUNTED_AS[change]] += 1
        key = Key(document.corpus, document.id)
        if is_fetched and change == "removed":
            mark_unstored(store, *key, REFUSAL)
        elif is_fetched and change in ("added", "updated"):
            written.append(key)

    def incoming() -> Iterator[Document]:
        other.db.create_function("is_identical", 1, identical.__contains__)
        rest = read_documents(other, "corpus = ? AND NOT is_identical(id)", [corpus.name])
        for done, document in enumerate(rest, len(identical) + 1):
            progress(done, total)
            if corpus.source == "table" and is_default_id(document.id):
                document.id, document.former_id = "", document.id
            if is_fetched and on_conflict == OnConflict.STOP and _is_other_copy(store, document):
                record(document, "kept")
            else:
                yield document

    update = Update(store, corpus.name, on_conflict, str(other.path), None, record, identical)
    update.apply(incoming())
    store.db.execute(MARK_HELD, (corpus.name,))
    for key in written:
        _copy_page(store, other, *key)
        query = f"SELECT address, l1, source, capture, record, extractor FROM outcomes {KEY}"
        if found := other.db.execute(query, key).fetchone():
            store.db.execute(MARK_STORED, (*found, *key))
    return counts


def _is_other_copy(store: Store, document: Document) -> bool:
    """Two archived copies of a page may differ. That is no conflict if they agree on the L1."""
    stored = find_document(store, document.corpus, document.id)
    return bool(stored and stored.l1 == document.l1 and contradiction(stored, document))


def _merge_rows(store: Store, other: Store, corpus: str) -> bool:
    """Take over the outcomes of a fetched corpus, and say whether it has any."""
    query = f"SELECT outcome, reason, answers, {ROW} FROM outcomes WHERE corpus = ? ORDER BY number"
    add = f"INSERT OR IGNORE INTO outcomes (outcome, reason, {ROW}) VALUES ({', '.join('?' * 12)})"
    for outcome, reason, answers, *row in other.db.execute(query, (corpus,)):
        key = (corpus, row[1])
        store.db.execute(add, ("pending" if outcome == "stored" else outcome, reason, *row))
        answers_here, reason_here = store.db.execute(
            f"SELECT answers, reason FROM outcomes {KEY}", key
        ).fetchone()
        # What a source said here stands, unless it only failed or has not been asked.
        attempts_here = json.loads(answers_here).items()
        settled = {
            source for source, (state, _) in attempts_here if state not in ("failed", "pending")
        }
        new = {s: attempt for s, attempt in json.loads(answers).items() if s not in settled}
        if reason == REMOVED:
            mark_unstored(store, *key, REFUSAL)
        elif new and reason_here != REMOVED and mark_unstored(store, *key, new):
            page = other.db.execute(f"SELECT author FROM pages {KEY}", key).fetchone()
            if page and not is_removed(store, Document(*key, "", author=page[0])):
                _copy_page(store, other, *key, author=page[0])
    found = store.db.execute("SELECT 1 FROM outcomes WHERE corpus = ?", (corpus,))
    return found.fetchone() is not None


def _copy_page(store: Store, other: Store, corpus: str, id: str, author: str | None = None) -> None:
    if page := read_page(other, corpus, id):
        put_pages(store, corpus, [(id, author, page)])
