"""Finding a manifest's rows in an archive's index, in as few requests as possible.

The index is sorted by address, and can list all addresses that start alike. A page of it costs as
much time as twenty replayed pages, but may settle thousands of rows. So rows are listed together
while each page of the index saves more than it costs. Where one does not, they are divided by their
next character, which skips the stretches of the index that hold none of them.
"""

import logging
import re
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from itertools import groupby
from os.path import commonprefix

from corpora.manifest import Row
from corpora.outcome import Outcome, Page
from corpora.store.listing import Stage
from scrapers.addresses import index_key
from scrapers.errors import (
    DELETED,
    NOT_ARCHIVED,
    Blocked,
    Failed,
    Gone,
    IndexRefused,
    Miss,
    Rejected,
    captured_error,
)
from scrapers.options import REPLAYS_A_QUERY
from scrapers.sources.base import Copies, PageSource
from scrapers.sources.cdx import Capture, IndexPage, likeliest
from scrapers.turn import Turn

MAX_CAPTURES = 25
# Listings that do not pay may waste two queries, and this share of the time that they could save.
SPARE_QUERIES, SPARE_SHARE = 2, 0.05
# An index spells such a path as `index_key` does, so it is certain where it would stand.
PLAIN_PATH = re.compile(
    r"(?:/(?:[a-z0-9_~-]|%[89a-f].|\.(?=[a-z0-9]))+)+"
    r"(?:[?&][a-z_]+=(?:[a-z0-9_-]|%[89a-f].){1,31})*"  # a longer value may be a session's id
)
UNFINISHED_END = re.compile(r"(?:%.?|[.?&=]+)$")

log = logging.getLogger("nlitool")
Listed = tuple[str, list[Capture] | None]


class Archive(PageSource):
    """A source with an index. `fewest_rows` is how many it takes to make a listing worth trying."""

    fewest_rows = 2
    refusal: IndexRefused | None = None

    def index(self, url: str, *, prefix: bool = False) -> AsyncGenerator[IndexPage, None]:
        """The captures of `url`, or of all addresses that start with it, a page at a time."""
        raise NotImplementedError

    async def copy(self, capture: Capture, row: Row) -> Page | Miss:
        raise NotImplementedError

    async def ask(self, turn: Turn) -> None:
        if turn.stage in (Stage.PINNED, Stage.UNPINNED):
            await super().ask(turn)
        else:
            await IndexSearch(self, turn).run()


