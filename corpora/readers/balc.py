"""The BUiD Arab Learner Corpus."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.files.text import read_text
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="balc",
    title="BUiD Arab Learner Corpus",
    contents="1,865 texts by Arabic speakers, most from a university entrance exam.",
    licence="Not confirmed; ask the British University in Dubai.",
    citation="Randall and Groom (2009). The BUiD Arab Learner Corpus: A Resource for Studying "
    "the Acquisition of L2 English Spelling.",
    access="It was offered at http://www.buid.ac.ae/balc",
    layout="texts in total/, such as CEPA 2 200600001.txt.",
    family="balc",
    published=(1865,),
)

EXAM_NAME = re.compile(r"CEPA\s*([1-6](?=\s|\d{9}))?\s*(\d+)", re.IGNORECASE)
HEADER = re.compile(r"\A\s*CEPA[ \t\d]*", re.IGNORECASE)
CROSSED_OUT = re.compile(r"< ?x ?>(?:[^<]|<(?! ?/? ?x))*</ ?x(?: ?>)? ?", re.IGNORECASE)
TAG = re.compile(r"</ ?[xio](?: ?>)?|< ?[xio] ?>", re.IGNORECASE)


def read(reading: Reading) -> Iterator[Document]:
    texts = reading.matching(r"total/[^/]+\.txt") or reading.files(r".*\.txt")
    reading.skip("copies and other files", len(reading.members) - len(texts))
    for member in texts:
        exam = EXAM_NAME.match(member.stem)
        yield reading.document(
            " ".join(member.stem.split()),
            TAG.sub("", CROSSED_OUT.sub(_gap, HEADER.sub("", read_text(member)))),
            "Arabic",
            exam[2] if exam else None,
            proficiency=exam[1] if exam else None,
        )


def _gap(crossed_out: re.Match[str]) -> str:
    """The space after it stays only where none came before it."""
    before = crossed_out.string[crossed_out.start() - 1 : crossed_out.start()]
    return " " if crossed_out[0].endswith(" ") and before.strip() else ""
