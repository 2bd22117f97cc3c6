"""A document as a row, and rows as JSON Lines, CSV and TSV."""

import json
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import IO, Any

import orjson

from corpora.document import Document
from corpora.spreadsheet import guard_row

PLAIN_COLUMNS = (
    "corpus",
    "id",
    "l1",
    "l1_code",
    "l1_label",
    "l1_basis",
    "author",
    "prompt",
    "proficiency",
    "split",
    "date",
    "url",
    "tokens",
)
COLUMNS = (*PLAIN_COLUMNS, "flags", "metadata", "text", "family", "language")

# JSON allows these raw, but `str.splitlines` and some editors would cut a record at them.
LINE_BREAKS = {mark: f"\\u{ord(mark):04x}".encode() for mark in "\x85\u2028\u2029"}

plain_values = attrgetter(*PLAIN_COLUMNS)


def flat_row(document: Document) -> tuple[Any, ...]:
    """The values of `COLUMNS`, with flags and metadata as text."""
    metadata = json.dumps(document.metadata, ensure_ascii=False) if document.metadata else None
    last = (document.text, document.family, document.language)
    return (*plain_values(document), ",".join(document.flags) or None, metadata, *last)


def write_jsonl(documents: Iterable[Document], file: IO[bytes]) -> None:
    row: dict[str, Any] = {}  # filling one again is quicker than making one for each document
    for document in documents:
        row.update(zip(COLUMNS, flat_row(document), strict=False))
        row["metadata"] = orjson.Fragment(row["metadata"] or "{}")
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        for mark, escape in LINE_BREAKS.items():
            if mark in document.text:
                line = line.replace(mark.encode(), escape)
        file.write(line)


def write_delimited(documents: Iterable[Document], file: IO[bytes], delimiter: str) -> None:
    """The bytes of `csv.writer`, which takes over twice as long on texts."""

    def quoted(cell: str) -> str:
        if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell:
            return '"' + cell.replace('"', '""') + '"'
        return cell

    for row in chain([COLUMNS], map(flat_row, documents)):
        cells = ["" if cell is None else quoted(str(cell)) for cell in guard_row(row)]
        file.write((delimiter.join(cells) + "\r\n").encode())
