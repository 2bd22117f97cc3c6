"""The British Academic Written English corpus."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.markup import read_xml, text_of
from corpora.files.tei import prose
from corpora.readers.reading import Card, Download, Reading

CARD = Card(
    name="bawe",
    title="British Academic Written English",
    contents="2,761 university assignments, 1,953 of them by native writers of English.",
    licence="Catalogued as CC BY-NC-SA 3.0, but its files say research only, no redistribution.",
    citation="Nesi, Gardner, Thompson and Wickens. British Academic Written English "
    "Corpus. Oxford Text Archive. http://hdl.handle.net/20.500.12024/2539",
    access="nlitool get bawe",
    layout="TEI files such as 0001a.xml.",
    family="bawe",
    published=(2761,),
    download=Download(
        "https://ota.bodleian.ox.ac.uk/repository/xmlui/bitstream/handle/20.500.12024/2539/"
        "2539.zip?sequence=3&isAllowed=y",
        "bawe-2539.zip",
    ),
)

NOT_THE_WRITERS_PROSE = {"quote", "formula", "table", "figure", "note"}


def read(reading: Reading) -> Iterator[Document]:
    found = reading.files(r"\d{4}[a-z]+\.xml")
    # The release has each assignment in several folders and encodings.
    copies = {m.stem: m for m in sorted(found, key=lambda m: "utf-8" in m.name.lower())}
    reading.skip("copies", len(found) - len(copies))
    for id, member in copies.items():
        root = read_xml(member)
        if (body := root.find(".//body")) is None:
            raise NliError(f"{member.place} has no <body>. Unpack the release again.")
        about = {p.get("n"): text_of(p).strip() for p in root.iterfind("teiHeader//p[@n]")}
        yield reading.document(
            id,
            prose(body, NOT_THE_WRITERS_PROSE),
            about.get("first language"),
            about.get("student ID") or id[:4],
            prompt=about.get("discipline"),
        )
