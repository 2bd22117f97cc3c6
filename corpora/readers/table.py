"""Any table with a text in each row."""

import logging
from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.member import Member, short_names
from corpora.files.tables import TABLE_SUFFIXES, is_json
from corpora.readers.card import Card
from corpora.readers.columns import Columns
from corpora.readers.reading import Reading, split_named

CARD = Card(
    name="table",
    title="Any table",
    contents="Your own texts, one in each row.",
    licence="That of the imported files; nlitool does not know it.",
    layout="a CSV, TSV, JSON Lines, JSON, xlsx or Parquet file, or a folder or archive of them.",
    tried=True,
)

L1_ADVICE = "; or give one L1 for all texts with --l1; or import them --unlabelled"

log = logging.getLogger("nlitool")


def read(reading: Reading) -> Iterator[Document]:
    members = reading.members
    if len(members) != 1:
        members = [member for member in members if member.suffix in TABLE_SUFFIXES]
        reading.skip("files that are no tables", len(reading.members) - len(members))
    if not members:
        raise reading.wrong_layout()
    names, lacking = short_names(members), []
    for member in members:
        columns = Columns(member, reading.options.columns)
        if columns.of.get("text") in columns.keys:
            yield from _documents(reading, member, columns, names[member.name])
        elif columns.keys:
            lacking.append(columns)
    if len(lacking) == len(members):
        lacking[0].require(["text"])
    for columns in lacking:
        log.warning("Skipped %s: it has no text column; --text-column names one.", columns.place)
        reading.skip("tables with no text column")


def _documents(reading: Reading, member: Member, columns: Columns, name: str) -> Iterator[Document]:
    """The rows of one table as documents. Rows with no id are numbered within their file."""
    if not (reading.options.l1 or reading.options.unlabelled):
        columns.require(["l1"], L1_ADVICE)
    columns.require(["text"])
    needed = {columns.of[field] for field in ("text", "l1") if field in columns.of}
    if is_json(member):
        needed.clear()
    text_key = columns.of["text"]
    split = split_named(member.stem) if reading.members[1:] and "split" not in columns.of else None
    cut_short = 0
    for position, (line, cells) in enumerate(columns, 1):
        if not needed <= cells.keys():  # harmless only in notes below the table
            cut_short = cut_short or line
            reading.skip(f"incomplete lines at the end of {member.name}")
            continue
        if cut_short:
            raise NliError(
                f"{member.place}, line {cut_short}: too few cells. Put double quotes round a text "
                "that spans lines."
            )
        id = columns.get(cells, "id").strip() or f"{name}/{position}"
        known = columns.described(cells)
        if split:
            known["split"] = split
        yield reading.document(id, cells.get(text_key, ""), **known)
