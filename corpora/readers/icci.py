"""The International Corpus of Crosslinguistic Interlanguage."""

from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Basis, Document
from corpora.readers.card import Card
from corpora.readers.general import LAYOUT, read_either
from corpora.readers.reading import Reading

CARD = Card(
    name="icci",
    title="International Corpus of Crosslinguistic Interlanguage",
    contents="About 9,000 school essays, labelled by region.",
    licence="Not confirmed; see the terms that come with the login.",
    citation="Tono, Kawaguchi and Minegishi, eds. (2012). Developmental and Cross-linguistic "
    "Perspectives in Learner Corpus Research. John Benjamins.",
    access="Ask for a login at http://tonolab.tufs.ac.jp/icci/index.jsp",
    layout=LAYOUT,
    family="icci",
    basis=Basis.REGION,
)

REGIONS = {
    "Austria": "German",
    "China": "Chinese",
    "Hong Kong": "Cantonese",
    "HongKong": "Cantonese",
    "Israel": "Hebrew",
    "Japan": "Japanese",
    "Poland": "Polish",
    "Spain": "Spanish",
    "Taiwan": "Chinese",
}


def read(reading: Reading) -> Iterator[Document]:
    options = reading.options
    reading.options = replace(options, map_labels={**REGIONS, **options.map_labels})
    return read_either(reading)
