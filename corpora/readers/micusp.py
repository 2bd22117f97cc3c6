"""The Michigan Corpus of Upper-level Student Papers."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.files.tei import read_tei
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="micusp",
    title="Michigan Corpus of Upper-level Student Papers",
    contents="829 university papers in 16 disciplines, most of them by native writers of English.",
    licence="Study, teaching and research. Copies may be passed on with the corpus's notice.",
    citation="Michigan Corpus of Upper-level Student Papers (2009). Ann Arbor, MI: The Regents of "
    "the University of Michigan.",
    access="Ask the English Language Institute of the University of Michigan for the XML files.",
    layout="TEI files such as ECO.G0.02.1.xml.",
    family="micusp",
    published=(829,),
    tried=True,
)


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.files(r"[a-z]{3}\.G\d\.\d+\.\d+\.xml"):
        discipline, year, student, _ = member.stem.split(".")
        for _, row in read_tei(member):
            yield reading.document(
                member.stem,
                row["text"],
                row.get("l1"),
                row.get("author") or f"{discipline}.{year}.{student}",
                prompt=discipline,
                metadata={"year_of_study": year},
            )
