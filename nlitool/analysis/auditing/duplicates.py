"""Which texts repeat others, within and between corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from corpora.grouping import grouped
from corpora.overlap import Kind, Link, Sketches, links
from corpora.store.selected import Outline, Selected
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


class OverlapGraph:
    """Being equal or nearly equal is taken to carry over from text to text. Containment is not:
    two answers that lie in one exam script have nothing in common."""

    def __init__(self, links: list[Link]) -> None:
        from scipy.cluster.hierarchy import DisjointSet  # slow, and not needed by `stats`

        self.rows = sorted({row for link in links for row in link[:2]})
        groups = DisjointSet(self.rows)
        # For each kind, every row's group by links of that kind or a closer one.
        self._roots: dict[Kind, dict[int, int]] = {}
        for kind in Kind:
            for link in links:
                if link.kind is kind:
                    groups.merge(link.first, link.second)
            self._roots[kind] = {row: groups[row] for row in self.rows}
        equal = self._roots[Kind.EXACT]
        self._nested: dict[int, set[int]] = defaultdict(set)
        for first, second, kind in links:
            if kind is Kind.CONTAINED:
                self._nested[equal[first]].add(equal[second])
                self._nested[equal[second]].add(equal[first])

    def groups(self) -> Iterator[tuple[Kind, list[int]]]:
        """The rows of each connected group, with the loosest kind of link that it needs."""
        for rows in grouped(self.rows, self._roots[Kind.CONTAINED].get).values():
            yield next(k for k in Kind if len({self._roots[k][row] for row in rows}) == 1), rows

    def between(self, corpora: Mapping[int, str]) -> Iterator[tuple[str, str, Kind]]:
        """For each given row: its corpus, each corpus where it overlaps a row, and how closely."""
        sizes: dict[tuple[Kind, int], Counter[str]] = defaultdict(Counter)
        for kind in (Kind.EXACT, Kind.NEAR):
            for row, corpus in corpora.items():
                sizes[kind, self._roots[kind][row]][corpus] += 1
        nested = {
            root: {corpus for other in others for corpus in sizes[Kind.EXACT, other]}
            for root, others in self._nested.items()
        }
        for row, corpus in corpora.items():
            closest = dict.fromkeys(nested.get(self._roots[Kind.EXACT][row], ()), Kind.CONTAINED)
            for kind in (Kind.NEAR, Kind.EXACT):
                alike = sizes[kind, self._roots[kind][row]]
                closest |= {other: kind for other, n in alike.items() if n > (other == corpus)}
            for other, kind in closest.items():
                yield corpus, other, kind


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
