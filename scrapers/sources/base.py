"""What the sources on the network have in common."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import TypeVar

from corpora.manifest import Row
from corpora.outcome import Attempt, Outcome, Page
from scrapers.addresses import is_among
from scrapers.client import Client
from scrapers.errors import NOT_ARCHIVED, REFUSED, Gone, Miss, Rejected
from scrapers.options import Sources
from scrapers.pacing import RateLimit
from scrapers.site import Site
from scrapers.turn import Turn

BRIEF_SECONDS = 0.002

Copies = AsyncGenerator[Page | Miss, None]
Item = TypeVar("Item")


class Source(Client):
    """A service that can be asked for a manifest's rows, `at_once` of them at a time."""

    name: str
    page_limit: RateLimit
    at_once = 4

    async def attempt(self, row: Row) -> Attempt:
        raise NotImplementedError

    async def ask(self, turn: Turn) -> None:
        async def ask_for(row: Row) -> None:
            await turn.record([row], [await self.attempt(row)])

        await self.each(one_by_one(turn.rows(turn.numbers)), ask_for)

    async def each(
        self, items: AsyncIterator[Item], handle: Callable[[Item], Awaitable[None]]
    ) -> None:
        """Handle a few items at a time, taking each only when its turn comes."""
        taking = asyncio.Lock()

        async def worker() -> None:
            while True:
                async with taking:
                    item = await anext(items, None)
                if item is None:
                    return
                await handle(item)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self.at_once):
                    workers.create_task(worker())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def seconds_for(self, rows: float, pages: float) -> float:
        """The least time that it takes to ask for so many rows, of which it holds `pages`."""
        return rows / self.page_limit.rate if self.page_limit.rate else 0.0


class PageSource(Source):
    """A source of a site's pages. A subclass gives `copies`."""

    def __init__(self, site: Site, options: Sources, *servers: str) -> None:
        super().__init__(options, *servers)
        self.site = site
        self._usual_seconds = 2 * BRIEF_SECONDS

    def run(self, job: Callable[[], Coroutine[None, None, None]]) -> None:
        with ThreadPoolExecutor(1, "extractor") as self._extractor:
            super().run(job)

    def copies(self, url: str, row: Row) -> Copies:
        """Each copy of the page, the likeliest first; or what was there in its place."""
        raise NotImplementedError

    async def attempt(self, row: Row, copies: Copies | None = None) -> Attempt:
        """The first copy that holds an entry; else the most hopeful reason why none did."""
        url = self.site.url_to_ask(row)
        if not is_among(url, self.site.all_hosts):
            return Rejected(REFUSED).attempt
        misses: list[Attempt] = []
        try:
            async with aclosing(copies or self.copies(url, row)) as found:
                async for copy in found:
                    attempt = (
                        copy.attempt if isinstance(copy, Miss) else await self._read(copy, row)
                    )
                    if attempt.document or attempt.reason == "out_of_range":  # true of every copy
                        return attempt
                    misses.append(attempt)
        except Miss as miss:
            misses.append(miss.attempt)
        nothing = Gone(NOT_ARCHIVED).attempt
        best = min(misses, key=lambda miss: (miss.outcome.rank, not miss.page), default=nothing)
        is_unsettled = any(miss.outcome == Outcome.PENDING for miss in misses)
        if is_unsettled and best.outcome != Outcome.FAILED:
            best.outcome = Outcome.PENDING
        return best

    async def _read(self, page: Page, row: Row) -> Attempt:
        """Do slow work in a thread: a loop that stalls sends requests before it has read a 429."""

        def timed() -> Attempt:
            started = time.thread_time()
            attempt = self.site.read(page, row)
            self._usual_seconds += (time.thread_time() - started - self._usual_seconds) / 4
            return attempt

        if self._usual_seconds < BRIEF_SECONDS:
            return timed()
        return await asyncio.wrap_future(self._extractor.submit(timed))


async def one_by_one(items: Iterable[Item]) -> AsyncIterator[Item]:
    for item in items:
        yield item
