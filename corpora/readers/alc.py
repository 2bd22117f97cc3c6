"""The Arabic Learner Corpus, version 2."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.markup import read_xml, text_of
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="alc",
    title="Arabic Learner Corpus",
    contents="1,526 Arabic essays written in Saudi Arabia, half of them by native speakers.",
    licence="CC BY-NC 4.0",
    citation="Alfaifi, Atwell and Hedaya (2014). Arabic Learner Corpus (ALC) v2: A New Written and "
    "Spoken Corpus of Arabic Learners. LCSAW.",
    access="Download the XML files with English headers from https://www.arabiclearnercorpus.com",
    layout="XML files such as S001_T1_M_Pre_NNAS_W_C.xml.",
    family="alc",
    language="Arabic",
    published=(1526,),
    tried=True,
)


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.files(r".*\.xml"):
        documents = list(read_xml(member).iter("doc"))
        if not documents or any(doc.find(".//text_body") is None for doc in documents):
            raise NliError(
                f"{member.place} has no <doc> with a <text_body>. Expected: {CARD.layout}"
            )
        for doc in documents:
            header = {field.tag: text_of(field).strip() for field in doc.iterfind("header/*/*")}
            if header.get("mode") == "Spoken":
                reading.skip("transcriptions of speech")
                continue
            id = doc.get("ID") or member.stem
            about = ("age", "gender", "nationality", "level_study")
            yield reading.document(
                # The rest of the name says whether the writer is a native speaker.
                "_".join(id.split("_")[:2]),
                text_of(doc.find(".//text_body")),
                doc.findtext(".//mothertongue"),
                id.partition("_")[0],
                prompt=header.get("genre"),
                proficiency=header.get("general_level"),
                metadata={key: header[key] for key in about if header.get(key)},
            )
