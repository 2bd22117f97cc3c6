"""The University of Pittsburgh English Language Institute Corpus."""

from collections.abc import Iterator

from corpora.document import Document, Flag
from corpora.readers.columns import rows_with
from corpora.readers.reading import Card, Download, Reading

CARD = Card(
    name="pelic",
    title="PELIC",
    contents="46,230 classroom answers by 1,177 writers; many are a few words, some are redrafts.",
    licence="CC BY-NC-ND 4.0",
    citation="Juffs, Han and Naismith (2020). The University of Pittsburgh English Language "
    "Institute Corpus (PELIC). https://doi.org/10.5281/zenodo.3991977",
    access="nlitool get pelic",
    layout="PELIC_compiled.csv, or answer.csv with student_information.csv and course.csv.",
    family="pelic",
    published=(46230,),
    download=Download(
        "https://media.githubusercontent.com/media/ELI-Data-Mining-Group/PELIC-dataset/master/"
        "PELIC_compiled.csv",
        "PELIC_compiled.csv",
        "96652190aa83720c4d3214f86aa4858faed59cf9245be4491eb312631c297dab",
    ),
)

COMPILED = r"PELIC_compiled\.\w+"


def read(reading: Reading) -> Iterator[Document]:
    for row in _rows(reading):
        is_first_draft = row.get("version", "").strip() in ("1", "1.0", "")
        yield reading.document(
            row["answer_id"],
            row["text"],
            row.get("l1") or row.get("native_language"),
            row["anon_id"],
            prompt=row.get("question_id") or None,
            proficiency=row.get("level_id") or None,
            flags=() if is_first_draft else (Flag.REDRAFT.value,),
            metadata={key: row[key] for key in ("semester", "class_id") if row.get(key)},
        )


def _rows(reading: Reading) -> Iterator[dict[str, str]]:
    answers = reading.matching(r"answer\.\w+")
    if reading.matching(COMPILED) or not answers:
        for member in reading.given_or(COMPILED):
            yield from rows_with(member, "answer_id", "anon_id", "l1", "version", "text")
        return
    writers: dict[str, dict[str, str]] = {}
    courses: dict[str, dict[str, str]] = {}
    for member in reading.files(r"student_information\.\w+"):
        writers |= {row["anon_id"]: row for row in rows_with(member, "anon_id", "native_language")}
    for member in reading.matching(r"course\.\w+"):
        courses |= {row["course_id"]: row for row in rows_with(member, "course_id")}
    for member in answers:
        for row in rows_with(member, "answer_id", "anon_id", "text"):
            yield writers.get(row["anon_id"], {}) | courses.get(row.get("course_id", ""), {}) | row
