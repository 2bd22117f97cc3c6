"""The UC Davis Corpus of Written Spanish of L2 and Heritage Speakers."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.columns import rows_with
from corpora.readers.reading import Card, Download, Reading

CARD = Card(
    name="cows-l2h",
    title="COWS-L2H",
    contents="Spanish essays by university students whose L1 is English, Mandarin or, as a "
    "heritage language, Spanish.",
    licence="Apache 2.0",
    citation="Davidson, Yamada, Fernández Mira, Carando, Sánchez Gutiérrez and Sagae (2020). "
    "Developing NLP Tools with a New Corpus of Learner Spanish. LREC.",
    access="nlitool get cows-l2h",
    layout="csv/PROMPT.QUARTER.csv, such as csv/famous.F17.csv.",
    family="cows-l2h",
    language="Spanish",
    tried=True,
    download=Download(
        "https://github.com/ucdaviscl/cowsl2h/archive/refs/heads/master.zip", "cowsl2h.zip"
    ),
)

YEARS_OF_SPANISH = re.compile(r"\d.*")


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.matching(r"csv/[^/]+\.csv") or reading.given_or(r"\w+\.[a-z]+\d\d\.csv"):
        for row in rows_with(member, "id", "prompt", "quarter", "l1_language", "essay"):
            # The questionnaire changed in 2021, and the tables kept their old header.
            is_shifted = YEARS_OF_SPANISH.fullmatch(row["l1_language"])
            yield reading.document(
                f"{row['prompt']}/{row['quarter']}/{row['id']}",
                row["essay"],
                row.get("other_l1_language_s") if is_shifted else row["l1_language"],
                row["id"],
                prompt=row["prompt"],
                proficiency=row.get("course") or None,
                metadata={key: row[key] for key in ("quarter", "age", "gender") if row.get(key)},
            )
