"""The International Corpus of Learner English, versions 2 and 3."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from corpora.document import Basis, Document
from corpora.files.text import UTF_8, read_text
from corpora.readers.metadata import read_metadata
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="icle",
    title="International Corpus of Learner English",
    contents="University essays: 16 L1s in version 2, and 25 in version 3. Topics vary by L1.",
    licence="Paid UCLouvain licence; no redistribution.",
    citation="Granger, Dupont, Meunier, Naets and Paquot (2020). International Corpus of "
    "Learner English, Version 3.",
    access="License it at https://corpora.uclouvain.be/catalog/corpus/icle-v3",
    layout="texts such as BGSU1003.txt, with metadata.csv where there is one.",
    family="icle",
    published=(6085, 9529),
    tried=True,
)

SUBCORPORA = {
    **{"BG": "bul", "BR": "por", "CN": "zho", "CZ": "ces", "DB": "nld", "DN": "nld"},
    **{"FI": "fin", "FR": "fra", "GE": "deu", "IT": "ita", "JP": "jpn", "NO": "nor"},
    **{"PO": "pol", "RU": "rus", "SP": "spa", "SW": "swe", "TR": "tur", "TS": "tsn"},
}

# The header names the subcorpus, and so gives the label away. The markers for a removed
# quotation or reference often lack their ">".
MARKUP = re.compile(
    r"<\s*ICLE[^<>\n]*>|\A\s*<?ICLE-\S+| ?<(?:\*>?|R>|(?-i:R)(?!\w))", re.IGNORECASE
)


def read(reading: Reading) -> Iterator[Document]:
    texts = reading.files(r"[a-z]{3,6}\d+\.txt")
    reading.skip(".txt files with other names", len(reading.matching(r".*\.txt")) - len(texts))
    rows = read_metadata(reading, texts)
    # Version 2 came as a Windows program, with an Access database.
    is_version_2 = reading.matching(r"_icle\.mdb") and reading.options.encoding == UTF_8
    for member in texts:
        known: dict[str, Any] = rows.get(member.name, {}) | {"id": member.stem}
        if not known.get("label"):
            prefix = member.stem[:2].upper()
            known |= {"label": prefix, "l1": SUBCORPORA.get(prefix, "")}
            known["l1_basis"] = Basis.REGION.value
        known.setdefault("prompt", known.get("metadata", {}).get("title"))
        text = read_text(replace(member, encoding="cp1252") if is_version_2 else member)
        yield reading.document(text=MARKUP.sub("", text), **known)
