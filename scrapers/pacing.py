"""When a host may be asked, and when to give it up."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from corpora.outcome import Attempt, Outcome
from scrapers.errors import Stop

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 60.0
FAILED_ROWS = 20
LONGEST_OUTAGE = 3600.0
# The Wayback Machine blocks an address at about its 16th new connection in a minute. With six at
# a time, a second command can follow the first at once.
CONNECTIONS, CONNECTIONS_A_MINUTE, MINUTE = 6, 14, 61.0


class RateLimit(NamedTuple):
    """A kind of request that a host limits on its own, to `rate` a second; 0 for no limit."""

    name: str
    rate: float


def rate_limit(
    name: str, limit: float, rate: float | None, page_limit: float | None = None
) -> RateLimit:
    """The service's `limit`, unless the user gives a `rate` for its pages.

    A limit that is lower than that for pages, as an index's is, keeps its share of a higher rate.
    """
    if rate is None:
        return RateLimit(name, limit)
    return RateLimit(name, min(rate, max(limit, rate * limit / (page_limit or limit))))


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
    """What is known of a server. Times are those of `time.monotonic`.

    Attributes:
        next_turns: When the next request of each rate limit may go.
        troubles: How many rounds of requests have gone wrong in a row.
        has_firewall: Whether it may block a client that opens connections too fast.
        limits_connections: Whether new connections wait, so as not to provoke that firewall.
        connected: When the latest connections were opened.
    """

    paused_until: float = 0.0
    next_turns: dict[str, float] = field(default_factory=dict)
    troubled_at: float = 0.0
    troubles: int = 0
    has_replied: bool = False
    reply_seconds: float = 0.0
    has_firewall: bool = False
    limits_connections: bool = False
    was_blocked: bool = False
    connected: deque[float] = field(default_factory=lambda: deque(maxlen=CONNECTIONS_A_MINUTE))

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    def is_new_round(self, sent: float) -> bool:
        """Requests that were under way together go wrong as one round."""
        return sent >= self.troubled_at

    def note_trouble(self, sent: float) -> float:
        """Note a request gone wrong, and return a pause that doubles while that goes on."""
        if self.is_new_round(sent):
            self.troubled_at, self.troubles = time.monotonic(), min(self.troubles + 1, 20)
        return min(FIRST_PAUSE * 2 ** (self.troubles - 1), LONGEST_PAUSE)

    def note_success(self, sent: float) -> None:
        seconds = time.monotonic() - sent
        self.troubles = 0
        self.reply_seconds = 0.9 * (self.reply_seconds or seconds) + 0.1 * seconds

    async def wait_for_turn(self, limit: RateLimit) -> None:
        while True:
            now = time.monotonic()
            wait = max(self.paused_until, self.next_turns.get(limit.name, 0.0)) - now
            if wait <= 0:
                break
            await asyncio.sleep(wait)
        if limit.rate:
            self.next_turns[limit.name] = now + 1 / limit.rate

    async def wait_to_connect(self) -> None:
        while self.limits_connections and len(self.connected) == CONNECTIONS_A_MINUTE:
            wait = max(self.connected[0] + MINUTE, self.paused_until) - time.monotonic()
            if wait <= 0:
                break
            await asyncio.sleep(wait)
        self.connected.append(time.monotonic())

    def discount_connection(self) -> None:
        """A server that is down, or closes each connection itself, is taken to count none."""
        if self.connected and not self.was_blocked:
            self.connected.pop()


# A host's wish to be left alone outlasts the job in which it said so.
HOSTS: defaultdict[str | None, Host] = defaultdict(Host)


class FailureStreak:
    """Failures with no success between them.

    They may go on for as long as things had worked before, up to an hour. So a wrong address stops
    a fetch while its user is still there, and a bad half hour at night does not.
    """

    def __init__(self, least_failures: int, least_seconds: float = 0.0) -> None:
        self.least_failures, self.least_seconds = least_failures, least_seconds
        self.reasons: Counter[str] = Counter()
        self.silences = 0
        self.started = self.last_success = time.monotonic()

    def succeeded(self) -> None:
        self.reasons.clear()
        self.silences = 0
        self.last_success = time.monotonic()

    def failed(self, reason: str) -> bool:
        """Note a failure, and say whether it is time to give up."""
        self.reasons[reason] += 1
        return self.reasons.total() >= self.least_failures and self.has_lasted_too_long()

    def has_lasted_too_long(self) -> bool:
        patience = max(self.least_seconds, min(self.last_success - self.started, LONGEST_OUTAGE))
        return time.monotonic() - self.last_success >= patience


class Breaker:
    """Raises `Stop` after a run of nothing but failed rows."""

    def __init__(self, source: str) -> None:
        self.source, self.streak = source, FailureStreak(FAILED_ROWS)

    def note(self, attempt: Attempt) -> None:
        if attempt.outcome != Outcome.FAILED:
            self.streak.succeeded()
        elif self.streak.failed(attempt.reason or ""):
            [(reason, _)] = self.streak.reasons.most_common(1)
            advice = "Check the network, the server, and its address if you gave one."
            if reason.startswith("http_5"):
                advice = "The server or its index is overloaded or down. Try again later."
            raise Stop(f"Nothing but failures came from {self.source} ({reason}). {advice}")
