"""Finding articles in newspapers' sitemaps and feeds, and in the archive's index."""

import hashlib
import heapq
import logging
import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple, Self
from urllib.parse import urljoin

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Page
from corpora.progress import Progress
from scrapers.addresses import is_among, url_key
from scrapers.errors import Failed, Gone, IndexRefused, Miss, Rejected
from scrapers.extract.listings import ListedUrl, month_named, read_listing
from scrapers.extract.news import news_site
from scrapers.newspapers import Newspaper
from scrapers.options import Sources
from scrapers.sources.live import Live
from scrapers.sources.wayback import Wayback

DAY = re.compile(r"([0-9]{4})(?:[-/.]?([0-9]{1,2})(?:[-/.]?([0-9]{1,2}))?)?")
MAX_LISTINGS = 300
MAX_LISTING_BYTES = 50 * 2**20  # the sitemap protocol's limit
MAX_INDEX_ROWS = 1_000_000
NO_ARCHIVE = ("no_archive", "no_connection", "unknown_host")

log = logging.getLogger("nlitool")


class Period(NamedTuple):
    """Days as YYYY-MM-DD, both included; empty for no bound."""

    since: str = ""
    until: str = ""

    @classmethod
    def parse(cls, since: str | date | None, until: str | date | None) -> Self:
        period = cls(_day(since, "since"), _day(until, "until"))
        if period.until and period.since > period.until:
            raise UsageError("`since=` is after `until=`. Swap them.")
        return period

    def bounds(self) -> dict[str, str]:
        return {name: day for name, day in self._asdict().items() if day}

    def meets(self, when: str) -> bool:
        """Whether a day, or a month as YYYY-MM, lies at least partly in the period."""
        return self.since[: len(when)] <= when <= (self.until or "9")

    def may_list(self, sitemap: ListedUrl) -> bool:
        """A sitemap holds nothing that is newer than its last change."""
        month = month_named(sitemap.url)
        return self.meets(month) if month else (sitemap.day or "9") >= self.since


def _day(written: str | date | None, option: str) -> str:
    """A year or a month stands for its first day, or for `until` its last."""
    if not written:
        return ""
    try:
        if found := DAY.fullmatch(str(written).strip()):
            last = option == "until"
            year, month = int(found[1]), int(found[2] or (12 if last else 1))
            day = int(found[3] or (monthrange(year, month)[1] if last else 1))
            return date(year, month, day).isoformat()
    except ValueError:
        pass
    raise UsageError(
        f"`{option}=` cannot use {written!r}. Write it like 2020-01-31, 2020-01 or 2020."
    )


class Candidates:
    """Up to `keep` of the articles offered. The choice is by hash, so no section is favoured."""

    def __init__(self, paper: Newspaper, period: Period, keep: int) -> None:
        self.paper, self.period, self.keep = paper, period, keep
        self.offered = 0
        self._identify = news_site([paper]).identify
        self._is_article = re.compile(paper.articles).search
        self._rows: dict[str, Row] = {}
        self._dated: set[str] = set()
        self._out_of_period: set[int] = set()

    def offer(self, url: str, day: str | None = None, capture: str | None = None) -> None:
        """A listing may give a `day`. The index gives a `capture`, of any kind of page."""
        self.offered += 1
        if not (id := self._identify(url)) or (capture and not self._is_article(url)):
            return
        if (when := day or month_named(url)) and not self.period.meets(when):
            self._out_of_period.add(hash(id))
            self._rows.pop(id, None)
        elif hash(id) not in self._out_of_period:
            row = self._rows.setdefault(id, Row(url, self.paper.l1, id=id))
            row.capture = row.capture or capture
            if day:
                self._dated.add(id)
            if len(self._rows) > 2 * self.keep:
                self._rows = {row.id: row for row in self._best()}
                self._dated &= self._rows.keys()

    def _best(self) -> list[Row]:
        def rank(row: Row) -> tuple[bool, bytes]:
            may_be_older = bool(self.period.since) and row.id not in self._dated
            return may_be_older, hashlib.sha256(row.id.encode()).digest()

        return heapq.nsmallest(self.keep, self._rows.values(), key=rank)

    def rows(self) -> list[Row]:
        """Each carries the period, which the fetch checks against the article's own date."""
        return [replace(row, extra=self.period.bounds()) for row in self._best()]


