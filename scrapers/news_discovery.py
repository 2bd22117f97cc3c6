"""Finding articles in newspapers' sitemaps and feeds, and in the archive's index."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing
from functools import partial
from itertools import chain, zip_longest
from urllib.parse import urljoin

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Page
from corpora.progress import Progress
from scrapers.addresses import is_among, url_key
from scrapers.candidates import Candidates, Period
from scrapers.errors import Failed, Gone, IndexRefused, Miss, Rejected
from scrapers.extract.listings import ListedUrl, read_listing
from scrapers.extract.news import news_site
from scrapers.newspapers import Newspaper
from scrapers.options import Sources
from scrapers.sources.live import Live
from scrapers.sources.wayback import Wayback

MAX_LISTINGS = 300
MAX_LISTING_BYTES = 50 * 2**20  # the sitemap protocol's limit
MAX_INDEX_ROWS = 1_000_000
NO_ARCHIVE = ("no_archive", "no_connection", "unknown_host")

log = logging.getLogger("nlitool")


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
