"""The University of Pittsburgh English Language Institute Corpus."""

from collections.abc import Iterator

from corpora.document import Document, Flag
from corpora.readers.card import Card, Download
from corpora.readers.columns import rows_with
from corpora.readers.reading import Reading

CARD = Card(
    name="pelic",
    title="PELIC",
    contents="46,230 classroom answers by 1,177 writers; many are a few words, some are redrafts.",
    licence="CC BY-NC-ND 4.0",
    citation="Juffs, Han and Naismith (2020). The University of Pittsburgh English Language "
    "Institute Corpus (PELIC). https://doi.org/10.5281/zenodo.3991977",
    access="nlitool get pelic",
    layout="PELIC_compiled.csv.",
    family="pelic",
    published=(46230,),
    download=Download(
        "https://media.githubusercontent.com/media/ELI-Data-Mining-Group/PELIC-dataset/master/"
        "PELIC_compiled.csv",
        "PELIC_compiled.csv",
        "96652190aa83720c4d3214f86aa4858faed59cf9245be4491eb312631c297dab",
    ),
)


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.given_or(r"PELIC_compiled\.\w+"):
        for row in rows_with(member, "answer_id", "anon_id", "l1", "version", "text"):
            yield reading.document(
                row["answer_id"],
                row["text"],
                row["l1"],
                row["anon_id"],
                prompt=row.get("question_id") or None,
                proficiency=row.get("level_id") or None,
                flags=() if row["version"].strip() in ("1", "1.0", "") else (Flag.REDRAFT.value,),
                metadata={key: row[key] for key in ("semester", "class_id") if row.get(key)},
            )
