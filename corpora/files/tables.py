"""The rows of a table in any of the formats that people keep tables in."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from corpora.errors import NliError
from corpora.files.delimited import read_cells
from corpora.files.header import HEADER_WITHIN, Row, column_key, header_score, name_cells
from corpora.files.member import Member, Source, as_member
from corpora.files.records import read_records
from corpora.files.sentences import read_conllu, read_line_texts, read_m2
from corpora.files.tei import is_tei, read_tei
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

CONLLU_SUFFIXES = (".conllu", ".conll")
ONLY_TEXT = {str}
WORKBOOK_START = b"PK\x03\x04"
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')

log = logging.getLogger("nlitool")


class Table(NamedTuple):
    """`name` is that of the worksheet, or of the file without its suffix."""

    member: Member
    name: str
    place: str
    rows: Iterable[Row]
    has_header: bool = True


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
    if head.startswith(WORKBOOK_START):
        return (row for table in _worksheets(member, known, columns) for row in table.rows)
    if is_json(member):
        return _as_rows(read_records(member))
    lines = (
        (number, [unguard_cell(cell) if cell[:1] == "'" else cell for cell in cells])
        for number, cells in read_cells(member, known, columns)
    )
    return name_cells(lines, member.place, known, columns)


def read_tables(member: Member, known: Collection[str], lines: bool = False) -> Iterator[Table]:
    """A table for each worksheet, or one for any other file. CoNLL-U, M2 and TEI are tables too.

    With `lines`, each line of a text file or sentence of CoNLL-U is a row.
    """
    if member.suffix in CONLLU_SUFFIXES:
        rows = read_conllu(member, by_sentence=lines)
    elif member.suffix == ".m2":
        rows = read_m2(member)
    elif is_tei(member):
        rows = read_tei(member)
    elif member.suffix == ".xml":
        raise NliError(
            f"{member.place} is XML but not TEI. Look for its format in `nlitool catalog`."
        )
    elif lines:
        rows = read_line_texts(member)
    elif member.head().startswith(WORKBOOK_START):
        return _worksheets(member, known, ())
    else:
        return iter([Table(member, member.stem, member.place, read_rows(member, known))])
    return iter([Table(member, member.stem, member.place, rows, has_header=False)])


def _worksheets(member: Member, known: Collection[str], columns: Sequence[str]) -> Iterator[Table]:
    """Every sheet that has a known column; failing that, every sheet."""
    passed, found = [], False
    for name, lines in read_sheets(member):
        top = list(islice(filter(lambda line: any(line[1]), lines), HEADER_WITHIN))
        place = f"{member.place}, sheet {name}"
        if any(header_score(cells, known) for _, cells in top):
            found = True
            yield Table(member, name, place, name_cells(chain(top, lines), place, known, columns))
        elif top:
            passed.append(name)
    if not found:
        for name, lines in read_sheets(member):
            yield Table(member, name, member.place, name_cells(lines, member.place, known, columns))
    elif passed:
        log.warning(
            f"Skipped the sheets {', '.join(passed)} of {member.place}, which have no header row "
            "with a known column."
        )


def _as_cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return cell_text(value)


def _as_rows(records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
    keys: set[str] = set()
    for number, record in records:
        if not (keys.issuperset(record) and ONLY_TEXT.issuperset(map(type, record.values()))):
            record = {
                column_key(k): v if type(v) is str else _as_cell(v) for k, v in record.items()
            }
            keys.update(record)
        yield number, record


def is_json(member: Member) -> bool:
    return "json" in member.suffix or bool(JSON_START.match(member.head()))


def is_annotated(member: Member) -> bool:
    return member.suffix in (*CONLLU_SUFFIXES, ".m2") or is_tei(member)


def is_table(member: Member) -> bool:
    """By its name; or, where it has no suffix, as a pipe has none, by beginning like JSON."""
    if not member.suffix:
        return is_json(member)
    return member.suffix in TABLE_SUFFIXES or is_annotated(member)
