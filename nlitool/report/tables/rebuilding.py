"""The tables of fetches, their outcomes and their checks."""

from collections import Counter
from typing import TYPE_CHECKING

from nlitool.report.table import Cell, Interval, Number, Table

if TYPE_CHECKING:
    from nlitool.rebuilding.discovering import Discovered
    from nlitool.rebuilding.fetching import Fetched
    from nlitool.rebuilding.rebuilds import Verification
    from nlitool.rebuilding.sampling import Forecast, Yield
    from nlitool.rebuilding.status import Breakdown, Status

SKEW_POINTS, SKEW_ROWS = 10, 30
SHOWN_ROWS = 20


def status_tables(result: "Status") -> list[Table]:
    if result.rows is None:
        return _breakdown_tables(result.breakdown, f"Outcomes of {result.corpus}")
    columns = ["id", "address", "outcome", "reason", "l1", "source", "capture"]
    return [Table(f"Rows of {result.corpus}", columns, result.rows)]


def fetched_tables(result: "Fetched") -> list[Table]:
    by_reason, by_l1 = status_tables(result)
    tables = [by_reason, _forecast_table(result.sample) if result.sample else by_l1]
    if result.refreshed:
        states, notes = list(result.refreshed.items()), ["Only the deleted posts were removed."]
        tables.append(Table("Stored posts on X", ["State", "Posts"], states, notes))
    return tables


def discovered_tables(result: "Discovered") -> list[Table]:
    total = ("all", sum(result.l1s.values()))
    return [Table("Entries found", ["L1", "Rows"], list(result.l1s.items()), totals=[total])]


def verification_tables(result: "Verification") -> list[Table]:
    tables = _breakdown_tables(result.breakdown, f"{result.corpus} against its manifest")
    if result.counts["unchecked"]:
        tables[0].notes.append("Unchecked rows are stored, but have no hash in the manifest.")
    if result.extra:
        tables[0].notes.append(f"{result.extra:,} documents are not in the manifest.")
    changed = [(address,) for address in result.changed]
    for title, columns, rows in (
        ("Changed texts", ["Address"], changed),
        ("Other L1 than the manifest's", ["Address", "Manifest", "Page"], result.l1_differences),
    ):
        if rows:
            more = [f"The JSON output lists all {len(rows):,}."] if len(rows) > SHOWN_ROWS else []
            tables.append(Table(title, columns, rows[:SHOWN_ROWS], more))
    return tables


def _breakdown_tables(breakdown: "Breakdown", title: str) -> list[Table]:
    hoped_for = breakdown.kinds[0]
    by_reason: list[tuple[Cell, ...]] = []
    for kind, total in breakdown.totals.items():
        reasons = breakdown.reasons.get(kind, Counter())
        by_reason += [(kind, reason, rows) for reason, rows in reasons.most_common()]
        if total > reasons.total() or not reasons:
            by_reason.append((kind, "", total - reasons.total()))
    by_l1: list[tuple[Cell, ...]] = [
        (l1, *counts.values(), 100 * counts[hoped_for] / sum(counts.values()))
        for l1, counts in sorted(breakdown.l1s.items())
    ]
    return [
        Table(title, ["Outcome", "Reason", "Rows"], by_reason),
        Table("By L1", ["L1", *breakdown.kinds, f"% {hoped_for}"], by_l1, _skew_notes(breakdown)),
    ]


def _skew_notes(breakdown: "Breakdown") -> list[str]:
    hoped_for = breakdown.kinds[0]
    shares = sorted(
        (100 * counts[hoped_for] / total, l1)
        for l1, counts in breakdown.l1s.items()
        if l1 != "unknown" and (total := sum(counts.values())) >= SKEW_ROWS
    )
    if not shares or shares[-1][0] - shares[0][0] < SKEW_POINTS:
        return []
    (least, worst), (most, best) = shares[0], shares[-1]
    return [
        f"The classes are skewed: {most:.0f}% of the {best} rows are {hoped_for}, but "
        f"{least:.0f}% of the {worst} rows."
    ]


def _forecast_table(forecast: "Forecast") -> Table:
    def row(name: str, estimate: "Yield") -> list[Cell]:
        expected = None if estimate.expected is None else Number(estimate.expected, ",.0f")
        interval = Interval(estimate.low, estimate.high, ",.0f")
        if estimate is not forecast.total and estimate.rows == forecast.total.rows:
            return [name, None, None, estimate.stored, expected, interval]  # no L1s are listed
        return [name, estimate.rows, estimate.tried, estimate.stored, expected, interval]

    notes = []
    if forecast.seconds_left is not None and forecast.rows_left:
        notes.append(
            f"The other {forecast.rows_left:,} rows will take at least "
            f"{_duration(forecast.seconds_left)}, and longer if the source or its index is slow."
        )
    return Table(
        "Texts to expect from the whole manifest",
        ["L1", "Rows", "Tried", "Stored", "Expected", "95% interval"],
        [row(l1, estimate) for l1, estimate in forecast.l1s.items()],
        notes,
        totals=[row("all", forecast.total)],
    )


def _duration(seconds: float) -> str:
    if seconds >= 2 * 3600:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
