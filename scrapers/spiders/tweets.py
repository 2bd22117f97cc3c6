"""The spiders for posts: by the API, by oEmbed, and to find those since deleted."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import urlencode

from corpora.manifest import Row
from corpora.outcome import Answer
from corpora.posts import Post
from scrapers.addresses import host_of
from scrapers.errors import Failed, Gone, Miss, Stop
from scrapers.extract.tweets import post_answer
from scrapers.extract.x_replies import PROTECTED, embedded_post, json_object
from scrapers.options import Network
from scrapers.pacing import paced
from scrapers.spiders.rows import Job, RowSpider
from scrapers.spiders.x_api import BATCH, XApiSpider
from scrapers.x_access import XAccess

OEMBED_RATE = 2.0  # X states no limit
# A 403 that does not say this may be aimed at the client, and then says nothing of the post.
NOT_FOR_YOU = re.compile(rb"not authori[sz]ed|protected", re.IGNORECASE)


class PostSpider(RowSpider):
    def __init__(self, job: Job, access: XAccess, network: Network, region_map: str) -> None:
        super().__init__(job, network)
        self.access, self.region_map = access, region_map
        self.named_hosts = {host_of(access.url) or ""}


class LookupSpider(PostSpider, XApiSpider):
    """One request at a time, so that nothing more is bought once X says stop."""

    name, batch, at_once = "lookup", BATCH, 1

    async def answer(self, rows: list[Row]) -> list[Answer]:
        found = await self.look_up([row.id for row in rows])
        return [
            post.answer if isinstance(post, Miss) else post_answer(post, row, self.region_map)
            for row, post in zip(rows, found, strict=True)
        ]


class EmbedSpider(PostSpider):
    name = "oembed"

    async def answer(self, rows: list[Row]) -> list[Answer]:
        (row,) = rows
        query = urlencode({"url": f"https://twitter.com/i/status/{row.id}", "omit_script": 1})
        lane = paced("oembed", OEMBED_RATE, self.network.rate)
        response = await self.get(f"{self.access.url}/oembed?{query}", lane)
        if response.status == 404:
            raise Gone("not_found")
        if response.status == 403 and NOT_FOR_YOU.search(response.body):
            raise Gone(PROTECTED)
        if response.status != 200:
            raise Failed(f"http_{response.status}")
        post = embedded_post(row.id, json_object(response.body))
        return [post_answer(post, row, self.region_map)]


class RefreshSpider(XApiSpider):
    """Fills `verdicts` with None for each post that is still there, or else why it is not."""

    name = "refresh"

    def __init__(
        self, ids: Sequence[str], access: XAccess, network: Network, advance: Callable[[], None]
    ) -> None:
        super().__init__(network)
        self.ids, self.access, self.advance = ids, access, advance
        self.named_hosts = {host_of(access.url) or ""}
        self.verdicts: dict[str, str | None] = {}

    async def work(self) -> None:
        for start in range(0, len(self.ids), BATCH):
            ids = self.ids[start : start + BATCH]
            try:
                found = await self.look_up(ids)
            except Miss as miss:
                raise Stop(f"X did not answer ({miss.reason}). Check the network.") from miss
            for id, post in zip(ids, found, strict=True):
                if not isinstance(post, Failed):
                    self.verdicts[id] = None if isinstance(post, Post) else post.reason
                self.advance()
