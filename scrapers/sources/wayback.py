"""The Wayback Machine, and archives that replay as it does."""

import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from email.utils import parsedate
from urllib.parse import urlencode, urlsplit

from scrapy.http import Response

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of, is_among
from scrapers.errors import Failed, Gone, Miss, Rejected, captured_error
from scrapers.options import Sources
from scrapers.pacing import paced
from scrapers.site import Site
from scrapers.sources.base import Copies, Source
from scrapers.sources.cdx import MAX_INDEX_BYTES, Capture, likeliest, read_index
from scrapers.spiders.base import Spider, header, is_capture

# Four fifths of the archive's limits of 600 and 30 requests a minute.
REPLAY_RATE, INDEX_RATE = 8.0, 0.4
INDEX_PAGE = 10_000
MAX_HOPS, MAX_CAPTURES = 6, 25
REPLAY = re.compile(r"/(\d{4,14})(?:[a-z]{2}_)?/(https?:/.+)")
FIRST_MEMENTO = re.compile(r'/(\d{14})(?:[a-z]{2}_)?/[^>]*>; rel="first[^"]*"')
LAST_MEMENTO = re.compile(r'/(\d{14})(?:[a-z]{2}_)?/[^>]*>; rel="[^"]*last[^"]*"')
EXCLUDED = re.compile(rb"URL has been excluded|AccessControlException")
NOT_ARCHIVED = re.compile(rb"not archived that URL|could not be found in this collection")


class Wayback(Source):
    name = "wayback"
    at_once = 32

    def __init__(self, site: Site, options: Sources) -> None:
        super().__init__(site, options)
        base = options.wayback_url
        self.named_hosts = {host_of(base) or ""}
        self.replay = base if urlsplit(base).path else f"{base}/web"
        self._indexes = [f"{self.replay}/cdx"]  # where pywb has it
        if self.replay.endswith("/web"):
            self._indexes.insert(0, f"{self.replay.removesuffix('/web')}/cdx/search/cdx")
        self._has_index = False
        self._replay_lane = paced("replay", REPLAY_RATE, options.rate)
        self._index_lane = paced("index", INDEX_RATE, options.rate, REPLAY_RATE)

    async def copies(self, spider: Spider, url: str, row: Row) -> Copies:
        tried: set[str] = set()
        time = row.capture or self.site.near
        # Some captures are broken for good. Once a row has failed, others may stand in, unless it
        # is pinned.
        doubtful = row.failed_before and row.source != self.name
        try:
            copy, links = await self._replay(spider, time, url, row, tried, 1 if doubtful else None)
        except Failed as failure:
            if not doubtful:
                raise
            if failure.reason.startswith("http_5"):
                with suppress(Failed):  # of the index, which this row may not need
                    async for other in self._indexed(spider, url, row, tried, broken=set(tried)):
                        yield other
            copy, links = await self._replay(spider, time, url, row, tried)
        yield copy
        # The index is twenty times slower to ask, and the reply names the first and last capture.
        first, last = FIRST_MEMENTO.search(links), LAST_MEMENTO.search(links)
        if first and first[1] not in tried:
            yield await self._other_copy(spider, first[1], url, row, tried)
        if not (first and last and first[1] == last[1]):
            async for other in self._indexed(spider, url, row, tried, broken=set()):
                yield other

    async def _indexed(
        self, spider: Spider, url: str, row: Row, tried: set[str], broken: set[str]
    ) -> Copies:
        captures = [c async for page in self.index(spider, url) for c in page]
        for capture in likeliest([c for c in captures if c.time not in broken])[:MAX_CAPTURES]:
            if capture.time not in tried:
                yield await self._other_copy(spider, capture.time, url, row, tried)

    async def _other_copy(
        self, spider: Spider, time: str, url: str, row: Row, tried: set[str]
    ) -> Page | Miss:
        try:
            return (await self._replay(spider, time, url, row, tried))[0]
        except Miss as miss:
            return miss

    async def _replay(
        self,
        spider: Spider,
        time: str,
        url: str,
        row: Row,
        tried: set[str],
        tries: int | None = None,
    ) -> tuple[Page | Miss, str]:
        """The capture nearest to `time`, and its Link header. Raises where there is none."""
        for _ in range(MAX_HOPS):
            tried.add(time)
            response = await spider.get(
                f"{self.replay}/{time}id_/{url}", self._replay_lane, tries=tries
            )
            status, location = response.status, header(response, "Location")
            # A redirect is only read: the next request is built on this archive's own address.
            onward = REPLAY.search(location) if 300 <= status < 400 else None
            if onward and self._is_same_page(onward[2], row) and onward.groups() != (time, url):
                time, url = onward.groups()
            elif is_capture(response):
                time = _capture_time(response) or time
                tried.add(time)
                if status != 200:
                    return captured_error(status, location), header(response, "Link")
                kind = header(response, "Content-Type")
                page = Page(url, response.body, self.name, time, content_type=kind)
                return page, header(response, "Link")
            else:
                raise await self._refusal(spider, response, url)
        return Rejected("redirected"), ""

    def _is_same_page(self, url: str, row: Row) -> bool:
        return is_among(url, self.site.hosts) and self.site.identify(url) == row.id

    async def _refusal(self, spider: Spider, response: Response, url: str) -> Miss:
        if response.status == 451 or EXCLUDED.search(response.body):
            return Gone("excluded")
        if response.status != 404:
            return Failed("no_capture" if response.status == 200 else f"http_{response.status}")
        if b"Collection not found" in response.body:
            return Failed("no_archive")
        if not self._has_index and not NOT_ARCHIVED.search(response.body):
            await self._ask_index(spider, {"url": url, "limit": "1"})  # any server can say 404
        return Gone("not_archived")

    async def index(
        self, spider: Spider, url: str, **query: str | list[str]
    ) -> AsyncGenerator[list[Capture], None]:
        """The captures of `url`, a page at a time; `query` holds more of the index's options.

        A pywb neither filters nor collapses, so expect repeats and every status.
        """
        query = {"url": url, **query, "limit": str(INDEX_PAGE), "showResumeKey": "true"}
        keys: set[str] = set()
        while True:
            captures, key = await self._ask_index(spider, query)
            if not key and len(captures) == INDEX_PAGE and "limit" in query and not keys:
                del query["limit"]  # pywb has cut its answer short, and cannot resume
                continue
            yield captures
            if not key or key in keys:
                return
            keys.add(key)
            query["resumeKey"] = key

    async def _ask_index(
        self, spider: Spider, query: dict[str, str | list[str]]
    ) -> tuple[list[Capture], str | None]:
        for index in list(self._indexes):
            fields = query
            if not index.endswith("/cdx/search/cdx"):  # pywb would take a filter's pattern as text
                fields = query | {"output": "json", "filter": []}
            response = await spider.get(
                f"{index}?{urlencode(fields, doseq=True)}", self._index_lane, None, MAX_INDEX_BYTES
            )
            if response.status == 403 and EXCLUDED.search(response.body):
                raise Gone("excluded")
            if response.status == 200:
                found = read_index(response.body)
                self._indexes, self._has_index = [index], True
                return found
            if response.status != 404:
                raise Failed(f"http_{response.status}")
        raise Failed("no_archive")


def _capture_time(response: Response) -> str | None:
    date = parsedate(header(response, "Memento-Datetime"))
    return date and "{:04}{:02}{:02}{:02}{:02}{:02}".format(*date[:6])
