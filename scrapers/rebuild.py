"""One fetch of one corpus: its lock, its manifest, and a turn for each source."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Outcome
from corpora.progress import Progress, silent
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.ledger import settle
from corpora.store.listing import Listing
from scrapers.counting import counter
from scrapers.options import Shard

if TYPE_CHECKING:
    from scrapers.spiders.rows import RowSpider

log = logging.getLogger("nlitool")


@dataclass
class Rebuild:
    """Call `enter` with the manifest's rows, then `ask` for each source.

    `stopped` holds the causes for which sources were given up.
    """

    store: Store
    corpus: Corpus
    progress: Progress = silent
    stopped: list[str] = field(default_factory=list)
    retry: Sequence[str] = ()
    _listing: Listing | None = None

    def add_corpus(self) -> None:
        if (found := add_corpus(self.store, self.corpus)).family != self.corpus.family:
            raise UsageError(
                f"The corpus {found.name} holds texts of {found.family}, not of "
                f"{self.corpus.family}. Name another with --corpus."
            )

    def enter(
        self,
        rows: Iterable[Row],
        identify: Callable[[Row], str | None],
        shard: str | None = None,
        retry: Sequence[str] = (),
    ) -> None:
        """Record the shard's rows. One to which `identify` gives no id is rejected unasked."""
        share = Shard.parse(shard)

        def identified() -> Iterator[Row]:
            stray, sound = None, False
            for row in rows:
                row.id = identify(row) or ""
                if row.id:
                    sound = True
                else:
                    stray = stray or row
                if share.takes(row.id or row.address):
                    yield row
            if stray:
                what = f"{stray.address[:100]!r} on line {stray.line}"
                if not sound:
                    raise NliError(
                        f"No row of the manifest is an address of {self.corpus.family}; the first "
                        f"is {what}. Check --manifest."
                    )
                log.warning("Rows such as %s are no address of %s.", what, self.corpus.family)

        self._listing, self.retry = Listing(self.store, self.corpus.name, identified()), retry
        with self.store.transaction():
            self.add_corpus()
            self._listing.enter()
            if retry:
                self._listing.reopen(retry)

    def left(self, source: str, pinned: bool | None = None) -> Sequence[int]:
        """The numbers of the manifest's rows that `source` has yet to answer."""
        assert self._listing
        return self._listing.left(source, pinned=pinned, again=self.retry)

    def has_pins(self, source: str) -> bool:
        return self._listing is not None and self._listing.has_pins(source)

    def outcomes(self) -> Counter[str]:
        """Of the manifest's rows only; the corpus may have more."""
        return self._listing.outcomes() if self._listing else Counter()

    def ask(
        self, source: str, kind: "type[RowSpider]", *arguments: Any, pinned: bool | None = None
    ) -> bool:
        """Run `kind(job, *arguments)` over the rows left, and say if it came to the end.

        Rows that fail get another turn, for as long as the turn before answered any.
        """
        from scrapers.runner import run_spider
        from scrapers.spiders.rows import Job

        numbers = self.left(source, pinned)
        while numbers:
            job = Job(
                self.store.path,
                self.corpus.name,
                source,
                numbers,
                counter(self.progress, len(numbers)),
            )
            spider = run_spider(kind, job, *arguments)
            if spider.stopped:
                self.stopped.append(spider.stopped)
                return False
            if not 0 < spider.answered[Outcome.FAILED] < spider.answered.total():
                break
            assert self._listing
            numbers = self._listing.left(source, pinned=pinned)
        return True


@contextmanager
def rebuilding(store: Store, corpus: Corpus, progress: Progress = silent) -> Iterator[Rebuild]:
    """Hold the corpus against a second fetch, and flag its duplicates at the end."""
    from filelock import FileLock, Timeout

    name = hashlib.sha256(corpus.name.encode()).hexdigest()[:8]
    lock = FileLock(f"{store.path.resolve()}-fetch-{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise NliError(
            f"Another fetch of {corpus.name} is running on {store.path}. Wait for it, or give "
            "each --shard a --db of its own and merge them."
        ) from None
    try:
        yield Rebuild(store, corpus, progress)
    except KeyboardInterrupt:
        settle(store, corpus.name)
        raise
    else:
        settle(store, corpus.name)
    finally:
        lock.release()
