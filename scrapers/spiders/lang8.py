"""Finding Lang-8 entries in an archive's index, and one page of each writer for their L1."""

from collections.abc import Callable
from itertools import islice

from corpora.manifest import Row
from scrapers.errors import Miss, Stop
from scrapers.extract.lang8 import LANG8, entry_id, entry_url, user_id
from scrapers.options import Sources
from scrapers.outages import Breaker
from scrapers.sources.wayback import Wayback
from scrapers.spiders.base import Spider
from scrapers.writers import Writer, Writers

PAGES_PER_WRITER = 3
FILTERS = ["statuscode:200", r"original:.*/journals/[0-9]+.*"]


class Lang8Discovery(Spider):
    name = "discover-lang8"

    def __init__(
        self, writers: Writers, options: Sources, read_pages: bool, advance: Callable[[], None]
    ) -> None:
        super().__init__(options)
        self.writers, self.read_pages, self.advance = writers, read_pages, advance
        self.archive = Wayback(LANG8, options)
        self.named_hosts = self.archive.named_hosts
        self.breaker = Breaker(self.archive.name)

    async def work(self) -> None:
        pages = self.archive.index(
            self, "lang-8.com/", matchType="prefix", collapse="urlkey", filter=FILTERS
        )
        try:
            async for captures in pages:
                unseen: dict[str, Writer] = {}
                for capture in captures:
                    user, id = user_id(capture.url), entry_id(capture.url)
                    if user and id and capture.status == "200":
                        # An archive finds a page only under the path that it captured.
                        path = capture.url.partition(f"/journals/{id}")[2].partition("#")[0]
                        writer = self.writers.add(
                            Row(entry_url(user, id) + path, None, capture.time)
                        )
                        if writer and not writer.seen:
                            unseen[user] = writer
                if self.read_pages:
                    await self.each(unseen.values(), self._read_writer, self.archive.at_once)
                if self.writers.are_enough():
                    return
        except Miss as miss:
            raise Stop(f"The archive's index gave no answer ({miss.reason}).") from miss

    async def _read_writer(self, writer: Writer) -> None:
        for row in list(islice(writer.entries.values(), PAGES_PER_WRITER)):
            if writer.seen or self.writers.are_enough():
                break
            answer = await self.archive.answer(self, row)
            self.breaker.note(answer)
            self.writers.learn(row, answer)
        self.advance()
