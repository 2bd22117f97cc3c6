"""The CEFR-ASAG corpus of short answers."""

from collections.abc import Iterator

from corpora.document import Document, Flag
from corpora.files.markup import read_xml, text_of
from corpora.readers.reading import Card, Download, Reading

CARD = Card(
    name="cefr-asag",
    title="CEFR-ASAG",
    contents="708 short answers, nearly all by French speakers; 299 have an examiners' level.",
    licence="CC BY-NC-SA 4.0",
    citation="Tack, François, Roekhaut and Fairon (2017). Human and Automated CEFR-based Grading "
    "of Short Answers. BEA 12.",
    access="nlitool get cefr-asag",
    layout="corpus/labelled/N.xml and corpus/unlabelled/N.xml.",
    family="cefr-asag",
    published=(708,),
    tried=True,
    download=Download(
        "https://github.com/anaistack/cefr-asag-corpus/archive/refs/heads/main.zip",
        "cefr-asag-corpus.zip",
    ),
)

NATIVE_LANGUAGES = "//langKnown[@level='native'][not(ancestor::person[@role!='participant'])]/@tag"


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.files(r"\d+\.xml"):
        root = read_xml(member)
        natives = root.xpath(NATIVE_LANGUAGES)
        yield reading.document(
            member.stem,
            "\n".join(text_of(p).strip() for p in root.iterfind(".//div[@type='answer']/p")),
            "+".join(natives),
            member.stem,
            l1="".join(natives[:1]),
            prompt=root.findtext(".//div[@type='question']/p"),
            proficiency=root.findtext(".//label[@subtype='majority-vote']/span"),
            flags=(Flag.SEVERAL_L1S.value,) if natives[1:] else (),
        )
