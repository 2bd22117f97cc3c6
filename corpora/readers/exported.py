"""Recognising nlitool's own exports, which say what family and language their texts have."""

import json
import re
from contextlib import suppress

from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.tables import TABLE_SUFFIXES, read_rows

CARD_FILE = "README.md"
CARD_LINE = re.compile(rb'^- (Family|Language): `(".*")`\r?$', re.MULTILINE)
MARKS = {"corpus", "l1_code", "l1_basis"}


def provenance(members: list[Member]) -> dict[str, str]:
    """The "family" and "language" on the data card, or else the first row. Other files give none.

    The rows of format 1 have a "corpus" in place of a family.
    """
    cards = b"\n".join(member.read_bytes() for member in members if member.filename == CARD_FILE)
    with suppress(ValueError):
        lines = [(name, json.loads(value)) for name, value in CARD_LINE.findall(cards)]
        if families := [value for name, value in lines if name == b"Family"]:
            languages = [value for name, value in lines if name == b"Language"]
            return {"family": "+".join(families), "language": min(languages, default="")}
    tables = members if len(members) == 1 else [m for m in members if m.suffix in TABLE_SUFFIXES]
    head = tables[0].head() if tables else b""
    if b"l1_basis" in head.replace(b"\0", b"") or head.startswith((b"PAR1", b"PK")):
        with suppress(NliError, StopIteration):  # the reader reports what is wrong with a table
            _, row = next(read_rows(tables[0], MARKS))
            return row if row.keys() >= MARKS else {}
    return {}
