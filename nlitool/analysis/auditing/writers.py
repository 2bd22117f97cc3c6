"""Writers who appear under several L1s, in several splits or in several corpora."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from corpora.grouping import grouped
from corpora.store.selected import Outline
from nlitool.analysis.auditing.texts import counted

ACROSS = {"l1": "under several L1s", "split": "in several splits", "corpus": "in several corpora"}


class Straddler(NamedTuple):
    """`in_use` is false where leaving flagged documents out ends the conflict."""

    author: str | None
    corpora: list[str]
    values: list[str]
    documents: int
    in_use: bool


@dataclass(frozen=True)
class Writers:
    """`several` has a list for each key of `ACROSS`; `unknown` counts texts with no writer."""

    several: dict[str, list[Straddler]]
    unknown: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        keys = {"l1": "several_l1s", "split": "several_splits", "corpus": "several_corpora"}
        lists = {keys[field]: [w._asdict() for w in found] for field, found in self.several.items()}
        return lists | {"unknown": self.unknown}

    def warnings(self) -> Iterator[str]:
        for field, found in self.several.items():
            for corpora, n in Counter(" and ".join(w.corpora) for w in found if w.in_use).items():
                yield f"{corpora}: {counted(n, 'writer')} {ACROSS[field]}."
        for corpus, n in self.unknown.items():
            yield f"{corpus}: {counted(n, 'text')} by unknown writers, whom a split may divide."


def find_writers(texts: list[Outline]) -> Writers:
    by_writer = grouped((text for text in texts if text.author), attrgetter("author"))
    # Two corpora split their writers each in its own way, so splits are compared within one.
    in_splits = (text for text in texts if text.author and text.split)
    by_writer_and_corpus = grouped(in_splits, attrgetter("author", "corpus"))
    several = {
        "l1": _straddlers(by_writer.values(), "l1"),
        "split": _straddlers(by_writer_and_corpus.values(), "split"),
        "corpus": _straddlers(by_writer.values(), "corpus"),
    }
    unknown = Counter(text.corpus for text in texts if not text.flags and not text.author)
    return Writers(several, dict(unknown))


def _straddlers(writers: Iterable[list[Outline]], field: str) -> list[Straddler]:
    """The writers whose texts differ in a field, those with the most texts first."""
    value_of, found = attrgetter(field), []
    for written in writers:
        texts = list(filter(value_of, written))
        if len(values := set(map(value_of, texts))) > 1:
            corpora = sorted({text.corpus for text in texts})
            in_use = len({value_of(text) for text in texts if not text.flags}) > 1
            found.append(Straddler(texts[0].author, corpora, sorted(values), len(texts), in_use))
    return sorted(found, key=lambda straddler: -straddler.documents)
