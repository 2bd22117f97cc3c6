"""The XML release of the FCE scripts. A script's answers make one document."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.markup import read_xml, text_of
from corpora.files.member import Member
from corpora.readers.card import Card
from corpora.readers.reading import Reading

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
    scripts = 0
    for member in reading.files(r".*\.xml"):
        if "outliers" in member.folders:
            reading.skip("scrambled scripts in outliers/")
        elif script := _script(reading, member):
            scripts += 1
            yield script
    if not scripts:
        raise reading.wrong_layout()


def _script(reading: Reading, member: Member) -> Document | None:
    root = read_xml(member)
    if root.tag != "learner":
        return None  # the prompts are XML too
    head = root.find("head")
    if head is None or not (sortkey := head.get("sortkey", "").strip()):
        raise NliError(f"{member.place} has no <head sortkey=...>. Unpack the release again.")
    answers = [
        "\n".join(text_of(paragraph, without={"c"}).strip() for paragraph in answer.iter("p"))
        for answer in head.iter("coded_answer")
    ]
    about = {name: head.findtext(f"candidate//{name}", "").strip() for name in ("age", "score")}
    return reading.document(
        member.stem,
        "\n\n".join(answers),
        head.findtext(".//language"),
        sortkey,
        prompt=exam_of(sortkey),
        metadata={name: value for name, value in about.items() if value},
    )


def exam_of(sortkey: str) -> str:
    """The exam's code, year and sitting, which fix its questions."""
    return "_".join(sortkey.split("*")[1:])
