"""The Wayback Machine, and archives that replay as it does."""

import logging
import re
from collections.abc import AsyncGenerator
from email.utils import parsedate
from urllib.parse import urlencode, urlsplit

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of, is_among
from scrapers.client import Reply
from scrapers.errors import (
    NOT_ARCHIVED,
    Failed,
    Gone,
    IndexRefused,
    Miss,
    Rejected,
    Unsettled,
    captured_error,
)
from scrapers.options import REPLAYS_A_QUERY, Sources
from scrapers.pacing import CONNECTIONS, HOSTS, rate_limit
from scrapers.site import Site
from scrapers.sources.base import Copies
from scrapers.sources.cdx import MAX_INDEX_BYTES, Capture, IndexPage, read_index
from scrapers.sources.index import Archive

# Four fifths of the archive's limits of 600 and 30 requests a minute.
REPLAY_RATE = 8.0
INDEX_RATE = REPLAY_RATE / REPLAYS_A_QUERY
INDEX_PAGE_ROWS = (10_000, 3000, 1000, 300, 100)
TOO_SLOW = ("http_504", "timeout")
MAX_HOPS = 6
REPLAY = re.compile(r"/(\d{4,14})(?:[a-z]{2}_)?/(https?:/.+)")
FIRST_MEMENTO = re.compile(r'/(\d{14})(?:[a-z]{2}_)?/[^>]*>; rel="first[^"]*"')
LAST_MEMENTO = re.compile(r'/(\d{14})(?:[a-z]{2}_)?/[^>]*>; rel="[^"]*last[^"]*"')
SAYS_EXCLUDED = re.compile(rb"URL has been excluded|AccessControlException")
SAYS_NOT_ARCHIVED = re.compile(rb"not archived that URL|could not be found in this collection")

log = logging.getLogger("nlitool")


