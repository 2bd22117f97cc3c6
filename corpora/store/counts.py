"""Counting the selected documents, writers and tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from corpora.store.selected import Selected

# What documents can be grouped by, and its SQL. That of the L1 depends on the selection.
FIELDS = {
    "l1": "l1",
    "prompt": "prompt",
    "proficiency": "proficiency",
    "split": "split",
    "flag": "nullif(flags, '')",
    "basis": "l1_basis",
}


class Count(NamedTuple):
    """`writers` is None where no document names one."""

    corpus: str
    values: tuple[str | None, ...]
    documents: int
    writers: int | None
    tokens: int
    basis: str


def count_documents(selected: Selected, by: Sequence[str] = ()) -> list[Count]:
    """One count for each corpus and combination of the fields' values."""
    keys = ["corpus", *(selected.l1_name if field == "l1" else FIELDS[field] for field in by)]
    query = f"""
        SELECT count(*), nullif(count(DISTINCT author), 0), sum(tokens),
            group_concat(DISTINCT l1_basis), {", ".join(keys)}
        FROM documents WHERE {selected.where}
        GROUP BY {", ".join(str(5 + place) for place in range(len(keys)))}
    """
    rows = selected.store.db.execute(query)
    return [
        Count(corpus, tuple(key), documents, writers, tokens, ", ".join(sorted(basis.split(","))))
        for documents, writers, tokens, basis, corpus, *key in rows
    ]
