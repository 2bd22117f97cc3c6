"""Reading what a corpus holds or was asked to hold: for its status, and for manifests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora.manifest import Row
from corpora.outcome import BAD_ADDRESS, REMOVED
from corpora.privacy import public_file_id, public_id
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora

FILE_SUFFIX = re.compile(r"\.(txt|docx?|pdf|rtf|odt|xml|html?)$", re.IGNORECASE)
FETCHED = "outcomes o LEFT JOIN documents d USING (corpus, id) WHERE corpus = :corpus"
IMPORTED = """documents d WHERE corpus = :corpus
    AND NOT EXISTS (SELECT 1 FROM outcomes o WHERE o.corpus = d.corpus AND o.id = d.id)"""


class OutcomeCount(NamedTuple):
    outcome: str
    reason: str | None
    l1: str | None
    rows: int


class RowOutcome(NamedTuple):
    id: str
    address: str
    outcome: str
    reason: str | None
    l1: str | None
    source: str | None
    capture: str | None


def tally_outcomes(store: Store, corpus: str) -> list[OutcomeCount]:
    """A corpus that was imported, not fetched, counts as stored."""
    query = "SELECT outcome, reason, l1, count(*) FROM outcomes WHERE corpus = ? GROUP BY 1, 2, 3"
    imported = "SELECT 'stored', NULL, l1, count(*) FROM documents WHERE corpus = ? GROUP BY l1"
    found = store.db.execute(query, (corpus,)).fetchall() or store.db.execute(imported, (corpus,))
    return [OutcomeCount(*row) for row in found]


def row_outcomes(store: Store, corpus: str) -> Iterator[RowOutcome]:
    query = f"SELECT {', '.join(RowOutcome._fields)} FROM outcomes"
    if not store.db.execute(f"{query} WHERE corpus = ?", (corpus,)).fetchone():
        query = "SELECT id, coalesce(url, id), 'stored', NULL, l1, NULL, NULL FROM documents"
    found = store.db.execute(f"{query} WHERE corpus = ? ORDER BY number", (corpus,))
    return map(RowOutcome._make, found)


class Holding(NamedTuple):
    id: str
    address: str
    outcome: str
    reason: str | None
    l1: str | None
    listed_l1: str | None
    listed_hash: str | None
    text: str | None


def _address(store: Store, corpus: str) -> str:
    """The SQL for an imported document's address. A file's name may hold its writer's."""
    (found,) = find_corpora(store, [corpus])
    if found.source not in ("folder", "table"):
        return "coalesce(url, id)"

    def public(id: str, author: str | None, label: str | None) -> str:
        is_file = found.source == "folder" or FILE_SUFFIX.search(id)
        if is_file and (hidden := public_file_id(id, label)) != id:
            return hidden
        return public_id(id, author, found.family)

    store.db.create_function("public_id", 3, public)
    return "coalesce(url, public_id(id, author, l1_label))"


def read_holdings(store: Store, corpus: str) -> Iterator[Holding]:
    address = _address(store, corpus)
    query = f"""
        SELECT id, address, outcome, reason, o.l1, listed_l1, listed_hash, text FROM {FETCHED}
        UNION ALL SELECT id, {address}, 'stored', NULL, l1, NULL, NULL, text FROM {IMPORTED}
    """
    return map(Holding._make, store.db.execute(query, {"corpus": corpus}))


def manifest_rows(store: Store, corpus: str, unstored: bool) -> Iterator[Row]:
    """The stored rows, pinned, by address; with `unstored`, also the rest as they were listed."""
    address = _address(store, corpus)
    query = f"""
        SELECT address, o.l1, capture, text_hash, iif(capture IS NULL, NULL, source), record
            FROM {FETCHED} AND outcome = 'stored'
        UNION ALL SELECT {address}, l1, NULL, text_hash, NULL, NULL FROM {IMPORTED}
        UNION ALL SELECT address, l1, listed_capture, listed_hash, listed_source, listed_record
            FROM outcomes WHERE :unstored AND corpus = :corpus AND outcome != 'stored'
            AND coalesce(reason, '') NOT IN ('{BAD_ADDRESS}', '{REMOVED}')
        ORDER BY 1
    """
    found = store.db.execute(query, {"corpus": corpus, "unstored": unstored})
    return (Row(*cells) for cells in found)


def extractor_versions(store: Store, corpus: str) -> list[str]:
    query = "SELECT DISTINCT extractor FROM outcomes WHERE corpus = ? AND outcome = 'stored'"
    return sorted(name for (name,) in store.db.execute(query, (corpus,)) if name)
