"""The Write & Improve Corpus 2024."""

from collections.abc import Iterator

from corpora.document import Document, Flag
from corpora.readers.columns import rows_with
from corpora.readers.guessing import NO_VALUE
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="write-improve",
    title="Write & Improve Corpus 2024",
    contents="23,216 essay versions, 22 L1s. All but the first follow automatic feedback.",
    licence="Non-commercial use; no redistribution.",
    citation="Nicholls, Caines and Buttery (2024). The Write & Improve Corpus 2024. Cambridge "
    "University Press & Assessment.",
    access="Accept the licence at "
    "https://englishlanguageitutoring.com/datasets/write-and-improve-corpus-2024",
    layout="whole-corpus/en-writeandimprove2024-corpus.tsv.",
    family="write-improve",
    published=(23216,),
)

COLUMNS = ("public_essay_id", "public_user_id", "public_prompt_id", "is_first_version", "language")
TRUE = {"true", "t", "1", "yes", "y"}


def read(reading: Reading) -> Iterator[Document]:
    drafted = set()
    for member in reading.given_or(r"[^/]*writeandimprove[^/]*corpus\.\w+"):
        for row in rows_with(member, *COLUMNS, "text"):
            id, writer, prompt, is_first, label = (row[key] for key in COLUMNS)
            first = is_first.strip().lower() in TRUE and (writer, prompt) not in drafted
            if first:
                drafted.add((writer, prompt))
            stated = {key: cell for key, cell in row.items() if cell not in NO_VALUE}
            yield reading.document(
                id,
                row["text"],
                label,
                writer,
                prompt=prompt,
                split=stated.get("split"),
                proficiency=stated.get("humannotator_cefr_level"),
                flags=() if first else (Flag.REDRAFT.value,),
            )
