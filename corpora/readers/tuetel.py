"""The Tübingen Telugu NLI corpus."""

from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document
from corpora.readers.folder import UNKNOWN_LAYOUT, read_texts_or_tables
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="tuetel",
    title="TÜTEL-NLI",
    contents="About 200 texts by Telugu speakers.",
    licence="Not confirmed; ask its compilers.",
    citation="Bykh, Vajjala, Krivanek and Meurers (2013). Combining Shallow and Linguistically "
    "Motivated Features in Native Language Identification. BEA 8.",
    access="No public download is known. It was compiled at the University of Tübingen.",
    layout=UNKNOWN_LAYOUT,
    family="tuetel",
)


def read(reading: Reading) -> Iterator[Document]:
    reading.options = replace(reading.options, l1=reading.options.l1 or "Telugu")
    return read_texts_or_tables(reading)
