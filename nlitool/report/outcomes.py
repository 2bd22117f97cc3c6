"""Outcomes by reason and by L1, so that a loss which skews the classes shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from corpora.store.outcomes import Tally
from nlitool.report.table import Cell, Table

UNKNOWN = "unknown"
SKEW_POINTS, SKEW_ROWS = 10, 30


@dataclass
class Breakdown:
    """Counts of rows by `kinds`, of which the first is the one hoped for."""

    kinds: Sequence[str]
    tallies: Iterable[Tally]

    def __post_init__(self) -> None:
        self.totals = dict.fromkeys(self.kinds, 0)
        self.reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.l1s: defaultdict[str, dict[str, int]] = defaultdict(
            lambda: dict.fromkeys(self.kinds, 0)
        )
        for kind, reason, l1, rows in self.tallies:
            self.totals[kind] += rows
            self.l1s[l1 or UNKNOWN][kind] += rows
            if reason:
                self.reasons[kind][reason] += rows

    def to_json(self) -> dict[str, Any]:
        return {
            "reasons": {
                kind: dict(reasons.most_common()) for kind, reasons in self.reasons.items()
            },
            "l1s": dict(sorted(self.l1s.items())),
        }

    def tables(self, title: str) -> list[Table]:
        by_reason = [
            (kind, reason, rows)
            for kind in self.kinds
            for reason, rows in self.reasons.get(kind, Counter()).most_common()
            or [("", self.totals[kind])]
        ]
        by_l1: list[tuple[Cell, ...]] = [
            (l1, *counts.values(), 100 * counts[self.kinds[0]] / sum(counts.values()))
            for l1, counts in sorted(self.l1s.items())
        ]
        return [
            Table(title, ["Outcome", "Reason", "Rows"], by_reason),
            Table("By L1", ["L1", *self.kinds, f"% {self.kinds[0]}"], by_l1, self._skew()),
        ]

    def _skew(self) -> list[str]:
        shares = sorted(
            (100 * counts[self.kinds[0]] / total, l1)
            for l1, counts in self.l1s.items()
            if l1 != UNKNOWN and (total := sum(counts.values())) >= SKEW_ROWS
        )
        if not shares or shares[-1][0] - shares[0][0] < SKEW_POINTS:
            return []
        (least, worst), (most, best) = shares[0], shares[-1]
        return [
            f"The classes are skewed: {most:.0f}% of the {best} rows are {self.kinds[0]}, but "
            f"{least:.0f}% of the {worst} rows."
        ]
