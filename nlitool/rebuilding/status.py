"""What became of a corpus's rows."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from corpora.errors import suggestion
from corpora.options import Option
from corpora.selection import Names, listed_names
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.outcomes import OutcomeCount, RowOutcome, row_outcomes, tally_outcomes
from nlitool.result import Result, as_json

OUTCOMES = ("stored", "gone", "rejected", "failed", "pending")
UNKNOWN = "unknown"

log = logging.getLogger("nlitool")


class Breakdown:
    """Counts of rows by `kinds`, of which the first is the one hoped for; by reason; and by L1."""

    def __init__(self, kinds: Sequence[str], tallies: Iterable[OutcomeCount] = ()) -> None:
        self.kinds = kinds
        self.totals = dict.fromkeys(kinds, 0)
        self.reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.l1s: dict[str, dict[str, int]] = {}
        for tally in tallies:
            self.add(*tally)

    def add(self, kind: str, reason: str | None, l1: str | None, rows: int = 1) -> None:
        self.totals[kind] += rows
        self.l1s.setdefault(l1 or UNKNOWN, dict.fromkeys(self.kinds, 0))[kind] += rows
        if reason:
            self.reasons[kind][reason] += rows

    def to_json(self) -> dict[str, Any]:
        reasons = {kind: dict(counts.most_common()) for kind, counts in self.reasons.items()}
        return {"reasons": reasons, "l1s": dict(sorted(self.l1s.items()))}


@dataclass
class Status(Result):
    """The outcomes of a corpus's rows: in all, by reason and by L1."""

    corpus: str
    breakdown: Breakdown
    rows: list[RowOutcome] | None = field(default=None, kw_only=True)

    @property
    def outcomes(self) -> dict[str, int]:
        return self.breakdown.totals

    def to_json(self) -> dict[str, Any]:
        report = {"corpus": self.corpus, "outcomes": self.outcomes} | self.breakdown.to_json()
        return report if self.rows is None else report | {"rows": as_json(self.rows)}


def status(
    store: Store,
    corpus: str,
    *,
    rows: Annotated[bool, Option("List each row.")] = False,
    only: Annotated[
        Names, Option("List the rows with these outcomes or reasons.", "LIST", typed_as=str)
    ] = (),
) -> Status:
    """Count a corpus's rows by outcome, reason and L1."""
    find_corpora(store, [corpus])
    result = Status(corpus, Breakdown(OUTCOMES, tally_outcomes(store, corpus)))
    names = known_reasons(store, corpus, only)
    if rows or names:
        result.rows = [
            row
            for row in row_outcomes(store, corpus)
            if not names or row.outcome in names or row.reason in names
        ]
    return result


def known_reasons(store: Store, corpus: str, typed: Names, *others: str) -> list[str]:
    """Outcomes and reasons as the store spells them, with a warning for any that no row has."""
    names = [name.lower().replace("-", "_") for name in listed_names(typed)]
    tallies = tally_outcomes(store, corpus) if names else []
    known = [*OUTCOMES, *others, *(tally.reason for tally in tallies if tally.reason)]
    for name in names:
        if name not in known:
            log.warning("No row of %s has the reason %r.%s", corpus, name, suggestion(name, known))
    return names
