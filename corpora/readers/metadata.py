"""A table with a row for each text file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.tables import Table
from corpora.readers.columns import Columns
from corpora.readers.guessing import USUAL_NAMES, WriterSearch
from corpora.readers.joining import link_key, metadata_tables
from corpora.readers.reading import Reading

NAMES = USUAL_NAMES | {"file": "file filename file_name path file_path " + USUAL_NAMES["id"]}

Rows = dict[str, dict[str, Any]]


def read_writers(reading: Reading) -> Rows:
    """By writer, what the table that the user named says."""
    rows: Rows = {}
    for columns in _checked(reading, metadata_tables(reading.options), "author"):
        for line, cells in columns:
            writer, known = columns.get(cells, "author"), columns.described(cells)
            if rows.setdefault(link_key(writer), known) != known:
                raise NliError(f"{columns.place}, line {line}: a second row for {writer}.")
    return rows


def _checked(reading: Reading, tables: list[Table], link: str) -> Iterator[Columns]:
    options = reading.options
    for table in tables:
        columns = Columns(table, options.columns, NAMES)
        if columns.keys:
            columns.require([link] if options.l1 or options.unlabelled else [link, "l1"])
            columns.refuse_unclear(["author", "prompt", "proficiency", "split"])
            reading.note(columns.summary())
            yield columns


def _key(name: str) -> str:
    return name.strip().replace("\\", "/").removeprefix("./").casefold().removesuffix(".txt")


def _by_every_ending(texts: list[Member]) -> dict[str, list[Member]]:
    files = defaultdict(list)
    for member in texts:
        parts = _key(member.name).split("/")
        if parts[-1].isdigit():  # spreadsheets drop leading zeros
            files["#" + parts[-1].lstrip("0")].append(member)
        for start in range(len(parts)):
            files["/".join(parts[start:])].append(member)
    return files


def read_metadata(reading: Reading, texts: list[Member]) -> Rows:
    """By file name, what the user's table or one called metadata says, if there is one."""
    beside = reading.matching(r"metadata\.(csv|tsv|xlsx|jsonl?|parquet)")
    tables = metadata_tables(reading.options, beside)
    files = _by_every_ending(texts) if tables else {}
    rows: Rows = {}
    for columns in _checked(reading, tables, "id"):
        search = WriterSearch([] if "author" in columns.of else columns.unused)
        for line, cells in columns:
            search.see(cells, columns.get(cells, "l1"))
            name = columns.get(cells, "file") or columns.get(cells, "id")
            found = files.get(_key(name)) or files.get("#" + _key(name).lstrip("0"))
            if not found:
                reading.skip(f"rows of {columns.table.member.filename} with no file")
                continue
            if found[1:]:
                raise NliError(
                    f"{columns.place}, line {line}: {name} may be {found[0].name} or "
                    f"{found[1].name}. Give the file's folder too."
                )
            known = columns.described(cells)
            if columns.of["id"] != columns.of.get("file", columns.of["id"]):
                known["id"] = columns.get(cells, "id").strip() or name
            if rows.setdefault(found[0].name, known) != known:
                raise NliError(f"{columns.place}, line {line}: a second row for {name}. Keep one.")
        search.warn(columns.place)
    if tables and not rows:
        raise NliError(
            f"No row of {tables[0].place} names a file such as {texts[0].filename}. Name the "
            "column of file names with `id_column=`."
        )
    return rows
