"""Opening the store: one SQLite file in WAL mode with a schema version."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from corpora.errors import NliError

APPLICATION_ID = 0x4E4C4931  # "NLI1"
SCHEMA_VERSION = 2
OLDEST_SQLITE = (3, 26)
SCHEMA = Path(__file__).with_name("schema")
WAIT_SECONDS = 60
CACHE_KB = 16_000

FROM_FORMAT_1 = (
    "ALTER TABLE corpora ADD COLUMN language TEXT NOT NULL DEFAULT 'English'",
    "ALTER TABLE documents ADD COLUMN origin TEXT",
    "ALTER TABLE removed_documents ADD COLUMN text_hash TEXT",
    "CREATE INDEX removed_texts ON removed_documents (text_hash)",
)
# A store that cannot be written is shown in the new format, to this connection alone.
VIEWS_OF_FORMAT_1 = """
    CREATE TEMP VIEW corpora AS SELECT *, 'English' AS language FROM main.corpora;
    CREATE TEMP VIEW documents AS SELECT *, NULL AS origin FROM main.documents;
    CREATE TEMP VIEW removed_documents AS SELECT *, NULL AS text_hash FROM main.removed_documents;
"""

DatabaseError = sqlite3.DatabaseError

# Without an adapter, sqlite3 looks for one in three more places for each NULL that it binds.
sqlite3.register_adapter(type(None), {None: None}.get)


def _address(path: Path) -> str:
    """To read a store in WAL mode, SQLite makes files beside it, unless told that it is fixed."""
    path = path.resolve()
    fixed = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return f"{path.as_uri()}?immutable=1" if fixed and path.exists() else path.as_uri()


def literal(text: str) -> str:
    """Any text as an SQL value."""
    return f"CAST(x'{text.encode(errors='surrogatepass').hex()}' AS TEXT)"


def among(values: Iterable[str]) -> str:
    """An SQL list of texts, to follow IN. Old SQLites bind only 999 values, and may lack JSON."""
    return f"({', '.join(map(literal, values))})"


class Store:
    """The store at `path`, else at $NLITOOL_DB, else at nli.db."""

    def __init__(self, path: str | os.PathLike[str] | None = None, *, create: bool = False) -> None:
        self.path = Path(path or os.environ.get("NLITOOL_DB") or "nli.db").expanduser()
        self._is_viewed = False
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise NliError(
                f"nlitool needs SQLite 3.26 or later, but Python has {sqlite3.sqlite_version}. "
                "A Python from conda or uv brings its own."
            )
        if not create and not self.path.exists():
            raise NliError(
                f"There is no store at {self.path}. Make one with `nlitool import` or "
                "`nlitool fetch`, or name another with `db=`."
            )
        try:
            self.db = sqlite3.connect(
                _address(self.path), timeout=WAIT_SECONDS, isolation_level=None, uri=True
            )
            self._prepare()
        except sqlite3.DatabaseError as error:
            raise NliError(
                f"Cannot open {self.path} as a store: {error}. Check the path, or name another "
                "with `db=`."
            ) from error

    def _prepare(self) -> None:
        if sqlite3.sqlite_version_info < (3, 32):
            self.db.create_function("iif", 3, lambda test, yes, no: yes if test else no)
        if self._is_empty():
            self._create_schema()
        if self._pragma("application_id") != APPLICATION_ID:
            raise NliError(f"{self.path} is another program's database. Name a store with `db=`.")
        if (version := self._pragma("user_version")) > SCHEMA_VERSION:
            raise NliError(
                f"{self.path} has store format {version}, and this nlitool reads up to "
                f"{SCHEMA_VERSION}. Upgrade nlitool."
            )
        if version == 1:
            self._migrate()
        if not self._has_corpora():  # a first import may have been killed
            self._try_journal("WAL")
        self.db.execute("PRAGMA synchronous = NORMAL")

    def _migrate(self) -> None:
        try:
            with self.transaction():
                if self._pragma("user_version") == 1:  # unless another process was quicker
                    for statement in FROM_FORMAT_1:
                        self.db.execute(statement)
                    self.db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_READONLY"):
                raise
            self.db.executescript(VIEWS_OF_FORMAT_1)
            self._is_viewed = True

    def _has_corpora(self) -> bool:
        return self.db.execute("SELECT 1 FROM corpora").fetchone() is not None

    def _try_journal(self, mode: str) -> None:
        with suppress(sqlite3.OperationalError):  # while another process has the store open
            self.db.execute(f"PRAGMA journal_mode = {mode}").fetchall()

    def _pragma(self, name: str) -> int:
        return self.db.execute(f"PRAGMA {name}").fetchone()[0]

    def _is_empty(self) -> bool:
        return self.db.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def _create_schema(self) -> None:
        self.db.execute("PRAGMA page_size = 16384")
        self.db.execute("PRAGMA journal_mode = WAL")
        tables = "\n".join(path.read_text("utf-8") for path in sorted(SCHEMA.glob("*.sql")))
        try:
            self.db.executescript(
                f"BEGIN IMMEDIATE; {tables} PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
            )
        except sqlite3.OperationalError:
            self.db.rollback()
            if self._is_empty():  # otherwise another process has just made the store
                raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes, or none. An inner block joins the outer one."""
        if self._is_viewed:
            raise NliError(f"{self.path} is read-only. Work on a copy, and name it with `db=`.")
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextmanager
    def large_transaction(self) -> Iterator[None]:
        """A store with nothing to read yet is filled directly, where WAL would write all twice."""
        self.db.execute(f"PRAGMA cache_size = -{CACHE_KB}")
        if not self._has_corpora():
            self._try_journal("DELETE")
        try:
            with self.transaction():
                yield
        finally:
            self._try_journal("WAL")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
