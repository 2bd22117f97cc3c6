"""The spider that answers a manifest's rows and records each answer."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpora.manifest import Row
from corpora.outcome import Answer, Outcome
from corpora.store.connection import Store
from corpora.store.ledger import Ledger
from scrapers.errors import Miss, Stop
from scrapers.options import Network
from scrapers.spiders.base import Spider

COMMIT_SECONDS = 0.5
FAILURES_IN_A_ROW = 20
LONGEST_OUTAGE = 3600.0


@dataclass(frozen=True)
class Job:
    """`numbers` are the rows to ask `source` for; `advance` is told of each one answered."""

    store: Path
    corpus: str
    source: str
    numbers: Sequence[int]
    advance: Callable[[], None]


class Breaker:
    """Stops a run of nothing but failures.

    An outage may last as long as the source had worked before it, up to an hour. So a wrong address
    stops the fetch while its user is still there, and a bad half hour at night does not.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.failures: Counter[str | None] = Counter()
        self.started = self.last_answer = time.monotonic()

    def note(self, answer: Answer) -> None:
        if answer.outcome != Outcome.FAILED:
            self.failures.clear()
            self.last_answer = time.monotonic()
            return
        self.failures[answer.reason] += 1
        patience = min(self.last_answer - self.started, LONGEST_OUTAGE)
        outage = time.monotonic() - self.last_answer
        if self.failures.total() >= FAILURES_IN_A_ROW and outage >= patience:
            raise Stop(
                f"The last {self.failures.total():,} requests to {self.source} all failed "
                f"({self.failures.most_common(1)[0][0]}). Check the network and the server."
            )


class RowSpider(Spider):
    """A subclass gives `answer`, for up to `batch` rows; `at_once` of those run at a time."""

    batch = 1
    at_once = 4

    def __init__(self, job: Job, network: Network) -> None:
        super().__init__(network)
        self.job = job
        self.answered: Counter[Outcome] = Counter()

    async def answer(self, rows: list[Row]) -> list[Answer]:
        """One answer for each row. Raising `Miss` answers them all; raising `Stop` none."""
        raise NotImplementedError

    async def work(self) -> None:
        job, breaker = self.job, Breaker(self.job.source)

        async def ask(start: int) -> None:
            rows = list(filter(None, map(ledger.row, job.numbers[start : start + self.batch])))
            try:
                answers = await self.answer(rows) if rows else []
            except Miss as miss:
                answers = [miss.answer for _ in rows]
            for row, answer in zip(rows, answers, strict=True):
                ledger.record(row, answer)
                self.answered[answer.outcome] += 1
                job.advance()
            if answers:
                breaker.note(min(answers, key=lambda answer: answer.outcome == Outcome.FAILED))

        # A connection belongs to the thread that opened it.
        with Store(job.store) as store, Ledger(store, job.corpus, job.source) as ledger:
            starts = range(0, len(job.numbers), self.batch)
            asking = asyncio.create_task(self.each(starts, ask, self.at_once))
            try:
                while not asking.done():
                    await asyncio.wait([asking], timeout=COMMIT_SECONDS)
                    ledger.commit()
            finally:
                asking.cancel()
                await asyncio.wait([asking])
            asking.result()
