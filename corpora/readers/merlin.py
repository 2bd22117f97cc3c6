"""MERLIN: exam texts in Czech, German and Italian. Each language makes a corpus of its own."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.text import read_text
from corpora.readers.guessing import NO_VALUE
from corpora.readers.reading import Card, Download, Reading
from corpora.text import clean_text

CARD = Card(
    name="merlin",
    title="MERLIN",
    contents="Exam texts in German (1,033), Italian (813) and Czech (441), with CEFR ratings. The "
    "task alone gives much of the L1 away.",
    licence="CC BY-SA 4.0",
    citation="Boyd, Hana, Nicolas, Meurers, Wisniewski, Abel, Schöne, Štindlová and Vettori "
    "(2014). The MERLIN Corpus: Learner Language and the CEFR. LREC.",
    access="nlitool get merlin --language German. If the site refuses, download "
    "merlin-text-v1.2.zip from http://hdl.handle.net/20.500.12124/59 in a browser.",
    layout="meta_ltext/LANGUAGE/*.txt, each with a header above the line 'Learner text:'.",
    family="merlin",
    published=(1033, 813, 441),
    tried=True,
    download=Download(
        "https://clarin.eurac.edu/repository/xmlui/bitstream/handle/20.500.12124/59/"
        "merlin-text-v1.2.zip?sequence=17&isAllowed=y",
        "merlin-text-v1.2.zip",
    ),
)

HEADER_LINE = re.compile(r"^(.+?) *:(.*)$", re.MULTILINE)
TARGET_HYPOTHESES = re.compile(r"^-{10,}\s*(No t|T)arget hypothes[ie]s", re.MULTILINE)
UNSTATED = NO_VALUE | {"EMPTY", "not reported", "unrated"}


def read(reading: Reading) -> Iterator[Document]:
    languages, seen = set(), set()
    for member in reading.matching(r"meta_ltext/[a-z]+/[^/]+\.txt") or reading.files(r".*\.txt"):
        header, text = _parts(member)
        if not (language := header.get("Test language")):
            reading.skip("files with no MERLIN header")
            continue
        languages.add(language)
        writer = header.get("Author ID", member.stem)
        if language != reading.language:
            reading.skip("texts in the other languages")
        elif writer in seen:
            reading.skip("copies")
        else:
            seen.add(writer)
            about = {"age": "Age", "gender": "Gender", "test_level": "CEFR level of test"}
            yield reading.document(
                writer,
                text,
                header.get("Mother tongue"),
                writer,
                prompt=header.get("Task", "").partition(" - ID")[0] or None,
                proficiency=header.get("Overall CEFR rating"),
                metadata={key: header[name] for key, name in about.items() if name in header},
            )
    if not languages:
        raise reading.wrong_layout()
    if not seen:
        raise NliError(
            f"{reading.path} holds texts in {', '.join(sorted(languages))}, and a corpus has "
            f'one language. Choose it, as in `language="{min(languages)}"`.'
        )


def _parts(member: Member) -> tuple[dict[str, str], str]:
    header, found, text = clean_text(read_text(member)).partition("Learner text:")
    fields = {name.strip(): value.strip() for name, value in HEADER_LINE.findall(header)}
    stated = {name: value for name, value in fields.items() if found and value not in UNSTATED}
    return stated, TARGET_HYPOTHESES.split(text)[0]
