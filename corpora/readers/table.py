"""Any table with a text in each row."""

import logging
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.header import BadCells
from corpora.files.member import Member, short_names
from corpora.files.tables import Table, is_annotated, is_json, is_table
from corpora.l1 import find_l1
from corpora.privacy import names_the_writer
from corpora.readers.columns import Columns, tables_in
from corpora.readers.guessing import FILE_NAMES, WriterSearch, named_like
from corpora.readers.metadata import joined, metadata_tables
from corpora.readers.options import ReadOptions
from corpora.readers.paths import ABOUT_THE_CORPUS, Described, by_pattern
from corpora.readers.reading import Card, Reading, split_named

CARD = Card(
    name="table",
    title="Any table",
    contents="Your own texts, one in each row.",
    licence="That of the imported files; nlitool does not know it.",
    layout="a CSV, TSV, JSON Lines, JSON, xlsx, Parquet, CoNLL-U, M2 or TEI file, or a folder or "
    "archive of them.",
    tried=True,
)

L1_ADVICE = (
    "; or join a table of writers with `metadata=`; or give all texts one L1 with `l1=`; or import "
    "them with `unlabelled=True`"
)
LINES_ADVICE = "add `lines=True` if the file has one text on each line"

log = logging.getLogger("nlitool")


def read(reading: Reading) -> Iterator[Document]:
    options, files = reading.options, _files(reading)
    names = short_names([member for member, _ in files])
    writer_tables = metadata_tables(options)
    has_texts, without_texts = False, []
    for member, from_path in files:
        if files[1:] and (split := split_named(member.stem)):
            from_path.setdefault("split", split)
        positions = count(1)
        for columns in _surveyed(member, options):
            others = [table for table in writer_tables if not _is_same(table, columns.table)]
            if columns.of.get("text") in columns.keys:
                has_texts = True
                for writers in others:
                    columns = Columns(joined(columns, writers, reading), options.columns)
                defaults = _defaults(reading, columns, from_path)
                yield from _documents(reading, columns, defaults, names[member.name], positions)
            elif columns.keys and len(others) == len(writer_tables):
                without_texts.append(columns)
    if without_texts and not has_texts:
        is_text_file = files[0][0].suffix in (".txt", "")
        without_texts[0].require(["text"], f", or {LINES_ADVICE}" if is_text_file else "")
    for columns in without_texts:
        log.warning(f"Skipped {columns.place}: it has no text column; `text_column=` names one.")
        reading.skip("tables with no text column")


def _surveyed(member: Member, options: ReadOptions) -> Iterator[Columns]:
    try:
        for table in tables_in(member, options.columns, options.lines):
            yield Columns(table, options.columns)
    except BadCells as error:
        if member.suffix != ".txt":
            raise
        raise NliError(f"{error} Or {LINES_ADVICE}.") from error


def _is_same(table: Table, other: Table) -> bool:
    return Path(table.place).resolve() == Path(other.place).resolve()


def _files(reading: Reading) -> Described:
    members = reading.members
    if len(members) != 1:
        members = list(filter(_has_lines if reading.options.lines else is_table, members))
        reading.skip("files that are no tables", len(reading.members) - len(members))
    if not members:
        raise reading.wrong_layout()
    if reading.options.pattern:
        return by_pattern(reading, members, reading.options.pattern)
    return [(member, {}) for member in members]


def _has_lines(member: Member) -> bool:
    if member.suffix == ".txt":
        return not ABOUT_THE_CORPUS.match(member.stem)
    return is_annotated(member)


def _defaults(reading: Reading, columns: Columns, from_path: dict[str, Any]) -> dict[str, Any]:
    """What holds for each row that does not say otherwise. Stops where a column is unclear."""
    defaults = {name: value for name, value in from_path.items() if name != "id"}
    options = reading.options
    columns.require(["text"])
    columns.refuse_unclear(["author", "prompt", "proficiency", "split"])
    if options.l1 or "label" in defaults:
        return defaults
    if "l1" in columns.of:
        columns.require(["l1"])
        if not options.unlabelled:
            _refuse_language_of_the_texts(reading, columns)
    elif not options.unlabelled:
        defaults["label"] = _label_from_names(reading, columns)
    return defaults


def _label_from_names(reading: Reading, columns: Columns) -> str:
    """Korean.csv holds texts by Koreans, but English.csv may only say what they are written in."""
    table = columns.table
    for name in [table.name, *reversed(table.member.folders)]:
        if reading.labeller.names_l1(name) and find_l1(name) != find_l1(reading.language):
            reading.note("Took the L1 from the name of the file, its folder or its worksheet.")
            return name
    if table.has_header:
        columns.require(["l1"], L1_ADVICE)
    raise NliError(
        f"{table.place} does not give the L1 of its texts. Name it with `l1=`, or say what the "
        "file names mean with `pattern=`, or import the texts with `unlabelled=True`."
    )


def _refuse_language_of_the_texts(reading: Reading, columns: Columns) -> None:
    key = columns.of["l1"]
    if key in ("language", "lang") and "l1" not in columns.given:
        l1s = {find_l1(cells.get(key)) for cells in columns.surveyed}
        if {l1.name for l1 in l1s if l1} == {reading.language}:
            raise NliError(
                f"{columns.place}: the column {key!r} says {reading.language}, which may be the "
                "language of the texts and not their writers' L1. Name the column of L1s with "
                f"`l1_column=`{L1_ADVICE}."
            )


def _documents(
    reading: Reading,
    columns: Columns,
    defaults: dict[str, Any],
    name: str,
    positions: Iterator[int],
) -> Iterator[Document]:
    member, has_header = columns.table.member, columns.table.has_header
    needed = {columns.of[field] for field in ("text", "l1") if field in columns.of}
    if is_json(member) or not has_header:
        needed.clear()
    text_key = columns.of["text"]
    has_writers = "author" in columns.of or "writer" in defaults
    id_key = [columns.of["id"]] if "id" in columns.of else []
    # An id that was made from the file's name would hold the writer's name too.
    takes_ids = has_header or "writer" not in defaults
    search = None if has_writers else WriterSearch(columns.unused + id_key)
    ids_are_file_names = "id" not in columns.given and named_like(FILE_NAMES, id_key)
    cut_short = 0
    for (line, cells), position in zip(columns, positions, strict=False):
        if not needed <= cells.keys():  # harmless only in notes below the table
            cut_short = cut_short or line
            reading.skip(f"incomplete lines at the end of {member.name}")
            continue
        if cut_short:
            raise NliError(
                f"{columns.place}, line {cut_short}: too few cells. Put double quotes round a text "
                "that spans lines."
            )
        known = columns.described(cells)
        if defaults:
            known |= {key: value for key, value in defaults.items() if not known.get(key)}
        if search:
            search.see(cells, known["label"])
        id = columns.get(cells, "id").strip() if takes_ids else ""
        if not id:
            known["former_id"] = f"{name}/{position}"
        elif ids_are_file_names and names_the_writer(id, known):
            id, known["former_id"] = "", id
        yield reading.document(id, cells.get(text_key, ""), **known)
    if search and "author" not in columns.of:
        search.warn(columns.place)
    if has_header:
        reading.note(columns.summary())
