"""A manifest entered in the store, and which of its rows are left to ask for."""

import hashlib
import heapq
import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from corpora.l1 import find_l1
from corpora.manifest import Row
from corpora.outcome import BAD_ADDRESS, REMOVED
from corpora.store.connection import Store, among

CHANGED = "changed"
LISTED = "listed_l1, listed_capture, listed_hash, listed_source, listed_record, listed_extra"
IN_MANIFEST = "number IN (SELECT number FROM temp.listed_numbers WHERE is_taken)"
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
        address = iif(outcome != 'stored' AND {NEW_PIN}, excluded.address, address),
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
IS_PINNED = "listed_source IS :source"
IS_UNSETTLED = """instr(answers, :key || '"pending"')"""
IS_OPEN = f"""(instr(answers, :key) = 0 OR instr(answers, :key || '"failed"') OR {IS_UNSETTLED})"""


class Stage(Enum):
    """Which of the rows that are left a source gets in a turn. Each is a condition in SQL."""

    ALL = "true"
    PINNED = f"{IS_PINNED} AND NOT {IS_UNSETTLED}"
    # Those for which the index is worth asking before the pages are.
    WITHOUT_CAPTURE = f"""outcome != 'stored' AND NOT {IS_UNSETTLED}
        AND (listed_capture IS NULL OR coalesce(listed_source, :source) != :source)"""
    UNPINNED = f"NOT {IS_PINNED} AND NOT {IS_UNSETTLED}"
    # Some captures are broken for good, and another may stand in unless the row is pinned.
    UNSETTLED = f"""{IS_UNSETTLED}
        OR NOT {IS_PINNED} AND instr(answers, :key || '"failed", "http_5')"""


@cache
def l1_name(label: str | None) -> str | None:
    return l1.name if (l1 := find_l1(label)) else label


def _row(store: Store, corpus: str, column: str, value: int | str) -> Row | None:
    query = f"SELECT address, {LISTED}, id, answers FROM outcomes WHERE corpus = ? AND {column} = ?"
    if not (found := store.db.execute(query, (corpus, value)).fetchone()):
        return None
    *plain, extra, id, attempts = found
    row = Row(*plain)
    row.id, row.extra, row.attempts = id, json.loads(extra or "{}"), json.loads(attempts)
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


class ListedTally(NamedTuple):
    """How many rows have an outcome, an L1 in the manifest, and an L1 in the store."""

    outcome: str
    listed_l1: str | None
    l1: str | None
    rows: int

    @property
    def is_left(self) -> bool:
        return self.outcome in ("failed", "pending")


class Listing:
    """The rows of one manifest, as this connection sees them. One with no `id` is rejected."""

    def __init__(self, store: Store, corpus: str, rows: Iterable[Row]) -> None:
        self.store, self.corpus, db = store, corpus, store.db
        db.executescript("""
            DROP TABLE IF EXISTS temp.listed;
            DROP TABLE IF EXISTS temp.listed_numbers;
            CREATE TEMP TABLE listed (
                id TEXT UNIQUE, address, sound, l1, capture, hash, source, record, extra);
            CREATE TEMP TABLE listed_numbers (number INTEGER PRIMARY KEY, is_taken, again);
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
                "INSERT INTO temp.listed_numbers SELECT number, 1, 0 FROM temp.listed "
                "CROSS JOIN outcomes ON corpus = ? AND outcomes.id = listed.id",
                (self.corpus,),
            )

    def narrow(self, size: int) -> None:
        """Keep a random sample of the rows. It is the same each time, and a larger one holds it."""
        rows = self.store.db.execute(f"SELECT id, number FROM outcomes WHERE {IN_MANIFEST}")
        sample = heapq.nsmallest(size, rows, key=lambda r: hashlib.sha256(r[0].encode()).digest())
        numbers = ", ".join(str(number) for _, number in sample)
        self.store.db.execute(f"UPDATE temp.listed_numbers SET is_taken = number IN ({numbers})")

    def reopen(self, reasons: Sequence[str]) -> None:
        """Have the rows with these reasons or outcomes asked for again, or those `CHANGED`."""
        self.store.db.execute(f"""
            UPDATE outcomes SET outcome = 'pending', reason = NULL, answers = '{{}}'
            WHERE {IN_MANIFEST} AND outcome != 'stored' AND reason IS NOT '{BAD_ADDRESS}'
                AND (reason IN {among(reasons)} OR outcome IN {among(reasons)})
        """)
        if "stored" in reasons or CHANGED in reasons:
            self.store.db.execute(f"""
                UPDATE temp.listed_numbers SET again = 1 WHERE number IN (
                    SELECT number FROM outcomes WHERE {IN_MANIFEST} AND outcome = 'stored'
                    AND {"true" if "stored" in reasons else HAS_CHANGED})
            """)

    def left(self, source: str, stage: Stage = Stage.ALL, *, stored: bool = True) -> Sequence[int]:
        """The numbers of the rows to ask `source` for; with `stored`, also reopened stored ones.

        Those that failed come last and shuffled, so that a few hopeless ones cannot stop every run.
        """
        query = f"""
            SELECT number FROM temp.listed_numbers CROSS JOIN outcomes USING (number)
            WHERE is_taken AND CASE outcome
                WHEN 'stored' THEN again AND :stored
                ELSE coalesce(reason, '') NOT IN ('{BAD_ADDRESS}', '{REMOVED}') AND {IS_OPEN}
                END AND ({stage.value})
            ORDER BY outcome = 'failed', CASE outcome WHEN 'failed' THEN random() ELSE number END
        """
        values = {"source": source, "key": f"{json.dumps(source)}: [", "stored": stored}
        return array("q", (number for (number,) in self.store.db.execute(query, values)))

    def has_pins(self, source: str) -> bool:
        query = "SELECT 1 FROM temp.listed WHERE source = ?"
        return self.store.db.execute(query, (source,)).fetchone() is not None

    def tally(self, whole_manifest: bool = False) -> list[ListedTally]:
        """Count the rows of the sample, if one was taken and not the `whole_manifest` is wanted."""
        query = """
            SELECT outcome, listed_l1, l1, count(*) FROM temp.listed_numbers
            CROSS JOIN outcomes USING (number) WHERE ? OR is_taken GROUP BY 1, 2, 3
        """
        return list(map(ListedTally._make, self.store.db.execute(query, (whole_manifest,))))
