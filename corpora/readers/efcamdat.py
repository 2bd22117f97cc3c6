"""The EF-Cambridge Open Language Database: its XML export, or the cleaned workbooks."""

import html
import re
from collections.abc import Iterator

from corpora.document import Basis, Document
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.text import read_lines
from corpora.readers.columns import rows_with
from corpora.readers.labels import LANGUAGES
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="efcamdat",
    title="EFCAMDAT",
    contents="About 1.18 million short course texts, labelled with nationality and not L1.",
    licence="Research only; no redistribution.",
    citation="Geertzen, Alexopoulou and Korhonen (2014). Automatic Linguistic Annotation of Large "
    "Scale L2 Databases: The EF-Cambridge Open Language Database. SLRF 31.",
    access="Apply at https://ef-lab.mmll.cam.ac.uk/EFCAMDAT.html",
    layout="XML of <writing> elements, or Final database (main prompts).xlsx.",
    family="efcamdat",
    basis=Basis.NATIONALITY,
    tried=True,
)

# Learners' own < and & stand unescaped in the export, so an XML parser would stop or drop words.
WRITING = re.compile(r"<writing\s")
TAG_WITH_ATTRIBUTES = re.compile(r"<(writing|learner|topic)\s([^<>]*)>")
ATTRIBUTE = re.compile(r"(\w+)\s*=\s*[\"']([^\"']*)")
CHANGE = re.compile(r"<change>((?:(?!<change>).)*?)</change>", re.DOTALL)
CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
LINE_BREAK = re.compile(r"<br ?/?>")
ESCAPE = re.compile(r"&(?:amp;)?(#?\w+;)")  # some are escaped twice


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.matching(r".*\.xml") or reading.given_or(r"Final database[^/]*\.\w+"):
        yield from (_export if member.suffix == ".xml" else _cleaned)(reading, member)


def _cleaned(reading: Reading, member: Member) -> Iterator[Document]:
    for row in rows_with(member, "writing_id", "learner_id", "nationality", "text"):
        yield reading.document(
            row["writing_id"],
            row["text"],
            row["nationality"],
            row["learner_id"],
            l1=row.get("l1") or LANGUAGES.get(row["nationality"].lower(), ""),
            prompt=row.get("topic") or None,
            proficiency=row.get("cefr") or None,
        )


def _writings(member: Member) -> Iterator[str]:
    pending: list[str] = []
    for line in read_lines(member):
        *ends, rest = line.split("</writing>")
        for end in ends:
            yield "".join(pending) + end
            pending = []
        pending.append(rest)
    if WRITING.search("".join(pending)):
        raise NliError(f"{member.place} ends inside a <writing>. Download it again.")


def _inside(tag: str, xml: str) -> str:
    start = re.search(rf"<{tag}(?:\s[^<>]*)?(?<!/)>", xml)
    return xml[start.end() :].partition(f"</{tag}>")[0] if start else ""


def _plain(xml: str) -> str:
    xml, changes = CDATA.sub("", xml), 1
    while changes:  # innermost first
        xml, changes = CHANGE.subn(lambda change: _inside("selection", change[1]), xml)
    xml = LINE_BREAK.sub("\n", xml)
    return ESCAPE.sub(lambda escape: html.unescape(f"&{escape[1]}"), xml).strip()


def _export(reading: Reading, member: Member) -> Iterator[Document]:
    for xml in _writings(member):
        tags = TAG_WITH_ATTRIBUTES.findall(xml)
        about = {f"{tag} {k}": v for tag, rest in tags for k, v in ATTRIBUTE.findall(rest)}
        if "writing id" not in about or len(WRITING.findall(xml)) > 1:
            raise NliError(
                f"{member.place}: a <writing> lacks its id or its end tag, near "
                f"{xml.strip()[:60]!r}. Mend it, or download the file again."
            )
        nationality = about.get("learner nationality", "")
        yield reading.document(
            about["writing id"],
            _plain(_inside("text", xml)),
            nationality,
            about.get("learner id"),
            l1=LANGUAGES.get(nationality.lower(), ""),
            prompt=_plain(_inside("topic", xml)) or None,
            proficiency=about.get("writing level"),
            date=_plain(_inside("date", xml))[:10] or None,
        )
