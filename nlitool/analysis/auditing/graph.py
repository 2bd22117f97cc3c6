"""Groups of overlapping texts.

Being equal or nearly equal is taken to carry over from text to text. Containment is not: two
answers that lie in one exam script have nothing in common.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from corpora.grouping import grouped
from corpora.overlap import Kind, Link


class OverlapGraph:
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
