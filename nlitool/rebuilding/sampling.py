"""What a random sample of a manifest's rows says of the whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import sqrt
from typing import Any, Self

from corpora.store.listing import ListedTally
from nlitool.rebuilding.status import UNKNOWN
from scrapers.sources.base import Source

Z_95 = 1.96


@dataclass(frozen=True)
class Yield:
    """How many of `rows` will be stored, with a 95% interval, if `stored` of `tried` were."""

    rows: int
    tried: int
    stored: int
    expected: float | None
    low: float
    high: float

    @classmethod
    def estimate(cls, rows: int, tried: int, stored: int, failed: int = 0) -> Self:
        """Wilson's interval, which narrows to nothing as the sample takes in every row.

        Rows that `failed` may yet be stored, so they count towards its upper end.
        """
        if not tried:
            return cls(rows, 0, 0, None, 0, rows)
        share = stored / tried
        spread = Z_95**2 / tried * (rows - tried) / max(rows - 1, 1)
        centre = (share + spread / 2) / (1 + spread)
        margin = sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
        low = max(rows * (centre - margin), stored)
        high = min(rows * (centre + margin), rows - (tried - stored))
        if failed:
            high = cls.estimate(rows, tried, stored + failed).high
        return cls(rows, tried, stored, rows * share, low, high)


@dataclass
class Forecast:
    """The expected yield of a manifest, in all and by L1, and the least time for the rest."""

    total: Yield
    l1s: dict[str, Yield]
    rows_left: int
    seconds_left: float | None

    def to_json(self) -> dict[str, Any]:
        whole = asdict(self)
        return whole.pop("total") | whole


def forecast(
    manifest: Sequence[ListedTally], sample: Sequence[ListedTally], source: Source | None
) -> Forecast:
    """Where the manifest gives every row's L1, each L1 is estimated from its own rows.

    Otherwise only stored pages show an L1, so each is estimated from its share of the sample.
    """
    rows, tried, stored = Counter[str | None](), Counter[str | None](), Counter[str | None]()
    failed = Counter[str | None]()
    has_l1s = all(tally.listed_l1 for tally in manifest)
    for tally in manifest:
        rows[tally.listed_l1] += tally.rows
    for tally in sample:
        tried[tally.listed_l1] += tally.rows
        if tally.outcome == "stored":
            stored[tally.listed_l1 if has_l1s else tally.l1] += tally.rows
        elif tally.outcome == "failed":
            failed[tally.listed_l1] += tally.rows
    if has_l1s:
        l1s = {l1: Yield.estimate(rows[l1], tried[l1], stored[l1], failed[l1]) for l1 in rows}
    else:
        l1s = {
            l1: Yield.estimate(rows.total(), tried.total(), stored[l1], failed.total())
            for l1 in stored
        }
    named = {l1 or UNKNOWN: estimate for l1, estimate in l1s.items()}
    total = Yield.estimate(rows.total(), tried.total(), stored.total(), failed.total())
    rows_left = sum(tally.rows for tally in manifest if tally.is_left)
    pages_left = rows_left * total.stored / total.tried
    seconds_left = source.seconds_for(rows_left, pages_left) if source else None
    return Forecast(total, dict(sorted(named.items())), rows_left, seconds_left)
