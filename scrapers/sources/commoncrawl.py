"""Common Crawl: a crawl's index, then a range of bytes from one of its files."""

import io
import re
from collections.abc import AsyncGenerator
from urllib.parse import urlencode

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.errors import Failed, IndexRefused, Miss, Rejected
from scrapers.options import MAX_REPLY_BYTES, Sources
from scrapers.pacing import rate_limit
from scrapers.site import Site
from scrapers.sources.base import Copies
from scrapers.sources.cdx import MAX_INDEX_BYTES, Capture, IndexPage, read_index
from scrapers.sources.index import Archive

INDEX, DATA = "https://index.commoncrawl.org", "https://data.commoncrawl.org"
RECORD_RATE, INDEX_RATE = 1.8, 1.0
RECORD = re.compile(r"((?:\w[\w.=-]*/)*\w[\w.-]*)@(\d{1,15})\+([1-9]\d{0,9})", re.ASCII)
PAGE_COUNT = re.compile(rb'"pages": ?(\d{1,9})')


class CommonCrawl(Archive):
    """Has the index of one `crawl`; with none, it only takes the records that a manifest pins."""

    fewest_rows = 8

    def __init__(self, site: Site, options: Sources, crawl: str | None = None) -> None:
        self.crawl = crawl
        self.name = f"commoncrawl:{crawl}" if crawl else "commoncrawl"
        mirror = options.commoncrawl_url
        self._index, self._data = mirror or INDEX, mirror or DATA
        super().__init__(site, options, self._index, self._data)
        self.page_limit = rate_limit("records", RECORD_RATE, options.rate)
        self._index_limit = rate_limit("index", INDEX_RATE, options.rate, RECORD_RATE)

    def seconds_for(self, rows: float, pages: float) -> float:
        return super().seconds_for(pages, pages)

    async def copies(self, url: str, row: Row) -> Copies:
        yield await self._record(row.record or "", row)

    async def copy(self, capture: Capture, row: Row) -> Page | Miss:
        return await self._record(capture.record or "", row)

    async def index(self, url: str, *, prefix: bool = False) -> AsyncGenerator[IndexPage, None]:
        query = {"url": url, "output": "json", "matchType": "prefix" if prefix else "exact"}
        pages = 1
        if "://" not in url:  # the start of many addresses, where one entry would fit on a page
            counted = PAGE_COUNT.search(await self._ask(query | {"showNumPages": "true"}))
            pages = max(int(counted[1]), 1) if counted else 1
        for number in range(pages):
            page = read_index(await self._ask(query | {"page": str(number)}))
            yield page._replace(more=number + 1 < pages)

    async def _ask(self, query: dict[str, str]) -> bytes:
        address = f"{self._index}/{self.crawl}-index?{urlencode(query)}"
        reply = await self.get(address, self._index_limit, None, MAX_INDEX_BYTES)
        if reply.status == 404:
            if b"no captures" in reply.body.lower():
                return b""
            raise Failed("unknown_crawl")
        if reply.status == 403:
            raise IndexRefused("index_refused", "Common Crawl's index refuses the query (403).")
        if reply.status != 200:
            raise Failed(f"http_{reply.status}")
        return reply.body

    async def _record(self, record: str, row: Row) -> Page | Miss:
        from scrapers.sources.warc import DAMAGE, read_records

        if not (place := RECORD.fullmatch(record)):
            return Rejected("bad_record")
        start, length = int(place[2]), int(place[3])
        if length > MAX_REPLY_BYTES:
            return Rejected("too_large")
        headers = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        try:
            reply = await self.get(f"{self._data}/{place[1]}", self.page_limit, headers)
            if reply.status != 206:
                return Failed(f"http_{reply.status}")
            for url, copy in read_records(io.BytesIO(reply.body), "commoncrawl"):
                if not self.site.is_page_of(url, row):
                    return Rejected("other_page")
                if isinstance(copy, Page):
                    copy.record = record
                return copy
        except Miss as miss:
            return miss
        except DAMAGE:
            pass
        return Failed("damaged_record")
