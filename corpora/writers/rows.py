"""A document as a row, and rows as JSON Lines, CSV and TSV."""

import csv
import io
import json
from collections.abc import Iterable
from operator import attrgetter
from typing import IO, Any

import orjson

from corpora.document import Document
from corpora.spreadsheet import guard_row

PLAIN_COLUMNS = (
    *("corpus", "id", "l1", "l1_code", "l1_label", "l1_basis", "author"),
    *("prompt", "proficiency", "split", "date", "url", "tokens"),
)
COLUMNS = (*PLAIN_COLUMNS, "flags", "metadata", "text")

# JSON allows these raw, but `str.splitlines` and some editors would cut a record at them.
LINE_BREAKS = {mark: f"\\u{ord(mark):04x}".encode() for mark in "\x85\u2028\u2029"}

plain_values = attrgetter(*PLAIN_COLUMNS)


def flat_row(document: Document) -> tuple[Any, ...]:
    """The values of `COLUMNS`, with flags and metadata as text."""
    metadata = json.dumps(document.metadata, ensure_ascii=False) if document.metadata else None
    return (*plain_values(document), ",".join(document.flags) or None, metadata, document.text)


def write_jsonl(documents: Iterable[Document], file: IO[bytes]) -> None:
    for document in documents:
        row = dict(zip(COLUMNS, flat_row(document), strict=True))
        row["metadata"] = orjson.Fragment(row["metadata"] or "{}")
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        for mark, escape in LINE_BREAKS.items():
            if mark in document.text:
                line = line.replace(mark.encode(), escape)
        file.write(line)


def write_delimited(documents: Iterable[Document], file: IO[bytes], delimiter: str) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        writer = csv.writer(text, delimiter=delimiter)
        writer.writerow(COLUMNS)
        writer.writerows(map(guard_row, map(flat_row, documents)))
    finally:
        text.detach()  # the file is the caller's to close
