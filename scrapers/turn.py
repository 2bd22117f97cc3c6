"""One pass of a source over the rows that are left for it, and the recording of each attempt."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from corpora.manifest import Row
from corpora.outcome import Attempt, Outcome
from corpora.store.connection import Store
from corpora.store.ledger import BATCH, Ledger
from corpora.store.listing import Stage, numbered_row
from scrapers.pacing import Breaker

COMMIT_SECONDS = 0.5


@dataclass
class Turn:
    """`numbers` are the rows to ask `source` for; `report` is told of each attempt."""

    store_path: Path
    corpus: str
    source: str
    stage: Stage
    numbers: Sequence[int]
    report: Callable[[Row, Attempt], None]

    def __post_init__(self) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self._unsaved: list[tuple[Row, Attempt]] = []

    async def run(self, ask: Callable[["Turn"], Coroutine[None, None, None]]) -> None:
        """Let the source `ask` for the rows, and save what it records as it goes."""
        self._breaker = Breaker(self.source)
        # A connection belongs to the thread that opened it.
        with Store(self.store_path) as self._store, ThreadPoolExecutor(1, "writer") as self._writer:
            asking = asyncio.create_task(ask(self))
            try:
                while not asking.done():
                    await asyncio.wait([asking], timeout=COMMIT_SECONDS)
                    await asyncio.shield(asyncio.wrap_future(self._hand_over()))
            finally:
                asking.cancel()
                await asyncio.gather(asking, return_exceptions=True)
                self._hand_over().result()
            asking.result()

    def row(self, number: int) -> Row | None:
        return numbered_row(self._store, self.corpus, number)

    def rows(self, numbers: Iterable[int]) -> Iterator[Row]:
        return filter(None, map(self.row, numbers))

    async def record(self, rows: Sequence[Row], attempts: Sequence[Attempt]) -> None:
        """Note what became of rows that were asked for together."""
        for row, attempt in zip(rows, attempts, strict=True):
            self._unsaved.append((row, attempt))
            self.outcomes[attempt.outcome] += 1
            self.report(row, attempt)
        self._breaker.note(min(attempts, key=lambda attempt: attempt.outcome == Outcome.FAILED))
        if len(self._unsaved) >= BATCH:
            await asyncio.shield(asyncio.wrap_future(self._hand_over()))

    def _hand_over(self) -> Future[None]:
        """To the writing thread, since a busy disk or store must not stall the requests."""
        attempts, self._unsaved = self._unsaved, []
        return self._writer.submit(self._save, attempts)

    def _save(self, attempts: list[tuple[Row, Attempt]]) -> None:
        if attempts:
            with Store(self.store_path) as store, Ledger(store, self.corpus, self.source) as ledger:
                for row, attempt in attempts:
                    ledger.record(row, attempt)
