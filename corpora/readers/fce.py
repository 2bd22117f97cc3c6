"""The XML release of the FCE scripts. A script's answers make one document."""

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.markup import Element, read_xml, text_of
from corpora.files.member import Member
from corpora.readers.reading import Card, Reading
from corpora.text import clean_text

Error = list[Any]  # start, end, type, correction; kept beside a text as `metadata["errors"]`
Annotated = tuple[str, list[Error]]

CARD = Card(
    name="fce",
    title="CLC FCE",
    contents="1,244 exam scripts of upper-intermediate learners, 16 L1s, two answers each.",
    licence="Non-commercial research and teaching; not transferable; excerpts under 100 words.",
    citation="Yannakoudakis, Briscoe and Medlock (2011). A New Dataset and Method for "
    "Automatically Grading ESOL Texts. ACL.",
    access="Accept the licence at https://www.ilexir.co.uk/datasets/index.html",
    layout="dataset/EXAM/docN.xml.",
    family="fce",
    published=(1244,),
    tried=True,
)


def read(reading: Reading) -> Iterator[Document]:
    has_scripts = False
    for member in reading.files(r".*\.xml"):
        if "outliers" in member.folders:
            reading.skip("scrambled scripts in outliers/")
        elif (root := read_xml(member)).tag == "learner":  # the prompts are XML too
            has_scripts = True
            yield _script(reading, member, root)
    if not has_scripts:
        raise reading.wrong_layout()


def _script(reading: Reading, member: Member, root: Element) -> Document:
    head = root.find("head")
    if head is None or not (sortkey := head.get("sortkey", "").strip()):
        raise NliError(f"{member.place} has no <head sortkey=...>. Unpack the release again.")
    text, errors = _joined([_answer(answer) for answer in head.iter("coded_answer")], "\n\n")
    about = {name: head.findtext(f"candidate//{name}", "").strip() for name in ("age", "score")}
    return reading.document(
        member.stem,
        text,
        head.findtext(".//language"),
        sortkey,
        prompt=exam_of(sortkey),
        proficiency=whole_score(about["score"]),
        metadata={name: value for name, value in about.items() if value} | {"errors": errors},
    )


def _answer(answer: Element) -> Annotated:
    paragraphs = []
    for paragraph in answer.iter("p"):
        errors: list[Error] = []
        text = _learner_text(paragraph, "", errors)
        paragraphs.append(cleaned(text, errors))
    return _joined(paragraphs, "\n")


def _learner_text(element: Element, before: str, errors: list[Error]) -> str:
    """`before` and the element's text less its corrections. Its errors are added to `errors`."""
    text = before + (element.text or "")
    for child in element.iterchildren("*"):
        if child.tag != "c":
            start, text = len(text), _learner_text(child, text, errors)
            if child.tag == "NS":
                errors.append([start, len(text), child.get("type", ""), _correction(child)])
        text += child.tail or ""
    return text


def _correction(error: Element) -> str | None:
    """Empty for words that should go, and None where the examiner offers no correction."""
    parts = {part.tag: part for part in reversed(error)}
    if (correction := parts.get("c")) is not None:
        return text_of(correction, without={"i"}) if len(correction) else correction.text or ""
    return "" if "i" in parts else None


def _joined(parts: list[Annotated], separator: str) -> Annotated:
    errors, offset = [], 0
    for text, its_errors in parts:
        errors += [[start + offset, end + offset, *rest] for start, end, *rest in its_errors]
        offset += len(text) + len(separator)
    return cleaned(separator.join(text for text, _ in parts), errors)


def cleaned(text: str, errors: list[Error]) -> Annotated:
    """The text as the store keeps it, and its errors in order, with their offsets in that text."""
    clean = clean_text(text)

    def moved(offset: int) -> int:
        # The full stop keeps the spaces before the offset from being stripped.
        return min(len(clean_text(text[:offset] + ".")) - 1, len(clean))

    if clean != text:
        errors = [[moved(start), moved(end), *rest] for start, end, *rest in errors]
    return clean, sorted(errors, key=itemgetter(0, 1))


def whole_score(score: str) -> str | None:
    """A script's mark out of 40, which one release writes as 28 and the other as 28.00."""
    return re.sub(r"\.0*$", "", score.strip()) or None


def exam_of(sortkey: str) -> str:
    """The exam's code, year and sitting, which fix its questions."""
    return "_".join(sortkey.split("*")[1:])
