"""What the sources on the network have in common."""

from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing

from corpora.manifest import Row
from corpora.outcome import Answer, Page
from scrapers.addresses import is_among, with_scheme
from scrapers.errors import Gone, Miss, Rejected
from scrapers.guard import REFUSED
from scrapers.options import Sources
from scrapers.site import Site
from scrapers.spiders.base import Spider

Copies = AsyncGenerator[Page | Miss, None]


class Source:
    """A subclass gives `copies`. A spider that asks it must allow its `hosts` and `named_hosts`."""

    name: str
    at_once = 4
    hosts: Collection[str] = ()
    named_hosts: Collection[str] = ()

    def __init__(self, site: Site, options: Sources) -> None:
        self.site, self.options = site, options

    def copies(self, spider: Spider, url: str, row: Row) -> Copies:
        """Each copy of the page, the likeliest first; or what was there in its place."""
        raise NotImplementedError

    async def answer(self, spider: Spider, row: Row) -> Answer:
        """The first copy that holds an entry; else the most hopeful reason why none did."""
        url = with_scheme(self.site.tidy(row.address)).partition("#")[0]
        if not is_among(url, self.site.hosts):
            return Rejected(REFUSED).answer
        misses: list[Answer] = []
        try:
            async with aclosing(self.copies(spider, url, row)) as copies:
                async for copy in copies:
                    if isinstance(copy, Miss):
                        answer = copy.answer
                    else:
                        answer = await spider.compute(self.site.read, copy, row)
                    if answer.document or answer.reason == "out_of_range":  # true of every copy
                        return answer
                    misses.append(answer)
        except Miss as miss:
            misses.append(miss.answer)
        nothing = Gone("not_archived").answer
        return min(misses, key=lambda miss: (miss.outcome.rank, not miss.page), default=nothing)
