"""TOEFL11 as the LDC and the shared tasks of 2013 and 2017 released it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.tables import read_rows
from corpora.files.text import read_text
from corpora.grouping import grouped
from corpora.readers.metadata import link_key
from corpora.readers.reading import Card, Reading, split_named

CARD = Card(
    name="toefl11",
    title="TOEFL11 (ETS Corpus of Non-Native Written English)",
    contents="12,100 test essays: 1,100 for each of 11 L1s, on 8 prompts, with splits and levels.",
    licence="Paid LDC licence; no redistribution.",
    citation="Blanchard, Tetreault, Higgins, Cahill and Chodorow (2013). TOEFL11: A Corpus of "
    "Non-Native English. ETS Research Report RR-13-24.",
    access="License LDC2014T06 at https://catalog.ldc.upenn.edu/LDC2014T06",
    layout="essays in original/ or tokenized/, with index*.csv or labels.SPLIT.csv.",
    family="toefl11",
    published=(12100, 13200),
)

HEADERLESS = ("filename", "prompt", "language", "score_level")
FIELDS = {
    "filename": "id",
    "test_taker_id": "id",
    "prompt": "prompt",
    "essay_prompt": "prompt",
    "language": "label",
    "l1": "label",
    "score_level": "proficiency",
}


log = logging.getLogger("nlitool")

Key = tuple[str | None, str]  # the split that an essay's folder names, and its id
Row = dict[str, str]


def read(reading: Reading) -> Iterator[Document]:
    essays = _essays(reading)
    rows = _index(reading, essays)
    for (split, id), member in essays.items():
        row = rows.get((split, id), {})
        is_test_essay = re.fullmatch(r"P\d", row.get("prompt", ""))
        yield reading.document(
            id,
            read_text(member),
            row.get("label"),
            id if is_test_essay else None,  # a test taker wrote one essay
            prompt=row.get("prompt"),
            proficiency=row.get("proficiency"),
            split=row.get("split") or split,
        )


def _essays(reading: Reading) -> dict[Key, Member]:
    """One copy of each, the original where there is one. 2017 has speech under the same ids."""
    found = reading.files(r"(original|tokenized)/[^/]+\.txt")
    written = [m for m in found if not any(f.startswith("speech") for f in m.folders)]
    reading.skip("speech transcriptions", len(found) - len(written))
    written.sort(key=lambda member: member.folders[-1].lower() == "original")
    return {(_split(member), member.stem): member for member in written}


def _split(member: Member) -> str | None:
    words = re.findall("[A-Za-z]+", "/".join(member.folders[-3:]))
    words += re.findall("[A-Za-z]+", member.stem) if member.suffix != ".txt" else []
    return next(filter(None, map(split_named, reversed(words))), None)


def _index(reading: Reading, essays: dict[Key, Member]) -> dict[Key, Row]:
    alike = grouped(essays, lambda key: link_key(key[1]))
    rows: dict[Key, Row] = defaultdict(dict)
    lacking = set()
    for place, row in _index_rows(reading):
        id = row["id"].removesuffix(".txt")
        keys = alike.get(link_key(id), [])
        keys = [key for key in keys if key[0] == row.get("split")] or keys
        keys = [key for key in keys if key[1] == id] or keys
        if keys[1:]:
            names = " or ".join(essays[key].name for key in keys[:2])
            raise NliError(f"{place}: {id} may be {names}. Rename one.")
        if keys:
            rows[keys[0]] |= row
        else:
            lacking.add(id)
    if lacking and not rows:
        raise NliError(f"The indexes in {reading.path} name none of its essays. Check the release.")
    if not rows:
        log.warning(f"{reading.path} has no index, so no essay has an L1. Try the folder above it.")
    reading.skip("index rows with no essay", len(lacking))
    return rows


def _index_rows(reading: Reading) -> Iterator[tuple[str, Row]]:
    for member in reading.matching(r"(index|labels)[^/]*\.csv"):
        split = _split(member)
        for line, cells in read_rows(member, FIELDS, HEADERLESS):
            row = {FIELDS[k]: v.strip() for k, v in cells.items() if k in FIELDS and v.strip()}
            if row.get("label", "").lower() in ("low", "medium", "high"):
                row["proficiency"] = row.pop("label")
            elif len(cells) == 2 and re.fullmatch("[A-Z]{3}", row.get("prompt", "")):
                row["label"] = row.pop("prompt")
            if "id" not in row:
                raise NliError(f"{member.place}, line {line}: no file name. Check the release.")
            yield f"{member.place}, line {line}", row | ({"split": split} if split else {})
