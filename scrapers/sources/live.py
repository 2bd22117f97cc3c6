"""The site itself, as far as its robots.txt allows."""

import re
import time
from urllib.parse import urljoin

from protego import Protego

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of, is_among
from scrapers.client import Reply, user_agent
from scrapers.errors import DELETED, REFUSED, Failed, Gone, Rejected, captured_error
from scrapers.options import MAX_REPLY_BYTES, Sources
from scrapers.pacing import RateLimit, rate_limit
from scrapers.site import Site
from scrapers.sources.base import Copies, PageSource

RATE = 1.0
MAX_HOPS = 6
LONGEST_CRAWL_DELAY = 600
LANDING_PAGE = re.compile(r"\w+://[^/]+(?:/?|.*/(?:log|sign)[-_]?in/?(?:\?.*)?)", re.IGNORECASE)
ORIGIN = re.compile(r"\w+://[^/?#]+")


class Live(PageSource):
    name = "live"

    def __init__(self, site: Site, options: Sources) -> None:
        super().__init__(site, options)
        self.mirror = options.live_url
        if self.mirror:
            self.named_hosts = {host_of(self.mirror) or ""}
        else:
            self.hosts, self.named_hosts = site.all_hosts, site.named_hosts
        self.page_limit = rate_limit("pages", RATE, options.rate)
        self._robots: dict[str, Protego] = {}

    async def copies(self, url: str, row: Row) -> Copies:
        first_url = url
        url, reply = await self.follow(url)
        if reply.status in (404, 410):
            raise Gone(DELETED)
        if reply.status != 200:
            raise Failed(f"http_{reply.status}")
        if self.site.identify(url) is None or (url != first_url and LANDING_PAGE.fullmatch(url)):
            raise captured_error(302, url)
        now = time.strftime("%Y%m%d%H%M%S", time.gmtime())
        yield Page(url, reply.body, self.name, now, None, reply.header("Content-Type"))

    async def follow(
        self, url: str, max_bytes: int = MAX_REPLY_BYTES, *, obey: bool = True
    ) -> tuple[str, Reply]:
        """The last address and reply, after the redirects that stay on the site."""
        for _ in range(MAX_HOPS):
            origin = ORIGIN.match(url)
            if not origin or not is_among(url, self.site.all_hosts):
                raise Rejected(REFUSED)
            limit = await self._permission(origin[0], url) if obey else self.page_limit
            asked = self.mirror + url[origin.end() :] if self.mirror else url
            reply = await self.get(asked, limit, None, max_bytes)
            location = reply.header("Location")
            if not (300 <= reply.status < 400 and location):
                return url, reply
            if self.mirror and location.startswith(f"{self.mirror}/"):
                location = location.removeprefix(self.mirror)
            try:
                url = urljoin(url, location).partition("#")[0]
            except ValueError as error:
                raise Rejected(REFUSED) from error
        raise Rejected("redirected")

    async def _permission(self, origin: str, url: str) -> RateLimit:
        robots = await self.robots(origin)
        if not robots.can_fetch(url, user_agent()):
            raise Rejected("robots")
        if delay := min(robots.crawl_delay(user_agent()) or 0, LONGEST_CRAWL_DELAY):
            return RateLimit("pages", min(self.page_limit.rate or 1 / delay, 1 / delay))
        return self.page_limit

    async def robots(self, origin: str) -> Protego:
        """A site with no robots.txt allows all; one that cannot serve it allows nothing yet."""
        async with self.locks[origin, "robots.txt"]:
            if origin not in self._robots:
                try:
                    _, reply = await self.follow(f"{origin}/robots.txt", obey=False)
                except Rejected as error:
                    if error.reason == REFUSED:
                        raise
                    raise Failed("no_robots_txt") from error
                rules = reply.body if reply.status == 200 else b""
                self._robots[origin] = Protego.parse(rules.decode("utf-8-sig", errors="replace"))
        return self._robots[origin]
