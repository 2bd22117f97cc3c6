"""Common Crawl: a crawl's index, then a range of bytes from one of its files."""

import io
import re
from urllib.parse import urlencode

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of
from scrapers.errors import Failed, Miss, Rejected, captured_error
from scrapers.options import Sources
from scrapers.pacing import paced
from scrapers.settings import MAX_REPLY_BYTES
from scrapers.site import Site
from scrapers.sources.base import Copies, Source
from scrapers.sources.cdx import MAX_INDEX_BYTES, likeliest, read_index
from scrapers.sources.warc import DAMAGE, read_records
from scrapers.spiders.base import Spider

INDEX, DATA = "https://index.commoncrawl.org", "https://data.commoncrawl.org"
RECORD_RATE, INDEX_RATE = 1.8, 1.0
MAX_CAPTURES = 10
RECORD = re.compile(r"((?:\w[\w.=-]*/)*\w[\w.-]*)@(\d{1,15})\+([1-9]\d{0,9})", re.ASCII)


class CommonCrawl(Source):
    """Searches one `crawl`; with none, takes the records that the manifest pins."""

    def __init__(self, site: Site, options: Sources, crawl: str | None = None) -> None:
        super().__init__(site, options)
        self.crawl = crawl
        self.name = f"commoncrawl:{crawl}" if crawl else "commoncrawl"
        mirror = options.commoncrawl_url
        self._index, self._data = mirror or INDEX, mirror or DATA
        self.named_hosts = {host_of(url) or "" for url in (self._index, self._data)}
        self._record_lane = paced("records", RECORD_RATE, options.rate)
        self._index_lane = paced("index", INDEX_RATE, options.rate, RECORD_RATE)

    async def copies(self, spider: Spider, url: str, row: Row) -> Copies:
        if not self.crawl:
            yield await self._record(spider, row.record or "", row)
            return
        query = urlencode({"url": url, "output": "json"})
        response = await spider.get(
            f"{self._index}/{self.crawl}-index?{query}", self._index_lane, None, MAX_INDEX_BYTES
        )
        if response.status == 404:
            if b"no captures" in response.body.lower():
                return
            raise Failed("unknown_crawl")
        if response.status != 200:
            raise Failed(f"http_{response.status}")
        captures, _ = read_index(response.body)
        for capture in likeliest(captures)[:MAX_CAPTURES]:
            yield await self._record(spider, capture.record or "", row)
        for capture in captures:
            if capture.status != "200" and capture.status.isdecimal():
                yield captured_error(int(capture.status))

    async def _record(self, spider: Spider, record: str, row: Row) -> Page | Miss:
        if not (place := RECORD.fullmatch(record)):
            return Rejected("bad_record")
        start, length = int(place[2]), int(place[3])
        if length > MAX_REPLY_BYTES:
            return Rejected("too_large")
        headers = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        try:
            response = await spider.get(f"{self._data}/{place[1]}", self._record_lane, headers)
            if response.status != 206:
                return Failed(f"http_{response.status}")
            for url, copy in read_records(io.BytesIO(response.body), "commoncrawl"):
                if self.site.identify(url) != row.id:
                    return Rejected("other_page")
                if isinstance(copy, Page):
                    copy.record = record
                return copy
        except Miss as miss:
            return miss
        except DAMAGE:
            pass
        return Failed("damaged_record")
