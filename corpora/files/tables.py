"""The rows of a table in any of the formats that people keep tables in."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from corpora.files.delimited import read_cells
from corpora.files.header import HEADER_WITHIN, Row, column_key, header_score, name_cells
from corpora.files.member import Member, Source, as_member
from corpora.files.records import read_records
from corpora.files.workbooks import cell_text, read_parquet, read_sheets
from corpora.spreadsheet import unguard_cell

TABLE_SUFFIXES = {
    ".csv",
    ".tsv",
    ".tab",
    ".json",
    ".jsonl",
    ".ndjson",
    ".xlsx",
    ".xlsm",
    ".parquet",
}

JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')

log = logging.getLogger("nlitool")


def read_rows(
    source: Source, known: Collection[str] = (), columns: Sequence[str] = ()
) -> Iterator[Row]:
    """Stream (line number, {column key: cell}) from CSV, TSV, JSON, JSON Lines, xlsx or Parquet.

    Cells are strings, and a row that ends early lacks the later keys. `known` holds column keys
    (see `column_key`) by which the header is told from a title; what lies above it is skipped, as
    are empty rows. `columns` names the cells of a file in which no such header is found.
    """
    member = as_member(source)
    head = member.head()
    if head.startswith(b"PAR1\x15"):
        return _as_rows(read_parquet(member))
    if head.startswith(b"PK\x03\x04"):
        return _workbook_rows(member, known, columns)
    if is_json(member):
        return _as_rows(read_records(member))
    lines = (
        (number, [unguard_cell(cell) if cell[:1] == "'" else cell for cell in cells])
        for number, cells in read_cells(member, known, columns)
    )
    return name_cells(lines, member.place, known, columns)


def _workbook_rows(member: Member, known: Collection[str], columns: Sequence[str]) -> Iterator[Row]:
    """Every sheet that has a known column; failing that, the first."""
    found, passed = False, []
    for name, lines in read_sheets(member):
        top = list(islice(lines, HEADER_WITHIN))
        if any(header_score(cells, known) for _, cells in top):
            found = True
            yield from name_cells(chain(top, lines), f"{member.place}, {name}", known, columns)
        elif top:
            passed.append(name)
    if not found:
        for _, lines in islice(read_sheets(member), 1):
            yield from name_cells(lines, member.place, known, columns)
    elif passed:
        log.info("%s: no table of texts in the sheets %s.", member.place, ", ".join(passed))


def _as_cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return cell_text(value)


def _as_rows(records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
    for number, record in records:
        cells = {column_key(k): v if type(v) is str else _as_cell(v) for k, v in record.items()}
        yield number, cells


def is_json(member: Member) -> bool:
    return "json" in member.suffix or bool(JSON_START.match(member.head()))


def is_table(member: Member) -> bool:
    """By its name; or, where it has no suffix, as a pipe has none, by beginning like JSON."""
    return member.suffix in TABLE_SUFFIXES or (not member.suffix and is_json(member))
