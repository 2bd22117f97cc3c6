"""The Scrapy spider that sends every request. It can run many times, also in a notebook."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Container, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace
from typing import Any

import aiohttp
import scrapy
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.utils.reactor import is_reactor_installed
from yarl import URL

from corpora import network
from corpora.errors import NliError
from scrapers.addresses import host_of, is_public, without_port
from scrapers.errors import REFUSED, Failed, Rejected, Stop
from scrapers.pacing import HOSTS, Host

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
        **dict.fromkeys(["http", "https"], "scrapers.spider.Downloader"),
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
TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=60, sock_read=120)
KEEP_ALIVE_SECONDS = 120
NETWORK_FAULTS: dict[type[Exception], str] = {
    TimeoutError: "timeout",
    aiohttp.ClientConnectorDNSError: "unknown_host",
    aiohttp.ClientConnectorError: "no_connection",
    aiohttp.ClientPayloadError: "cut_short",
    aiohttp.ClientResponseError: "bad_reply",
    aiohttp.ClientError: "connection_lost",
    OSError: "connection_lost",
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
        request = Request(url, headers=headers, meta=meta)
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


class Downloader(BaseDownloadHandler):
    """Lets a request go to the spider's `named_hosts`, and to its `hosts` if they are public.

    Scrapy's own handler drops a reply with a header of over 8 kB, reads other proxy and certificate
    settings than `nlitool get` does, and cannot tell a caller when it opens a connection.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.spider: Any = crawler.spider
        self.routes: dict[str, dict[str, Any]] = {}
        tracing = aiohttp.TraceConfig()
        tracing.on_connection_create_start.append(_before_connecting)
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(keepalive_timeout=KEEP_ALIVE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # Scrapy does that, with a limit on the size
            max_field_size=network.MAX_HEADER_BYTES,
            timeout=TIMEOUT,
            trace_configs=[tracing],
        )

    async def close(self) -> None:
        await self.session.close()

    async def download_request(self, request: Request) -> Response:
        url, name = request.url, host_of(request.url) or ""
        if name not in self.routes:
            self.routes[name] = await self._route(name, url)
        route, host = self.routes[name], HOSTS[name]
        try:
            response = await self._read(request, route, host)
        except aiohttp.ClientConnectorCertificateError as error:
            cause: Any = error.certificate_error
            raise Stop(network.untrusted_certificate(url, cause)) from error
        except aiohttp.ClientHttpProxyError as error:
            response = Response(url, status=error.status)
            if error.status != 407:
                raise Failed(f"proxy_{error.status}") from error
        except tuple(NETWORK_FAULTS) as error:
            if isinstance(error, aiohttp.ClientConnectorError):
                host.discount_connection()
                if route["proxy"] and not host.has_replied:
                    raise Stop(network.proxy_unreachable(url)) from error
            reasons = (reason for kind, reason in NETWORK_FAULTS.items() if isinstance(error, kind))
            raise Failed(next(reasons)) from error
        if response.status == 407 and route["proxy"]:
            raise Stop(network.proxy_wants_login(url))
        return response

    async def _route(self, name: str, url: str) -> dict[str, Any]:
        """How a host is reached, if it may be."""
        is_named = name in self.spider.named_hosts
        if not is_named and not (name in self.spider.hosts and await _is_public(name)):
            raise Rejected(REFUSED)
        proxy = network.proxy_for(url)
        is_secure = any(address.lower().startswith("https:") for address in (url, proxy or ""))
        return {"proxy": proxy, "ssl": network.trusted_certificates() if is_secure else True}

    async def _read(self, request: Request, route: dict[str, Any], host: Host) -> Response:
        async with self.session.get(
            URL(request.url, encoded=True),
            headers=request.headers.to_tuple_list(),
            allow_redirects=False,
            trace_request_ctx={"host": host},
            **route,
        ) as reply:
            host.has_replied = True
            if reply.version == aiohttp.HttpVersion10 or reply.headers.get("Connection") == "close":
                host.discount_connection()
            body = bytearray()
            async for chunk in reply.content.iter_any():
                body += chunk
                if len(body) > request.meta["download_maxsize"]:
                    raise Rejected("too_large")
        return Response(request.url, reply.status, Headers(reply.raw_headers), bytes(body))


async def _before_connecting(session: object, context: SimpleNamespace, details: object) -> None:
    await context.trace_request_ctx["host"].wait_to_connect()


async def _is_public(host: str) -> bool:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(without_port(host), None)
    except OSError:
        return True  # a proxy may know the name; without one the request fails anyway
    return all(is_public(str(address[0])) for *_, address in found)
