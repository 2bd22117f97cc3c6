"""One fetch of one corpus: its lock, its manifest, and a turn for each source."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Attempt, Outcome
from corpora.progress import Progress, counter
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.ledger import settle
from corpora.store.listing import Listing, Stage
from scrapers.options import Shard
from scrapers.site import FROM_FILE, NO_ENTRY, UNREADABLE, Site
from scrapers.sources.base import Source
from scrapers.turn import Turn

UNREAD_PAGES, UNREAD_SHARE = 10, 0.2
MOST_ADDRESSES_AN_ENTRY = 10

log = logging.getLogger("nlitool")


class MarkupWatch:
    """Says, early and once, that many of the pages that arrive hold no entry for the extractor."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.read = 0
        self.unread: dict[str, str] = {}  # the year of each row's capture
        self.has_warned = False

    def note(self, row: Row, attempt: Attempt) -> None:
        if attempt.document:
            self.read += 1
            self.unread.pop(row.id, None)
        elif attempt.page and attempt.reason in (NO_ENTRY, UNREADABLE):
            self.unread[row.id] = (attempt.page.capture or "")[:4] or "unknown years"
            if len(self.unread) >= UNREAD_PAGES:
                self.warn_if_many()

    def warn_if_many(self) -> None:
        pages = self.read + len(self.unread)
        if self.has_warned or len(self.unread) <= UNREAD_SHARE * pages:
            return
        self.has_warned = True
        counts = sorted(Counter(self.unread.values()).items())
        years = ", ".join(f"{year} ({count:,})" for year, count in counts)
        log.warning(
            f"The extractor finds no entry in {len(self.unread):,} of the {pages:,} pages that "
            f"have arrived. They were captured in {years}. {self.site.markup_advice} The pages "
            "are kept, so `reextract=True` can read them again later without a request."
        )


class Rebuild:
    """Call `enter` with the manifest's rows, then `ask` for each source."""

    def __init__(self, store: Store, site: Site, corpus: Corpus, progress: Progress) -> None:
        self.store, self.site, self.corpus, self.progress = store, site, corpus, progress
        self.stopped: list[str] = []  # the causes for which sources were given up
        self.is_sample = False
        self.listing = Listing(store, corpus.name, ())
        self.markup = MarkupWatch(site)

    def add_corpus(self) -> None:
        found = add_corpus(self.store, self.corpus)
        if found.family != self.corpus.family:
            raise UsageError(
                f"The corpus {found.name} holds texts of {found.family}, not of "
                f"{self.corpus.family}. Name another with `corpus=`."
            )
        if (found.source == FROM_FILE) != (self.corpus.source == FROM_FILE):
            raise UsageError(
                f"The corpus {found.name} was made in another way, with other ids, so its texts "
                "would be stored twice. Name another with `corpus=`."
            )

    def enter(
        self, rows: Iterable[Row], shard: str | None, retry: Sequence[str], sample: int | None
    ) -> None:
        """Record the shard's rows. One that is no address of the site is rejected unasked."""
        if sample is not None and sample < 1:
            raise UsageError("`sample=` takes a number of rows, which must be at least 1.")
        self.listing = Listing(self.store, self.corpus.name, self._identified(rows, shard))
        with self.store.transaction():
            self.add_corpus()
            self.listing.enter()
            if sample:
                self.is_sample = True
                self.listing.narrow(sample)
            if retry:
                self.listing.reopen(retry)

    def _identified(self, rows: Iterable[Row], shard: str | None) -> Iterator[Row]:
        share, stray, has_entries = Shard.parse(shard), None, False
        addresses: defaultdict[str, set[str]] = defaultdict(set)
        for row in rows:
            row.id = self.site.identify(row.address) or ""
            if row.id:
                has_entries = True
                if self.corpus.source == FROM_FILE:
                    addresses[row.id].add(row.address)
            else:
                stray = stray or row
            if share.takes(row.id or row.address):
                yield row
        _check_merged(addresses)
        if stray:
            example = f"{stray.address[:100]!r} on line {stray.line}"
            if not has_entries:
                raise NliError(
                    f"No row of the manifest is an address of {self.site.name}; the first is "
                    f"{example}. Check `manifest=`."
                )
            log.warning("Rows such as %s are no address of %s.", example, self.site.name)

    def ask(self, source: Source, stage: Stage = Stage.ALL) -> None:
        """Ask a source for the rows that are left for it, unless it has been given up.

        Rows that fail get another turn, for as long as the turn before settled any.
        """
        numbers = () if source.stopped else self.listing.left(source.name, stage)
        while numbers:
            outcomes = self._take_turn(source, stage, numbers)
            if source.stopped:
                self.stopped.append(source.stopped)
                return
            is_mixed = 0 < outcomes[Outcome.FAILED] < outcomes.total()
            if not is_mixed or stage == Stage.WITHOUT_CAPTURE:  # a later stage takes those
                return
            numbers = self.listing.left(source.name, stage, stored=False)

    def _take_turn(self, source: Source, stage: Stage, numbers: Sequence[int]) -> Counter[Outcome]:
        advance = counter(self.progress, len(numbers))

        def report(row: Row, attempt: Attempt) -> None:
            self.markup.note(row, attempt)
            advance()

        turn = Turn(self.store.path, self.corpus.name, source.name, stage, numbers, report)
        source.run(lambda: turn.run(source.ask))
        return turn.outcomes


def _check_merged(addresses: Mapping[str, set[str]]) -> None:
    """An `entry` pattern that ends too early gives many entries one id, and only one is fetched."""
    rows, entries = sum(map(len, addresses.values())), len(addresses)
    if rows == entries:
        return
    largest = max(addresses.values(), key=len)
    first, second, *_ = sorted(largest)
    merged = (
        f"Of the manifest's {rows:,} addresses, {rows - entries:,} count as the same entry as "
        f"another, as {first!r} and {second!r} do."
    )
    advice = r"the site's key entry must match up to the end of the number, as '/posts/\d+' does."
    if rows > MOST_ADDRESSES_AN_ENTRY * entries or (entries == 1 and rows > 2):
        raise NliError(f"{merged} To tell them apart, {advice}")
    log.warning(f"{merged} If they differ, {advice}")


@contextmanager
def rebuilding(store: Store, site: Site, corpus: Corpus, progress: Progress) -> Iterator[Rebuild]:
    """Hold the corpus against a second fetch, and flag its duplicates at the end."""
    name = hashlib.sha256(corpus.name.encode()).hexdigest()[:8]
    try:
        lock = FileLock(f"{store.path.resolve()}-fetch-{name}.lock").acquire(blocking=False)
    except Timeout:
        raise NliError(
            f"Another fetch of {corpus.name} is running on {store.path}. Wait for it, or give "
            "each shard a store of its own and merge them."
        ) from None
    with lock:
        try:
            yield Rebuild(store, site, corpus, progress)
        except KeyboardInterrupt:
            settle(store, corpus.name)
            raise
        settle(store, corpus.name)
