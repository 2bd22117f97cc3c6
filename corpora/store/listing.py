"""A manifest entered in the store, and which of its rows are left to ask for."""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from corpora.l1 import find_l1
from corpora.manifest import Row
from corpora.outcome import BAD_ADDRESS, REMOVED
from corpora.store.connection import Store

CHANGED = "changed"
LISTED = "listed_l1, listed_capture, listed_hash, listed_source, listed_record, listed_extra"
IN_MANIFEST = "number IN temp.listed_numbers"
HAS_CHANGED = """listed_hash != (
    SELECT text_hash FROM documents d WHERE d.corpus = outcomes.corpus AND d.id = outcomes.id)"""

# A later manifest adds to what is known of a row. A new pin is a new question to the sources.
NEW_PIN = "excluded.listed_capture IS NOT NULL AND excluded.listed_capture IS NOT listed_capture"
ENTER = f"""
    INSERT INTO outcomes (corpus, id, address, outcome, reason, l1, {LISTED})
    SELECT ?, id, address, iif(sound, 'pending', 'rejected'), iif(sound, NULL, '{BAD_ADDRESS}'),
        l1, l1, capture, hash, source, record, extra
    FROM temp.listed WHERE true
    ON CONFLICT (corpus, id) DO UPDATE SET
        l1 = iif(outcome = 'stored', l1, coalesce(excluded.l1, l1)),
        answers = iif({NEW_PIN}, '{{}}', answers),
        listed_l1 = coalesce(excluded.listed_l1, listed_l1),
        listed_hash = coalesce(excluded.listed_hash, listed_hash),
        listed_extra = coalesce(excluded.listed_extra, listed_extra),
        listed_capture = coalesce(excluded.listed_capture, listed_capture),
        listed_source = iif({NEW_PIN}, excluded.listed_source, listed_source),
        listed_record = iif({NEW_PIN}, excluded.listed_record, listed_record)
    WHERE excluded.listed_l1 IS NOT NULL AND excluded.listed_l1 IS NOT listed_l1
        OR excluded.listed_hash IS NOT NULL AND excluded.listed_hash IS NOT listed_hash
        OR excluded.listed_extra IS NOT NULL AND excluded.listed_extra IS NOT listed_extra
        OR {NEW_PIN}
"""


@cache
def l1_name(label: str | None) -> str | None:
    return l1.name if (l1 := find_l1(label)) else label


def _row(store: Store, corpus: str, column: str, value: int | str) -> Row | None:
    query = f"SELECT address, {LISTED}, id, outcome FROM outcomes WHERE corpus = ? AND {column} = ?"
    if not (found := store.db.execute(query, (corpus, value)).fetchone()):
        return None
    *plain, extra, id, outcome = found
    row = Row(*plain)
    row.extra, row.id, row.failed_before = json.loads(extra or "{}"), id, outcome == "failed"
    return row


def find_row(store: Store, corpus: str, id: str) -> Row | None:
    return _row(store, corpus, "id", id)


def numbered_row(store: Store, corpus: str, number: int) -> Row | None:
    """None if the corpus has been removed meanwhile."""
    return _row(store, corpus, "number", number)


def _cells(rows: Iterable[Row]) -> Iterator[tuple[Any, ...]]:
    for r in rows:
        extra = json.dumps(r.extra, ensure_ascii=False) if r.extra else None
        pin = (r.capture, r.hash, r.source, r.record)
        yield (r.id or r.address, r.address, bool(r.id), l1_name(r.l1), *pin, extra)


class Listing:
    """The rows of one manifest, as this connection sees them. One with no `id` is rejected."""

    def __init__(self, store: Store, corpus: str, rows: Iterable[Row]) -> None:
        self.store, self.corpus, db = store, corpus, store.db
        db.executescript("""
            DROP TABLE IF EXISTS temp.listed;
            DROP TABLE IF EXISTS temp.listed_numbers;
            CREATE TEMP TABLE listed (
                id TEXT UNIQUE, address, sound, l1, capture, hash, source, record, extra);
            CREATE TEMP TABLE listed_numbers (number INTEGER PRIMARY KEY);
        """)
        db.execute("BEGIN")  # a temporary table only, so other writers need not wait
        with db:
            marks = ", ".join("?" * 9)
            db.executemany(f"INSERT OR IGNORE INTO temp.listed VALUES ({marks})", _cells(rows))

    def enter(self) -> None:
        """Give each row an outcome, unless it has one."""
        with self.store.transaction():
            self.store.db.execute(ENTER, (self.corpus,))
            self.store.db.execute(
                "INSERT INTO temp.listed_numbers SELECT number FROM temp.listed "
                "CROSS JOIN outcomes ON corpus = ? AND outcomes.id = listed.id",
                (self.corpus,),
            )

    def reopen(self, reasons: Sequence[str]) -> None:
        """Forget the answers of rows that have one of these reasons or outcomes."""
        self.store.db.execute(
            f"""
            WITH named AS (SELECT value FROM json_each(?))
            UPDATE outcomes SET outcome = 'pending', reason = NULL, answers = '{{}}'
            WHERE {IN_MANIFEST} AND outcome != 'stored' AND reason IS NOT '{BAD_ADDRESS}'
                AND (reason IN named OR outcome IN named)
            """,
            (json.dumps(list(reasons)),),
        )

    def left(
        self, source: str, *, pinned: bool | None = None, again: Sequence[str] = ()
    ) -> Sequence[int]:
        """The numbers of the rows that `source` has yet to answer.

        Those that failed come last and shuffled, so that a few hopeless ones cannot stop every run.
        `pinned` takes only the rows that are, or are not, pinned to that source. `again` may hold
        "stored" or "changed", to take such rows as well.
        """
        stored = "true" if "stored" in again else HAS_CHANGED if CHANGED in again else "false"
        query = f"""
            SELECT number FROM outcomes WHERE {IN_MANIFEST} AND CASE outcome
                WHEN 'stored' THEN {stored}
                ELSE coalesce(reason, '') NOT IN ('{BAD_ADDRESS}', '{REMOVED}') AND 'failed' =
                    coalesce(json_extract(answers, '$."' || :source || '"[0]'), 'failed')
                END AND (:pinned IS NULL OR :pinned = (listed_source IS :source))
            ORDER BY outcome = 'failed', iif(outcome = 'failed', random(), number)
        """
        found = self.store.db.execute(query, {"source": source, "pinned": pinned})
        return array("q", (number for (number,) in found))

    def has_pins(self, source: str) -> bool:
        query = "SELECT 1 FROM temp.listed WHERE source = ?"
        return self.store.db.execute(query, (source,)).fetchone() is not None

    def outcomes(self) -> Counter[str]:
        query = f"SELECT outcome, count(*) FROM outcomes WHERE {IN_MANIFEST} GROUP BY 1"
        return Counter(dict(self.store.db.execute(query).fetchall()))
