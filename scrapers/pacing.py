"""When a host may be asked: within its rate limits, and never while it has said to wait."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 60.0


class Lane(NamedTuple):
    """A kind of request that a host limits on its own, to `rate` a second; 0 for no limit."""

    name: str
    rate: float


def paced(name: str, limit: float, rate: float | None, page_limit: float | None = None) -> Lane:
    """A lane at the service's `limit`, unless the user gives a `rate` for its pages.

    A lane that is slower than that for pages, as an index is, keeps its share of a higher rate.
    """
    if rate is None:
        return Lane(name, limit)
    return Lane(name, min(rate, max(limit, rate * limit / (page_limit or limit))))


def retry_after(header: bytes | None) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    text = (header or b"").decode("latin-1").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    try:
        date = parsedate_tz(text)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


@dataclass
class Host:
    paused_until: float = 0.0
    troubled_at: float = 0.0
    troubles: int = 0
    next_turns: dict[str, float] = field(default_factory=dict)

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    def is_news(self, sent: float) -> bool:
        """Requests that were under way together go wrong as one."""
        return sent >= self.troubled_at

    def trouble(self, sent: float) -> float:
        """Note a request gone wrong, and return a pause that doubles while that goes on."""
        if self.is_news(sent):
            self.troubled_at, self.troubles = time.monotonic(), min(self.troubles + 1, 20)
        return min(FIRST_PAUSE * 2 ** (self.troubles - 1), LONGEST_PAUSE)


# A host's wish to be left alone outlasts the spider that it was told to.
HOSTS: defaultdict[str | None, Host] = defaultdict(Host)


class Gate:
    """Lets one spider's requests through in turn."""

    def __init__(self) -> None:
        self._queues: defaultdict[tuple[int, str], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def wait(self, host: Host, lane: Lane) -> None:
        async with self._queues[id(host), lane.name]:
            turn = host.next_turns.get(lane.name, 0.0)
            while (wait := max(host.paused_until, turn) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if lane.rate:
                host.next_turns[lane.name] = time.monotonic() + 1 / lane.rate
