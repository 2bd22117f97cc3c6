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


def scan(selected: Selected, query: Query, keep: int) -> dict[tuple[str, str | None], Tally]:
    """The matches in each corpus and L1."""
    tallies: dict[tuple[str, str | None], Tally] = defaultdict(Tally)
    columns = f"number, corpus, {selected.l1_name}, tokens, CAST(text AS BLOB)"
    for number, corpus, l1, tokens, text in selected.columns(columns):
        tally = tallies[corpus, l1]
        tally.tokens += tokens
        if hits := query.count(text):
            tally.hits += hits
            tally.documents += 1
            if tally.documents <= keep:
                tally.first.append(number)
    return dict(tallies)
