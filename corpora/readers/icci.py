"""The International Corpus of Crosslinguistic Interlanguage."""

from corpora.document import Basis
from corpora.readers.folder import UNKNOWN_LAYOUT, read_texts_or_tables
from corpora.readers.reading import Card

CARD = Card(
    name="icci",
    title="International Corpus of Crosslinguistic Interlanguage",
    contents="About 9,000 school essays, labelled by region.",
    licence="Not confirmed; see the terms that come with the login.",
    citation="Tono, Kawaguchi and Minegishi, eds. (2012). Developmental and Cross-linguistic "
    "Perspectives in Learner Corpus Research. John Benjamins.",
    access="Ask for a login at http://tonolab.tufs.ac.jp/icci/index.jsp",
    layout=UNKNOWN_LAYOUT,
    family="icci",
    basis=Basis.REGION,
)

read = read_texts_or_tables