def find_articles(
    papers: Sequence[Newspaper], period: Period, most: int, sources: Sources, progress: Progress
) -> tuple[dict[str, list[Row]], list[str]]:
    """Up to `most` rows for each L1, and a sentence for each thing that could not be read."""
    if not {"wayback", "live"} & set(sources.order):
        raise UsageError(
            "Articles are discovered in the sources wayback and live. Add one to `via=`."
        )
    lists: dict[str, list[list[Row]]] = defaultdict(list)
    failures: list[str] = []
    for paper in papers:
        log.info("Looking for articles of %s.", paper.host)
        search = PaperSearch(paper, period, most, progress)
        stopped = search.run(sources)
        lists[paper.l1].append(search.candidates.rows())
        failures += filter(None, [*search.failures, stopped])
        if stopped or (search.archive_is_down and "live" not in sources.order):
            break
    found = {
        l1: list(filter(None, chain(*zip_longest(*rows))))[:most] for l1, rows in lists.items()
    }
    if not any(found.values()):
        causes = " ".join(failures[-3:]) or "Try other dates, other sites or another `via=`."
        raise NliError(f"Found no articles. {causes}")
    return found, failures


class PaperSearch:
    """Fills one newspaper's `candidates`. `failures` names what a second run might still get."""

    def __init__(self, paper: Newspaper, period: Period, most: int, progress: Progress) -> None:
        self.paper, self.period, self.progress = paper, period, progress
        self.candidates = Candidates(paper, period, most)
        self.failures: list[str] = []
        self.archive_is_down = False
        self.site = news_site([paper])
        self.origin = f"{paper.scheme}://{paper.host}"

    def run(self, options: Sources) -> str | None:
        """Search each source, and return the cause if one had to be given up."""
        for name in options.order:
            if name in (Live.name, Wayback.name):
                source = (Live if name == Live.name else Wayback)(self.site, options)
                source.run(partial(self._search, source))
                if source.stopped:
                    return source.stopped
        return None

    async def _search(self, source: Live | Wayback) -> None:
        await self._read_listings(source)
        if isinstance(source, Wayback):
            await self._read_index(source)

    def _note(self, what: str, miss: Miss) -> None:
        if isinstance(miss, IndexRefused):
            self.failures.append(f"{miss.sentence} Sitemaps and feeds need no index; see `via=`.")
        elif isinstance(miss, Failed):
            self.failures.append(f"Could not read {what} ({miss.reason}).")
        else:
            log.info("Passed over %s (%s).", what, miss.reason)

    async def _read_listings(self, source: Live | Wayback) -> None:
        queue = [urljoin(self.origin, listing) for listing in self.paper.listings]
        if not queue and isinstance(source, Live):
            try:
                queue = list((await source.robots(self.origin)).sitemaps)
            except Miss as miss:
                self._note(f"{self.origin}/robots.txt", miss)
        seen = set(queue)
        for url in queue:
            try:
                links = await self._listing(source, url)
            except Miss as miss:
                self._note(url, miss)
                if len(self.failures) >= 3:
                    return
                continue
            for link in links:
                if not link.is_listing:
                    self.candidates.offer(link.url, link.day)
                elif link.url not in seen and self.period.may_list(link):
                    seen.add(link.url)
                    if len(queue) < MAX_LISTINGS and is_among(link.url, self.site.all_hosts):
                        queue.append(link.url)
            self.progress(self.candidates.offered, None)
        if len(queue) >= MAX_LISTINGS:
            self._warn_of_limit(f"{MAX_LISTINGS} listings")

    async def _listing(self, source: Live | Wayback, url: str) -> list[ListedUrl]:
        if not is_among(url, self.site.all_hosts):
            raise Rejected("another_host")
        if isinstance(source, Live):
            url, reply = await source.follow(url, MAX_LISTING_BYTES)
            if reply.status != 200:
                kind = Gone if reply.status in (404, 410) else Failed
                raise kind(f"http_{reply.status}")
            return read_listing(reply.body, url, MAX_LISTING_BYTES)
        near = self.period.until.replace("-", "") + "235959" if self.period.until else None
        row = Row(url, capture=near, id=url_key(url))
        async with aclosing(source.copies(url, row)) as copies:
            async for copy in copies:
                if isinstance(copy, Page):
                    return read_listing(copy.body, url, MAX_LISTING_BYTES)
        raise Gone("not_archived")

    async def _read_index(self, archive: Wayback) -> None:
        days = {"from": self.period.since, "to": self.period.until}
        query = {name: day.replace("-", "") for name, day in days.items() if day}
        pages = archive.index(f"{self.paper.host}/", prefix=True, collapse="urlkey", **query)
        rows = 0
        try:
            async with aclosing(pages):
                async for page in pages:
                    for capture in page.captures:
                        if capture.status == "200":
                            self.candidates.offer(capture.url, capture=capture.time)
                    self.progress(self.candidates.offered, None)
                    if (rows := rows + len(page.captures)) >= MAX_INDEX_ROWS:
                        return self._warn_of_limit(f"{rows:,} rows of the archive's index")
        except Miss as miss:
            self.archive_is_down = isinstance(miss, Failed) and miss.reason in NO_ARCHIVE
            self._note(f"the archive's index of {self.paper.host}", miss)

    def _warn_of_limit(self, what: str) -> None:
        log.warning(
            "Read only the first %s for %s. Narrow `since=` and `until=` for an even sample.",
            what,
            self.paper.name,
        )
