"""Which texts repeat others, within and between corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from corpora.overlap import Kind, Sketches, links
from corpora.store.selected import Outline, Selected
from nlitool.analysis.auditing.graph import OverlapGraph
from nlitool.analysis.auditing.texts import counted, excerpt


class Overlap(NamedTuple):
    """The texts of `corpus` that overlap one of `other`, each under its closest kind of overlap.

    `in_use` counts those that still do when flagged documents are left out.
    """

    corpus: str
    other: str
    exact: int
    near: int
    contained: int
    in_use: int


@dataclass
class Group:
    """Texts connected by overlaps. Only the groups shown as examples have an excerpt."""

    kind: Kind
    members: list[Outline]
    excerpt: str | None = None

    @property
    def l1s(self) -> list[str]:
        return sorted({member.l1 for member in self.members if member.l1})

    @property
    def crosses_splits(self) -> bool:
        places = {(m.corpus, m.split) for m in self.members if m.split and not m.flags}
        return len(places) > len({corpus for corpus, _ in places})

    def to_json(self) -> dict[str, Any]:
        documents = [
            {"corpus": m.corpus, "id": m.id, "l1": m.l1, "split": m.split, "used": not m.flags}
            for m in self.members
        ]
        return {"kind": self.kind.value, "documents": documents}


@dataclass(frozen=True)
class Duplicates:
    overlaps: list[Overlap]
    groups: list[Group]

    def warnings(self) -> Iterator[str]:
        for corpus, other, *_, in_use in self.overlaps:
            if in_use and corpus == other:
                yield f"{corpus}: {in_use:,} texts repeat one another, wholly or in part."
            elif in_use and corpus < other:
                yield f"{corpus} shares {counted(in_use, 'text')} with {other}, wholly or in part."
        if crossing := sum(group.crosses_splits for group in self.groups):
            yield f"Duplicates cross a corpus's own splits in {counted(crossing, 'group')}."
        if conflicting := sum(len(group.l1s) > 1 for group in self.groups):
            yield f"Duplicates carry different L1s in {counted(conflicting, 'group')}."


def find_duplicates(
    selected: Selected, texts: list[Outline], sketches: Sketches, examples: int
) -> Duplicates:
    graph = OverlapGraph(links(sketches))
    corpora = {row: texts[row].corpus for row in graph.rows}
    used = {row: corpus for row, corpus in corpora.items() if not texts[row].flags}
    counts = Counter(graph.between(corpora))
    in_use = Counter((corpus, other) for corpus, other, _ in graph.between(used))
    overlaps = [
        Overlap._make((*pair, *(counts[*pair, kind] for kind in Kind), in_use[pair]))
        for pair in sorted({key[:2] for key in counts})
    ]
    groups = [Group(kind, [texts[row] for row in rows]) for kind, rows in graph.groups()]
    groups.sort(key=_harm, reverse=True)
    turns: dict[object, Iterator[int]] = defaultdict(count)  # so that examples differ in sort
    groups.sort(key=lambda g: next(turns[g.kind, frozenset(m.corpus for m in g.members)]))
    for group in groups[:examples]:
        group.excerpt = excerpt(selected.document(group.members[0].number).text)
    return Duplicates(overlaps, groups)


def _harm(group: Group) -> tuple[int, bool, int]:
    return len(group.l1s), group.crosses_splits, len(group.members)
