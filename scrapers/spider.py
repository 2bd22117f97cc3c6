"""The Scrapy spider that sends every request. It can run many times, also in a notebook."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Container, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import scrapy
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Headers
from scrapy.utils.reactor import is_reactor_installed

from corpora.errors import NliError
from scrapers.errors import Failed, Rejected

Job = Callable[["Spider"], Coroutine[None, None, None]]

SETTINGS = {
    # A Twisted reactor cannot be started twice in a process; an asyncio loop can.
    "TWISTED_REACTOR_ENABLED": False,
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "SPIDER_MIDDLEWARES_BASE": {},
    # Retries, redirects and robots.txt are the sources' business: an archive replays all three.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(["http", "https"], "scrapers.downloader.Downloader"),
        **dict.fromkeys(["data", "file", "ftp", "ftps", "s3"]),
    },
    "DOWNLOAD_WARNSIZE": 0,
    # Clients limit their own requests. One that queued here could be sent during a pause.
    "CONCURRENT_REQUESTS": 128,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 128,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "LOG_VERSIONS": [],
    "STATS_DUMP": False,
}

# What Scrapy would log about a request ends up as its row's reason.
logging.getLogger("scrapy").addHandler(logging.NullHandler())


class Spider(scrapy.Spider):
    name = "nlitool"
    job: Job

    async def start(self) -> AsyncIterator[Any]:
        # The task keeps the job's error for `run_spider`. Scrapy would only log it.
        self.working = asyncio.create_task(self.job(self))
        await asyncio.wait([self.working])
        await self.crawler.engine.close_spider_async(reason="finished", mode="fast")
        return
        yield

    async def download(
        self, url: str, headers: Mapping[str, str], max_bytes: int
    ) -> tuple[int, Headers, bytes]:
        is_verbatim = url.isascii() and " " not in url and "#" not in url
        meta = {"download_maxsize": max_bytes, "verbatim_url": is_verbatim}
        request = scrapy.Request(url, headers=headers, meta=meta)
        try:
            response = await self.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            raise Rejected("too_large") from error
        except DecompressionError as error:
            raise Failed("cut_short") from error
        return response.status, response.headers, response.body


def run_spider(job: Job, hosts: Container[str], named_hosts: Container[str]) -> None:
    """Do a job in a thread of its own, with a spider that may ask only these hosts.

    On Ctrl-C the job is cancelled, and has ended when KeyboardInterrupt is raised here.
    """
    if is_reactor_installed():
        raise NliError("This process has installed a Twisted reactor. Fetch from a fresh one.")
    crawler = Crawler(Spider, SETTINGS)
    with ThreadPoolExecutor(1, "spider") as thread:
        crawling = crawler.crawl_async(job=job, hosts=hosts, named_hosts=named_hosts)
        crawl = thread.submit(asyncio.run, crawling)
        try:
            crawl.result()
        except KeyboardInterrupt:
            while not crawl.done():
                if (task := getattr(crawler.spider, "working", None)) and not task.cancelling():
                    task.get_loop().call_soon_threadsafe(task.cancel)
                wait([crawl], timeout=0.05)
            raise
    assert isinstance(crawler.spider, Spider)
    crawler.spider.working.result()
