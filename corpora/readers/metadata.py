"""A second table that describes the texts, with a row for each writer or for each text file."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from corpora.errors import NliError
from corpora.files.archives import open_members
from corpora.files.header import Row
from corpora.files.member import Member
from corpora.files.tables import Table
from corpora.readers.columns import Columns, existing_column, tables_in
from corpora.readers.guessing import FILE_NAMES, USUAL_NAMES, WriterSearch, named_like
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

NAMES = USUAL_NAMES | {"file": "file filename file_name path file_path " + USUAL_NAMES["id"]}
DECORATION = re.compile(r"\A0+(?=\d+\Z)|(?<=\d)\.0\Z|\.(txt|xml|tei|conllu?|m2)\Z")

log = logging.getLogger("nlitool")

Rows = dict[str, dict[str, Any]]


def link_key(cell: str) -> str:
    """The same for 007, 7 and 7.0, since spreadsheets change one into another."""
    return DECORATION.sub("", cell.strip().casefold())


def metadata_tables(options: ReadOptions, otherwise: Sequence[Member] = ()) -> list[Table]:
    """The tables of `metadata=`, or else of these files. Their rows can be read many times."""
    names = dict(options.columns) | {"link": (options.join_on or "").rpartition("=")[2]}
    given = options.metadata and open_members(options.metadata, encoding=options.encoding)
    with given or nullcontext(otherwise) as members:
        tables = (table for member in members for table in tables_in(member, names))
        return [table._replace(rows=list(table.rows)) for table in tables]


def joined(texts: Columns, writers: Table, reading: Reading) -> Table:
    """The table of texts, with the columns of each text's writer added."""
    if not writers.rows:
        raise NliError(f"{writers.place} has no rows. Name the table of writers with `metadata=`.")
    writer_keys = list(dict.fromkeys(key for _, cells in writers.rows for key in cells))
    text_key, writer_key = _linking_columns(texts, writers, writer_keys, reading.options.join_on)
    of_a_text = [writer_key, *named_like(f"{USUAL_NAMES['id']} {USUAL_NAMES['text']}", writer_keys)]
    empty = {key: "" for key in writer_keys if key not in of_a_text}
    by_link: dict[str, dict[str, str]] = {}
    for line, cells in writers.rows:
        about = {key: cells.get(key, "") for key in empty}
        link = link_key(cells.get(writer_key, ""))
        if link and by_link.setdefault(link, about) != about:
            raise NliError(
                f"{writers.place}, line {line}: a second row with the {writer_key} "
                f"{cells[writer_key]!r}. Keep one, or name another column with `join_on=`."
            )
    reading.note(f"Joined with {writers.place} on {text_key!r}.")

    def rows() -> Iterator[Row]:
        matched, unmatched = 0, []
        for line, cells in texts:
            link = cells.get(text_key, "") if text_key in texts.keys else texts.table.name
            if (about := by_link.get(link_key(link), empty)) is empty:
                unmatched.append(link)
            else:
                matched += 1
            yield line, cells | {key: cell for key, cell in about.items() if not cells.get(key)}
        if unmatched:
            problem = f"no row in {writers.place}, such as the {text_key} {unmatched[0]!r}"
            if not matched and text_key in texts.keys:
                raise NliError(f"The texts of {texts.place} have {problem}. Check `join_on=`.")
            log.warning(f"{len(unmatched):,} texts of {texts.place} have {problem}.")

    return texts.table._replace(rows=rows())


def _linking_columns(
    texts: Columns, writers: Table, writer_keys: list[str], join_on: str | None
) -> tuple[str, str]:
    if join_on:
        return (
            existing_column(join_on.partition("=")[0], texts.keys, texts.place),
            existing_column(join_on.rpartition("=")[2], writer_keys, writers.place),
        )
    shared = [key for key in texts.keys if key in writer_keys and not key.startswith("column_")]
    shared = named_like(f"{USUAL_NAMES['author']} {USUAL_NAMES['id']}", shared) or shared
    # Where the texts name their writers, "id" may be a text's here and a writer's there.
    is_unclear = shared == ["id"] and named_like(USUAL_NAMES["author"], texts.keys)
    if len(shared) == 1 and not is_unclear:
        return shared[0], shared[0]
    if not shared and (files := named_like(FILE_NAMES, writer_keys)):
        return files[0], files[0]
    raise NliError(
        f"Cannot tell which column links {texts.place} ({', '.join(texts.keys)[:300]}) to "
        f"{writers.place} ({', '.join(writer_keys)[:300]}). Name it with `join_on=`; where the two "
        'tables call it differently, give both names, as in `join_on="student=id"`.'
    )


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
