"""Dates as pages, feeds and posts write them."""

import re
from datetime import date
from email.utils import parsedate

ISO_DAY = re.compile(r"\s*(\d{4})-(\d\d)-(\d\d)")


def read_day(written: str | None) -> str | None:
    """The day of an ISO 8601, RFC 822 or X timestamp, as YYYY-MM-DD in its own time zone."""
    iso = ISO_DAY.match(written or "")
    try:
        parts = iso.groups() if iso else parsedate((written or "").replace(" +0000 ", " "))
        return date(*map(int, parts[:3])).isoformat() if parts else None
    except (ValueError, OverflowError):
        return None
