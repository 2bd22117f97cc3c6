"""Polite requests, with retries."""

import asyncio
import logging
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Coroutine, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from corpora.network import is_loopback
from scrapers import pacing
from scrapers.addresses import host_of
from scrapers.errors import REFUSED, Blocked, Failed, Rejected, Stop
from scrapers.options import MAX_REPLY_BYTES, Network
from scrapers.pacing import HOSTS, LONGEST_OUTAGE, LONGEST_PAUSE, FailureStreak, RateLimit

if TYPE_CHECKING:
    from scrapy.http import Headers

FIRST_BACKOFF = 0.25
FAILED_ROUNDS, SHORTEST_OUTAGE = 7, 15.0
UNTOLD_WAIT, LONGEST_WAIT = 60.0, 6 * 3600.0
# A firewall's block lasts until a minute has passed with no attempt to connect.
REFUSED_ROUNDS, FIRST_SILENCE = 3, 70.0
REFUSALS = ("no_connection", "connection_lost")

log = logging.getLogger("nlitool")


@cache
def user_agent() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        number = version("nlitool")
    except PackageNotFoundError:
        number = "0"
    return f"nlitool/{number} (rebuilds corpora for research on learner language)"


class Reply(NamedTuple):
    status: int
    headers: "Headers"
    body: bytes

    def header(self, name: str) -> str:
        return b", ".join(self.headers.getlist(name)).decode(errors="replace")

    @property
    def is_capture(self) -> bool:
        """Whether an archive marks it as a capture, as it does the errors that it once got."""
        return "Memento-Datetime" in self.headers

    @property
    def is_usable(self) -> bool:
        return (self.status < 500 and self.status not in (408, 429)) or self.is_capture


class Client:
    """A job is a coroutine that awaits `get`, and is given to `run`.

    Requests go only to `hosts`, which must be public, and to `named_hosts`, which the user named.
    """

    hosts: Container[str] = ()

    def __init__(self, network: Network, *servers: str) -> None:
        self.network = network
        self.named_hosts: Container[str] = {host_of(url) or "" for url in servers}
        self.stopped: str | None = None

    def run(self, job: Callable[[], Coroutine[None, None, None]]) -> None:
        """Do a job to its end. If it raises `Stop`, `stopped` is the cause."""
        from scrapers.spider import Spider, run_spider

        async def start(spider: Spider) -> None:
            self._spider = spider
            await job()

        # Each job gives the hosts a new chance. What they have asked of us stays in `HOSTS`.
        self.locks = defaultdict[tuple[str, str], asyncio.Lock](asyncio.Lock)
        self._streaks = defaultdict[str, FailureStreak](
            lambda: FailureStreak(FAILED_ROUNDS, SHORTEST_OUTAGE)
        )
        self._given_up: dict[str, str] = {}
        self._silenced_at = 0.0
        try:
            run_spider(start, self.hosts, self.named_hosts)
        except Stop as stop:
            self.stopped = str(stop)

    def told_to_wait(self, reply: Reply) -> float | None:
        """How long the server asks to be left alone, if it says. A subclass may raise `Stop`."""
        wait = pacing.retry_after(reply.headers.get("Retry-After"))
        return UNTOLD_WAIT if wait is None and reply.status == 429 else wait

    async def get(
        self,
        url: str,
        limit: RateLimit,
        headers: Mapping[str, str] | None = None,
        max_bytes: int = MAX_REPLY_BYTES,
        final: Collection[str] = (),
    ) -> Reply:
        """The server's reply, with no redirect followed.

        Raises `Failed` when the tries are used up on network faults, 408, 429 and 5xx, when the
        reason is one of `final`, or when the host has long given nothing else. Raises `Rejected`
        for a refused address or too large a reply.
        """
        name = host_of(url)
        if name is None:
            raise Rejected(REFUSED)
        headers = {"User-Agent": user_agent(), "Accept": "*/*", **(headers or {})}
        host, streak, failures = HOSTS[name], self._streaks[name], 0
        while True:
            async with self.locks[name, limit.name]:
                await host.wait_for_turn(limit)
            if name in self._given_up:
                raise Failed(self._given_up[name])
            sent, reply = time.monotonic(), None
            try:
                reply = Reply(*await self._spider.download(url, headers, max_bytes))
                reason = f"http_{reply.status}"
            except Failed as failure:
                reason = failure.reason
            if reply is not None and reply.is_usable:
                host.note_success(sent)
                streak.succeeded()
                return reply
            if reason in final:
                raise Failed(reason)
            if host.is_new_round(sent) and streak.failed(reason):
                self._given_up[name] = reason
            self._hold_back(name, host.note_trouble(sent), reply)
            if reason in REFUSALS and self._sits_out_block(name, url, sent):
                continue
            failures += 1
            if failures >= self.network.tries:
                raise Failed(reason)
            backoff = min(FIRST_BACKOFF * 2 ** min(failures, 10), LONGEST_PAUSE)
            await asyncio.sleep(backoff * random.uniform(0.5, 1))

    def _sits_out_block(self, name: str, url: str, sent: float) -> bool:
        """Fall silent if a firewall seems to refuse us, since each attempt renews its block."""
        host, streak = HOSTS[name], self._streaks[name]
        if sent < self._silenced_at:
            host.pause(FIRST_SILENCE)
            return True
        is_down = is_loopback(url) and not host.has_replied and streak.reasons["no_connection"]
        refusals = sum(streak.reasons[reason] for reason in REFUSALS)
        if not host.has_firewall or is_down or refusals < REFUSED_ROUNDS:
            return False
        if streak.silences and streak.has_lasted_too_long():
            raise Blocked(
                f"{name} still refuses connections after a silence. It may be down, or may have "
                "blocked this network address for an hour. Try again later."
            )
        seconds = min(FIRST_SILENCE * 2**streak.silences, LONGEST_OUTAGE)
        log.warning(
            f"{name} refuses connections, as it does when it has blocked a network address. "
            f"The fetch stays silent for {seconds:.0f} s so that the block ends, and then goes on."
        )
        streak.silences += 1
        streak.reasons.clear()
        host.was_blocked = host.limits_connections = True
        host.pause(seconds)
        self._given_up.pop(name, None)
        self._silenced_at = time.monotonic()
        return True

    def _hold_back(self, name: str, seconds: float, reply: Reply | None) -> None:
        host = HOSTS[name]
        if reply is None or reply.status not in (429, 503):
            if host.troubles > 2 and name not in self._given_up:
                host.pause(seconds / 4)
            return
        if (told := self.told_to_wait(reply)) is not None:
            seconds = told
        elif name in self._given_up:
            return
        said = f"{name} answered {reply.status}"
        if seconds > LONGEST_WAIT:
            raise Stop(f"{said} and asks for {seconds / 3600:,.0f} hours' rest.")
        if seconds >= 10 and host.paused_until < time.monotonic():
            log.info("%s, so requests to it pause for %.0f s.", said, seconds)
        host.pause(seconds)
