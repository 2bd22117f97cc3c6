"""The spider for any corpus of web pages."""

from corpora.manifest import Row
from corpora.outcome import Answer
from scrapers.sources.base import Source
from scrapers.spiders.rows import Job, RowSpider


class PageSpider(RowSpider):
    name = "pages"

    def __init__(self, job: Job, source: Source) -> None:
        super().__init__(job, source.options)
        self.source, self.at_once = source, source.at_once
        self.hosts, self.named_hosts = source.hosts, source.named_hosts

    async def answer(self, rows: list[Row]) -> list[Answer]:
        return [await self.source.answer(self, row) for row in rows]