class Wayback(Archive):
    name = "wayback"
    at_once = CONNECTIONS

    def __init__(self, site: Site, options: Sources) -> None:
        self.url = base = options.wayback_url
        super().__init__(site, options, base)
        self.replay = base if urlsplit(base).path else f"{base}/web"
        self._indexes = [f"{self.replay}/cdx"]  # where pywb has it
        if self.replay.endswith("/web"):
            self._indexes.insert(0, f"{self.replay.removesuffix('/web')}/cdx/search/cdx")
        self._has_index = False
        self._page_rows = INDEX_PAGE_ROWS[0]
        self.page_limit = rate_limit("replay", REPLAY_RATE, options.rate)
        self._index_limit = rate_limit("index", INDEX_RATE, options.rate, REPLAY_RATE)
        self._host = HOSTS[host_of(base)]
        self._host.has_firewall = True
        self._host.limits_connections = self._host.was_blocked or options.rate != 0

    def seconds_for(self, rows: float, pages: float) -> float:
        requests = pages if self._has_index and not self.refusal else rows + pages
        seconds_waiting = requests * self._host.reply_seconds / CONNECTIONS
        return max(super().seconds_for(requests, pages), seconds_waiting)

    async def copies(self, url: str, row: Row) -> Copies:
        """The copies that can be had with no query of the index, which is twenty times slower."""
        copy, links = await self._replay(row.capture or self.site.near, url, row)
        yield copy
        reason = copy.reason if isinstance(copy, Miss) else None
        if reason == "excluded":
            return
        first, last = FIRST_MEMENTO.search(links), LAST_MEMENTO.search(links)
        has_others = not (first and last and first[1] == last[1])
        if first and has_others and not (isinstance(copy, Page) and copy.capture == first[1]):
            yield await self.copy(Capture(first[1], url, "200", "", 0), row)
        if self.site.has_titles or (has_others and reason != NOT_ARCHIVED):
            yield Unsettled(NOT_ARCHIVED)

    async def copy(self, capture: Capture, row: Row) -> Page | Miss:
        if not is_among(capture.url, self.site.all_hosts):
            return Rejected("other_page")
        try:
            return (await self._replay(capture.time, capture.url, row))[0]
        except Miss as miss:
            return miss

    async def _replay(self, time: str, url: str, row: Row) -> tuple[Page | Miss, str]:
        """The capture nearest to `time`, and its Link header."""
        for _ in range(MAX_HOPS):
            reply = await self.get(f"{self.replay}/{time}id_/{url}", self.page_limit)
            status, location = reply.status, reply.header("Location")
            # A redirect is only read: the next request is built on this archive's own address.
            onward = REPLAY.search(location) if 300 <= status < 400 else None
            if onward and self.site.is_page_of(onward[2], row) and onward.groups() != (time, url):
                time, url = onward.groups()
            elif not reply.is_capture:
                return await self._absence(reply, url), ""
            elif status != 200:
                return captured_error(status, location), reply.header("Link")
            else:
                time, kind = _capture_time(reply) or time, reply.header("Content-Type")
                page = Page(url, reply.body, self.name, time, content_type=kind)
                return page, reply.header("Link")
        return Rejected("redirected"), ""

    async def _absence(self, reply: Reply, url: str) -> Gone:
        """Why the archive has no capture. Raises `Failed` if the reply does not say."""
        if reply.status == 451 or SAYS_EXCLUDED.search(reply.body):
            return Gone("excluded")
        if reply.status != 404:
            raise Failed("no_capture" if reply.status == 200 else f"http_{reply.status}")
        if b"Collection not found" in reply.body:
            raise Failed("no_archive")
        if not self._has_index and not SAYS_NOT_ARCHIVED.search(reply.body):
            await self._ask_index({"url": url, "limit": "1"})  # any server can say 404
        return Gone(NOT_ARCHIVED)

    async def index(
        self, url: str, *, prefix: bool = False, **options: str | list[str]
    ) -> AsyncGenerator[IndexPage, None]:
        """`options` are the index's own. A pywb neither filters nor collapses."""
        query = {"url": url, "showResumeKey": "true", **options}
        if prefix:
            query["matchType"] = "prefix"
            query.setdefault("filter", list(self.site.index_filters))
        resume_keys: set[str] = set()
        while True:
            page, rows = await self._index_page(query)
            if not page.more and len(page.captures) == rows and not resume_keys:
                # pywb has cut the listing, and cannot resume. With no limit it would cut it too.
                page = await self._ask_index(query | {"limit": str(MAX_INDEX_BYTES)})
            if page.resume_key in resume_keys:
                raise Failed("bad_index")
            yield page
            if not page.resume_key:
                return
            resume_keys.add(page.resume_key)
            query["resumeKey"] = page.resume_key

    async def _index_page(self, query: dict[str, str | list[str]]) -> tuple[IndexPage, int]:
        """A page, and how many rows were asked for. That shrinks while the index times out."""
        while True:
            rows = self._page_rows
            smaller = next((size for size in INDEX_PAGE_ROWS if size < rows), None)
            final = TOO_SLOW if smaller else ()
            try:
                return await self._ask_index(query | {"limit": str(rows)}, final), rows
            except Failed as failure:
                if not smaller or failure.reason not in TOO_SLOW:
                    raise
                if smaller < self._page_rows:
                    log.info(f"The index timed out, so it is asked for {smaller:,} rows at a time.")
                    self._page_rows = smaller

    async def _ask_index(
        self, query: dict[str, str | list[str]], final: tuple[str, ...] = ()
    ) -> IndexPage:
        for index in list(self._indexes):
            fields = query
            if not index.endswith("/cdx/search/cdx"):  # pywb would take a filter's pattern as text
                fields = query | {"output": "json", "filter": []}
            address = f"{index}?{urlencode(fields, doseq=True)}"
            reply = await self.get(address, self._index_limit, None, MAX_INDEX_BYTES, final)
            if reply.status == 403 and SAYS_EXCLUDED.search(reply.body):
                raise Gone("excluded")
            if reply.status in (401, 403):
                raise IndexRefused(
                    "index_refused",
                    f"The archive's index refuses to list the captures of {self.site.name} "
                    f"({reply.status}, authorization required).",
                )
            if reply.status == 200:
                page = read_index(reply.body)
                self._indexes, self._has_index = [index], True
                return page
            if reply.status != 404:
                raise Failed(f"http_{reply.status}")
        raise IndexRefused("no_archive", f"The server at {self.url} has no index.")


def _capture_time(reply: Reply) -> str | None:
    date = parsedate(reply.header("Memento-Datetime"))
    return date and "{:04}{:02}{:02}{:02}{:02}{:02}".format(*date[:6])
