"""Dates as pages, feeds and posts write them."""

import re
from datetime import date
from functools import lru_cache

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
SPELLINGS = [
    re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"),
    re.compile(r"\w{3} (?P<month>\w{3}) (?P<day>\d\d) [\d:]{8} \+0000 (?P<year>\d{4})"),
    re.compile(r"(?:\w+, )?(?P<day>\d\d?) (?P<month>\w{3})\w* (?P<year>\d{4})"),
    re.compile(r"(?:\w+, )?(?P<month>\w{3})\w* (?P<day>\d\d?), (?P<year>\d{4})"),
]


def read_day(written: str | None) -> str | None:
    """The day of an ISO 8601, X, RFC 822 or American date, as YYYY-MM-DD in its own time zone."""
    for spelling in SPELLINGS:
        if found := spelling.match((written or "").lstrip()):
            return _day(*found.group("year", "month", "day"))
    return None


@lru_cache(maxsize=4096)
def _day(year: str, month: str, day: str) -> str | None:
    try:
        number = int(month) if month.isdigit() else MONTHS.index(month.lower()) + 1
        return date(int(year), number, int(day)).isoformat()
    except ValueError:
        return None
