"""Finding a word or phrase: a concordance, and the rate in each corpus and L1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Annotated, NamedTuple, Self

from corpora.document import Document
from corpora.options import Option
from corpora.query import Query
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.search import scan
from corpora.store.selected import snapshot
from nlitool.datasets.reading import documents
from nlitool.result import Result


class Line(NamedTuple):
    """A line of a concordance."""

    corpus: str
    id: str
    l1: str | None
    left: str
    match: str
    right: str

    @classmethod
    def at(cls, document: Document, start: int, end: int, width: int) -> Self:
        text, reach = document.text, 4 * width  # white space may shrink
        parts = (text[max(start - reach, 0) : start], text[start:end], text[end : end + reach])
        left, match, right = (" ".join(part.split()) for part in parts)
        return cls(document.corpus, document.id, document.l1, left[-width:], match, right[:width])


class Rate(NamedTuple):
    l1: str | None
    hits: int
    documents: int
    tokens: int
    per_million: float
    corpus: str


@dataclass(frozen=True)
class Search(Result):
    """`rates` counts all hits, for each corpus and L1. `lines` draws evenly on those groups."""

    query: str
    hits: int
    documents: int
    rates: list[Rate]
    lines: list[Line]


def search(
    store: Store,
    query: str,
    corpora: str | Iterable[str] = (),
    selection: Selection | None = None,
    *,
    limit: Annotated[int, Option("The most concordance lines to show.", minimum=0)] = 20,
    width: Annotated[int, Option("Characters of context on each side.", minimum=1)] = 30,
    match_case: Annotated[bool, Option("Treat capital and small letters as different.")] = False,
) -> Search:
    """Find a word or phrase, and its rate per million tokens in each corpus and L1.

    The query is whole words in order. `*` stands for any letters, and all else for itself.
    """
    pattern = Query(query, match_case)

    def lines_of(numbers: list[int]) -> Iterator[Line]:
        for document in map(selected.document, numbers):
            for start, end in pattern.spans(document.text):
                yield Line.at(document, start, end, width)

    with snapshot(store):
        selected = documents(store, corpora, selection)
        tallies = scan(selected, pattern, limit)
        rates = [
            Rate(l1, t.hits, t.documents, t.tokens, 1e6 * t.hits / max(t.tokens, 1), corpus)
            for (corpus, l1), t in tallies.items()
        ]
        rates.sort(key=lambda rate: (-rate.per_million, rate.l1 or ""))
        by_group = (lines_of(tallies[rate.corpus, rate.l1].first) for rate in rates)
        in_turn = filter(None, chain.from_iterable(zip_longest(*by_group)))
        lines = sorted(islice(in_turn, limit), key=lambda line: (line.corpus, line.l1 or ""))
    names = [corpus.name for corpus in selected.corpora]
    rates.sort(key=lambda rate: names.index(rate.corpus))
    hits, matching = sum(rate.hits for rate in rates), sum(rate.documents for rate in rates)
    return Search(pattern.text, hits, matching, rates, lines)
