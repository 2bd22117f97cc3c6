"""The downloader middleware that every request must pass."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from scrapers.addresses import host_of, is_loopback, is_public, without_port
from scrapers.errors import Rejected

REFUSED = "refused_address"


class AddressGuard:
    """Lets a request go to the spider's `named_hosts`, and to its `hosts` if they are public."""

    def __init__(self, crawler: Crawler) -> None:
        self.spider = crawler.spider
        self.public: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        if host is None:
            raise Rejected(REFUSED)
        if host in self.spider.named_hosts:  # type: ignore[union-attr]
            if is_loopback(host):
                request.meta["proxy"] = None
        elif host not in self.spider.hosts or not await self._is_public(host):  # type: ignore[union-attr]
            raise Rejected(REFUSED)

    async def _is_public(self, host: str) -> bool:
        if host not in self.public:
            try:
                found = await asyncio.get_running_loop().getaddrinfo(without_port(host), None)
            except OSError:
                return True  # a proxy may know the name; without one the request fails anyway
            if not all(is_public(str(address[0])) for *_, address in found):
                return False
            self.public.add(host)
        return True
