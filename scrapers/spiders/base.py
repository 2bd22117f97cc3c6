"""The spider that the others build on: polite requests, with retries."""

import asyncio
import logging
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import scrapy
from scrapy import exceptions
from scrapy.http import Response

from scrapers.addresses import host_of
from scrapers.errors import Failed, Rejected, Stop
from scrapers.guard import REFUSED
from scrapers.options import Network
from scrapers.outages import Streak
from scrapers.pacing import HOSTS, LONGEST_PAUSE, Gate, Lane, retry_after
from scrapers.settings import MAX_REPLY_BYTES, TIMEOUT_SECONDS, USER_AGENT

FIRST_BACKOFF = 0.25
FAILED_ROUNDS, SHORTEST_OUTAGE = 7, 15.0
BRIEF_SECONDS = 0.002
UNTOLD_WAIT, LONGEST_WAIT = 60.0, 6 * 3600.0
TOO_LARGE = (exceptions.DownloadCancelledError, exceptions.IgnoreRequest)
NETWORK_FAULTS = {
    exceptions.DownloadTimeoutError: "timeout",
    exceptions.CannotResolveHostError: "unknown_host",
    exceptions.DownloadConnectionRefusedError: "no_connection",
    exceptions.ResponseDataLossError: "cut_short",
    exceptions.DecompressionError: "cut_short",
    exceptions.DownloadFailedError: "connection_lost",
    OSError: "connection_lost",
}

log = logging.getLogger("nlitool")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Spider(scrapy.Spider):
    """A subclass does its job in `work`, as a coroutine that awaits `get`.

    Requests go only to `hosts`, which must be public, and to `named_hosts`, which the user named.
    """

    hosts: Collection[str] = ()
    named_hosts: Collection[str] = ()

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.stopped: str | None = None
        self.error: Exception | None = None
        self.working: asyncio.Task[None] | None = None
        self._gate = Gate()
        self._streaks = defaultdict[str, Streak](lambda: Streak(FAILED_ROUNDS, SHORTEST_OUTAGE))
        self._given_up: dict[str, str] = {}
        self._helper = ThreadPoolExecutor(1, "extractor")
        self._usual_seconds = 2 * BRIEF_SECONDS

    async def work(self) -> None:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        self.working = asyncio.create_task(self.work())
        try:
            await self.working
        except Stop as stop:
            self.stopped = str(stop)
        except asyncio.CancelledError:
            pass
        except Exception as error:  # Scrapy would only log it
            self.error = error
        self._helper.shutdown(cancel_futures=True)
        await self.crawler.engine.close_spider_async(reason="finished", mode="fast")
        return
        yield

    async def each(
        self, items: Iterable[Item], handle: Callable[[Item], Awaitable[None]], at_once: int
    ) -> None:
        """Handle a few items at a time, taking each only when its turn comes."""
        remaining = iter(items)

        async def worker() -> None:
            for item in remaining:
                await handle(item)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(at_once):
                    workers.create_task(worker())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def compute(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Do slow work in a thread: a loop that stalls sends requests before it has read a 429."""

        def timed() -> Result:
            started = time.thread_time()
            result = function(*arguments)
            self._usual_seconds += (time.thread_time() - started - self._usual_seconds) / 4
            return result

        if self._usual_seconds < BRIEF_SECONDS:
            return timed()
        return await asyncio.wrap_future(self._helper.submit(timed))

    def told_to_wait(self, response: Response) -> float | None:
        """How long the server asks to be left alone, if it says. A subclass may raise `Stop`."""
        wait = retry_after(response.headers.get("Retry-After"))
        return UNTOLD_WAIT if wait is None and response.status == 429 else wait

    async def get(
        self,
        url: str,
        lane: Lane,
        headers: Mapping[str, str] | None = None,
        max_bytes: int = MAX_REPLY_BYTES,
        tries: int | None = None,
    ) -> Response:
        """The server's reply, with no redirect followed.

        Raises `Failed` when the tries are used up on network faults, 408, 429 and 5xx, or the
        host has long given nothing else; and `Rejected` for a refused address or too large a reply.
        """
        name = host_of(url)
        if name is None:
            raise Rejected(REFUSED)
        host, streak = HOSTS[name], self._streaks[name]
        for attempt in range(tries or self.network.tries):
            if attempt:
                backoff = min(FIRST_BACKOFF * 2 ** min(attempt, 10), LONGEST_PAUSE)
                await asyncio.sleep(backoff * random.uniform(0.5, 1))
            await self._gate.wait(host, lane)
            if name in self._given_up:
                raise Failed(self._given_up[name])
            sent, response = time.monotonic(), None
            try:
                response = await self._download(url, headers or {}, max_bytes)
            except TOO_LARGE as error:
                raise Rejected("too_large") from error
            except tuple(NETWORK_FAULTS) as error:
                reason = next(r for kind, r in NETWORK_FAULTS.items() if isinstance(error, kind))
            else:
                if _is_answer(response):
                    host.troubles = 0
                    streak.succeeded()
                    return response
                reason = f"http_{response.status}"
            if host.is_news(sent) and streak.failed(reason):
                self._given_up[name] = reason
            self._hold_back(name, host.trouble(sent), response)
        raise Failed(reason)

    def _hold_back(self, name: str, seconds: float, response: Response | None) -> None:
        host = HOSTS[name]
        if response is None or response.status not in (429, 503):
            if host.troubles > 2 and name not in self._given_up:
                host.pause(seconds / 4)
            return
        if (told := self.told_to_wait(response)) is not None:
            seconds = told
        elif name in self._given_up:
            return
        said = f"{name} answered {response.status}"
        if seconds > LONGEST_WAIT:
            raise Stop(f"{said} and asks for {seconds / 3600:,.0f} hours' rest.")
        if seconds >= 10 and host.paused_until < time.monotonic():
            log.info("%s, so requests to it pause for %.0f s.", said, seconds)
        host.pause(seconds)

    async def _download(self, url: str, headers: Mapping[str, str], max_bytes: int) -> Response:
        request = scrapy.Request(
            url,
            headers={"User-Agent": USER_AGENT, "Accept": "*/*", **headers},
            meta={
                "download_timeout": TIMEOUT_SECONDS,
                "download_maxsize": max_bytes,
                "verbatim_url": url.isascii() and " " not in url and "#" not in url,
            },
        )
        return await self.crawler.engine.download_async(request)


def _is_answer(response: Response) -> bool:
    """An archive replays the errors that it once got, and marks them as captures."""
    return (response.status < 500 and response.status not in (408, 429)) or is_capture(response)


def is_capture(response: Response) -> bool:
    return b"Memento-Datetime" in response.headers


def header(response: Response, name: str) -> str:
    return b", ".join(response.headers.getlist(name)).decode(errors="replace")