class IndexSearch:
    """Looks rows up in the index, and fetches each listed capture in one request.

    With `is_first`, the rows have yet to be asked for directly, and those that no listing reaches
    are left for that. Otherwise each of those gets a query of its own.
    """

    def __init__(self, archive: Archive, turn: Turn) -> None:
        self.archive, self.site, self.turn = archive, archive.site, turn
        self.is_first = turn.stage == Stage.WITHOUT_CAPTURE
        # Savings and costs are counted in queries of the index.
        self.saving_a_row = 1 / REPLAYS_A_QUERY if self.is_first else 1.0
        self.fewest_rows = REPLAYS_A_QUERY + 1 if self.is_first else archive.fewest_rows
        self.credit = SPARE_QUERIES + SPARE_SHARE * self.saving_a_row * len(turn.numbers)
        self.has_seen_captures = False

    async def run(self) -> None:
        await self.archive.each(self._listed_rows(), self._fetch)

    async def _listed_rows(self) -> AsyncIterator[tuple[Row, list[Capture] | None]]:
        numbers: defaultdict[str, list[int]] = defaultdict(list)
        for number in self.turn.numbers:
            if row := self.turn.row(number):
                numbers[self.site.index_key(row.address)].append(number)
        async for key, captures in self._search(sorted(numbers)):
            if captures is not None or not self.is_first:
                for row in self.turn.rows(numbers.pop(key)):
                    yield row, captures

    async def _fetch(self, listed: tuple[Row, list[Capture] | None]) -> None:
        row, captures = listed
        attempt = await self.archive.attempt(row, self._copies(row, captures))
        await self.turn.record([row], [attempt])

    async def _search(self, keys: list[str]) -> AsyncIterator[Listed]:
        """Each key with its captures, or with None if no listing reached it."""
        groups = deque(list(group) for _, group in groupby(keys, _host))
        while groups:
            unsettled = deque(groups.popleft())
            if len(unsettled) < self.fewest_rows or self.credit <= 0 or self.archive.refusal:
                for key in unsettled:
                    yield key, None
                continue
            start = commonprefix([unsettled[0], unsettled[-1]])  # noqa: RUF071
            try:
                async for listed in self._list(start, unsettled):
                    yield listed
            except IndexRefused as refusal:
                self._note_refusal(refusal)
            except Miss as miss:
                log.info(f"The index gave no listing of {start} ({miss.reason}).")
                self.credit = self.credit / 2 - SPARE_QUERIES
            except Blocked:
                if not self.is_first:
                    raise
                self.credit = 0  # it may be only the index that cuts connections off
            parts = groupby(unsettled, lambda key: key[: len(start) + 1])  # noqa: B023
            groups.extendleft(reversed([list(part) for _, part in parts]))

    async def _list(self, start: str, unsettled: deque[str]) -> AsyncIterator[Listed]:
        """Read the listing while that pays, and take the keys that it settles from `unsettled`."""
        found: dict[str, list[Capture]] = {}
        wanted, balance = set(unsettled), 0.0
        pages = self.archive.index(UNFINISHED_END.sub("", start), prefix=True)
        async with aclosing(pages):
            async for page in pages:
                self.has_seen_captures |= bool(page.captures)
                if self.is_first and not self.has_seen_captures:
                    self.credit = 0  # an index that shows nothing at all may be out of order
                    return
                for capture in page.captures:
                    if (key := self.site.index_key(capture.url)) in wanted:
                        found.setdefault(key, []).append(capture)
                saving = 0.0
                for key in _take_settled(unsettled, page):
                    captures = found.pop(key, [])
                    saving += self._saving(key, captures)
                    yield key, captures
                self.credit += saving - 1
                # Earlier savings carry a listing over a page or two that hold none of the rows.
                balance = min(balance, SPARE_QUERIES) + saving - 1
                if balance < 0 or not unsettled:
                    return

    def _saving(self, key: str, captures: list[Capture]) -> float:
        """A row that a direct request would miss would then need the index after all."""
        is_found_directly = any(index_key(capture.url) == key for capture in captures)
        return 1.0 if self.site.has_titles and not is_found_directly else self.saving_a_row

    def _note_refusal(self, refusal: IndexRefused) -> None:
        if not self.archive.refusal:
            self.archive.refusal = refusal
            advice = (
                " An entry that was captured only with its title in the address will count as not "
                "archived. To find those, add a crawl of Common Crawl with `crawls=`, or use a "
                "pinned manifest."
            )
            log.warning(
                f"{refusal.sentence} Pages are asked for by their addresses instead."
                + (advice if self.site.has_titles else "")
            )

    async def _copies(self, row: Row, captures: list[Capture] | None) -> Copies:
        outcome, reason = row.attempts.get(self.archive.name, ["", NOT_ARCHIVED])
        if outcome == Outcome.PENDING:  # what the direct request found
            yield Gone(reason) if reason in (NOT_ARCHIVED, DELETED) else Rejected(reason)
        try:
            if captures is None:
                captures = await self._look_up(row, is_missing=reason == NOT_ARCHIVED)
        except IndexRefused:
            if outcome != Outcome.PENDING:
                raise
            return
        tried: set[str] = set()
        listed_as = index_key(self.site.url_to_ask(row))
        in_order = likeliest(captures, row.capture or self.site.near)
        # A longer address may also be a second page or a list of comments.
        for capture in sorted(in_order, key=lambda capture: index_key(capture.url) != listed_as):
            if capture.content not in tried and len(tried) < MAX_CAPTURES:
                copy = await self.archive.copy(capture, row)
                # One that is broken for good may have a twin that is not.
                tried.add(capture.time if isinstance(copy, Failed) else capture.content)
                yield copy
        for capture in captures:
            if capture.status != "200" and capture.status.isdecimal():
                yield captured_error(int(capture.status))

    async def _look_up(self, row: Row, is_missing: bool) -> list[Capture]:
        """The captures of one row. One that `is_missing` at its own address has none there."""
        if self.site.has_titles and not self.archive.refusal:
            try:
                return await self._captures(row, self.site.without_title(row.address), prefix=True)
            except IndexRefused as refusal:
                self._note_refusal(refusal)
        if is_missing and self.archive.name in row.attempts and self.archive.refusal:
            raise self.archive.refusal
        return await self._captures(row, self.site.url_to_ask(row), prefix=False)

    async def _captures(self, row: Row, url: str, prefix: bool) -> list[Capture]:
        key, captures = self.site.index_key(row.address), []
        async with aclosing(self.archive.index(url, prefix=prefix)) as pages:
            async for page in pages:
                captures += [c for c in page.captures if self.site.index_key(c.url) == key]
                if _take_settled(deque([key]), page):
                    break
        return captures


def _host(key: str) -> str:
    return key.partition("/")[0]


def _take_settled(keys: deque[str], page: IndexPage) -> list[str]:
    """Take from sorted keys those of which the listing can show nothing after this page."""
    if not page.more:
        return [keys.popleft() for _ in range(len(keys))]
    settled, uncertain = [], []
    while keys and (path := keys[0].removeprefix(_host(keys[0]))) <= page.last_path:
        if PLAIN_PATH.fullmatch(path) and not page.last_path.startswith(path):
            settled.append(keys.popleft())
        else:
            uncertain.append(keys.popleft())
    keys.extendleft(reversed(uncertain))
    return settled
