"""Searching by a scan. With no index, imports stay quick and no answer is ever stale."""

from collections import defaultdict
from dataclasses import dataclass, field

from corpora.query import Query
from corpora.store.selected import Selected


@dataclass(slots=True)
class Tally:
    """`first` holds the numbers of the first documents that match."""

    tokens: int = 0
    documents: int = 0
    hits: int = 0
    first: list[int] = field(default_factory=list)


def scan(selected: Selected, query: Query, keep: int) -> dict[str | None, Tally]:
    """The matches in each L1, by its name."""
    by_name: dict[str | None, Tally] = defaultdict(Tally)
    by_code: dict[str | None, Tally] = {code: by_name[l1.name] for code, l1 in selected.l1s.items()}
    rows = selected.store.db.execute(
        "SELECT number, l1_code, tokens, CAST(text AS BLOB) FROM documents "
        f"WHERE {selected.where} ORDER BY corpus, id",
        selected.values,
    )
    count = query.count
    for number, code, tokens, text in rows:
        tally = by_code[code] if code else by_name[None]
        tally.tokens += tokens
        if hits := count(text):
            tally.hits += hits
            tally.documents += 1
            if tally.documents <= keep:
                tally.first.append(number)
    return dict(by_name)
