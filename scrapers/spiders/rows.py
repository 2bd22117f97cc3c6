"""The spider that answers a manifest's rows and records each answer."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from corpora.manifest import Row
from corpora.outcome import Answer, Outcome
from corpora.store.connection import Store
from corpora.store.ledger import BATCH, Ledger
from corpora.store.listing import numbered_row
from scrapers.errors import Miss
from scrapers.options import Network
from scrapers.outages import Breaker
from scrapers.spiders.base import Spider

COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Job:
    """`numbers` are the rows to ask `source` for; `advance` is told of each one answered."""

    store: Path
    corpus: str
    source: str
    numbers: Sequence[int]
    advance: Callable[[], None]

    def record(self, answers: list[tuple[Row, Answer]]) -> None:
        if answers:
            with Store(self.store) as store, Ledger(store, self.corpus, self.source) as ledger:
                for row, answer in answers:
                    ledger.record(row, answer)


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
        waiting: list[tuple[Row, Answer]] = []

        def hand_over() -> Future[None]:
            """To the writing thread, since a busy disk or store must not stall the requests."""
            answers = waiting.copy()
            waiting.clear()
            return writer.submit(job.record, answers)

        async def ask(start: int) -> None:
            numbers = job.numbers[start : start + self.batch]
            rows = [row for n in numbers if (row := numbered_row(store, job.corpus, n))]
            try:
                answers = await self.answer(rows) if rows else []
            except Miss as miss:
                answers = [miss.answer for _ in rows]
            waiting.extend(zip(rows, answers, strict=True))
            for answer in answers:
                self.answered[answer.outcome] += 1
                job.advance()
            if answers:
                breaker.note(min(answers, key=lambda answer: answer.outcome == Outcome.FAILED))
            if len(waiting) >= BATCH:
                await asyncio.shield(asyncio.wrap_future(hand_over()))

        # A connection belongs to the thread that opened it.
        with Store(job.store) as store, ThreadPoolExecutor(1, "writer") as writer:
            starts = range(0, len(job.numbers), self.batch)
            asking = asyncio.create_task(self.each(starts, ask, self.at_once))
            try:
                while not asking.done():
                    await asyncio.wait([asking], timeout=COMMIT_SECONDS)
                    await asyncio.shield(asyncio.wrap_future(hand_over()))
            finally:
                asking.cancel()
                await asyncio.gather(asking, return_exceptions=True)
                hand_over().result()
            asking.result()
