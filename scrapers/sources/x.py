"""X, which gives posts through its API, and with less detail through oEmbed."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser

from corpora.batches import batches
from corpora.dates import read_day
from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.network import is_loopback
from corpora.outcome import Attempt
from corpora.posts import Post, read_posts
from scrapers.client import Reply
from scrapers.errors import DELETED, Failed, Gone, Miss, Rejected, Stop
from scrapers.extract.tweets import post_attempt
from scrapers.options import Network, server_url
from scrapers.pacing import rate_limit
from scrapers.sources.base import Source
from scrapers.turn import Turn

API, OEMBED = "api", "oembed"
BATCH = 100
# The API allows 3,500 requests in 15 minutes. For oEmbed, X states no limit.
API_RATE, OEMBED_RATE = 3.0, 2.0
TOKEN_VARIABLES = ("X_BEARER_TOKEN", "TWITTER_BEARER_TOKEN", "BEARER_TOKEN")
PLACES = {"place.fields": "country_code,full_name"}
# X's guides use the first spelling and its schema the second. That one leaves out the cited posts,
# which would be paid for; a retweet still shows in its text.
SPELLINGS = (
    {
        "tweet.fields": "author_id,created_at,geo,lang,note_tweet,referenced_tweets",
        "expansions": "geo.place_id",
    },
    {
        "post.fields": "created_at,geo,lang,note_post",
        "expansions": "author_id,geo.place_id",
    },
)
REFUSALS = {
    401: "X does not accept the token (401). Check ${}.",
    402: "The X account is out of credit (402). Add some in the developer console.",
    403: "The app of the token in ${} may not look posts up (403). Check its access.",
    404: "The server has no /2/tweets (404). Check `api_url=`.",
}
PROBLEMS = {
    "resource-not-found": DELETED,
    "not-authorized-for-resource": "protected",
    "resource-unavailable": "unavailable",
}
# A 403 that does not say this may be aimed at the client, and then says nothing of the post.
NOT_FOR_YOU = re.compile(rb"not authori[sz]ed|protected", re.IGNORECASE)


class XApi(Source):
    """Sends one request at a time, so that nothing more is bought once X says stop."""

    name = API

    def __init__(self, url: str, network: Network, region_map: str, variable: str) -> None:
        """`variable` names the environment variable that holds the token."""
        super().__init__(network, url)
        self.url, self.region_map, self.variable = url, region_map, variable
        self.page_limit = rate_limit("lookup", API_RATE, network.rate)
        self._spelling = 0
        self._token = os.environ[variable].strip().removeprefix("Bearer ")
        if not re.fullmatch("[!-~]+", self._token):
            raise UsageError(f"${variable} holds spaces or other stray characters. Set it again.")
        if url.lower().startswith("http:") and not is_loopback(url):
            raise UsageError("`api_url=` would send the token unencrypted. Use https.")

    def seconds_for(self, rows: float, pages: float) -> float:
        return super().seconds_for(rows / BATCH, pages)

    async def ask(self, turn: Turn) -> None:
        for rows in batches(turn.rows(turn.numbers), BATCH, lambda row: 1):
            try:
                found = await self._look_up([row.id for row in rows])
            except Miss as miss:
                found = [miss] * len(rows)
            attempts = [
                post.attempt if isinstance(post, Miss) else post_attempt(post, row, self.region_map)
                for row, post in zip(rows, found, strict=True)
            ]
            await turn.record(rows, attempts)

    def check(self, ids: Sequence[str], advance: Callable[[], None]) -> dict[str, str]:
        """For each post that X says anything of, "present" or else the reason why it is not."""
        verdicts = {}

        async def look_up_all() -> None:
            for batch in batches(ids, BATCH, lambda id: 1):
                try:
                    found = await self._look_up(batch)
                except Miss as miss:
                    raise Stop(f"X did not answer ({miss.reason}). Check the network.") from miss
                for id, post in zip(batch, found, strict=True):
                    if not isinstance(post, Failed):
                        verdicts[id] = "present" if isinstance(post, Post) else post.reason
                    advance()

        self.run(look_up_all)
        return verdicts

    def told_to_wait(self, reply: Reply) -> float | None:
        if b"usage-capped" in reply.body or b"UsageCapExceeded" in reply.body:
            raise Stop("The X account has reached its usage cap. Raise it, or wait for its reset.")
        reset = reply.header("x-rate-limit-reset")
        if reply.status == 429 and reset.isdecimal() and b"Retry-After" not in reply.headers:
            return max(float(reset) - time.time(), 0) + 1
        return super().told_to_wait(reply)

    async def _look_up(self, ids: Sequence[str]) -> list[Post | Miss]:
        """For each of up to `BATCH` ids, the post or why there is none."""
        query = urlencode({"ids": ",".join(ids), **SPELLINGS[self._spelling], **PLACES}, safe=",")
        headers = {"Authorization": f"Bearer {self._token}"}
        reply = await self.get(f"{self.url}/2/tweets?{query}", self.page_limit, headers)
        if reply.status == 400:
            return await self._after_bad_request(ids, reply)
        if reply.status in REFUSALS:
            raise Stop(REFUSALS[reply.status].format(self.variable))
        if 300 <= reply.status < 400:
            raise Stop("The server redirects, and the token never follows. Check `api_url=`.")
        record = _json_object(reply)
        try:
            posts = {post.id: post for post in read_posts(record, "the reply")}
        except NliError as error:
            raise Failed("bad_reply") from error
        missing = _missing_posts(record)
        return [posts.get(id) or missing.get(id) or Failed("no_answer") for id in ids]

    async def _after_bad_request(self, ids: Sequence[str], reply: Reply) -> list[Post | Miss]:
        """One ID that X dislikes fails its whole batch, so the batch is halved to find it."""
        if b'"ids"' not in reply.body:
            if self._spelling + 1 == len(SPELLINGS):
                raise Stop("X refuses the form of the request (400). Its API may have changed.")
            self._spelling += 1
            return await self._look_up(ids)
        if len(ids) == 1:
            return [Rejected("bad_id")]
        half = len(ids) // 2
        return await self._look_up(ids[:half]) + await self._look_up(ids[half:])


class OEmbed(Source):
    name = OEMBED

    def __init__(self, url: str, network: Network, region_map: str) -> None:
        super().__init__(network, url)
        self.url, self.region_map = url, region_map
        self.page_limit = rate_limit("oembed", OEMBED_RATE, network.rate)

    async def attempt(self, row: Row) -> Attempt:
        query = urlencode({"url": f"https://twitter.com/i/status/{row.id}", "omit_script": 1})
        try:
            reply = await self.get(f"{self.url}/oembed?{query}", self.page_limit)
            return post_attempt(_embedded_post(row.id, reply), row, self.region_map)
        except Miss as miss:
            return miss.attempt


def open_x(via: str | None, url: str | None, network: Network, region_map: str) -> XApi | OEmbed:
    """The API where the environment has a token, else oEmbed. `url` serves either."""
    variable = next((name for name in TOKEN_VARIABLES if os.getenv(name, "").strip()), None)
    route = (via or (API if variable else OEMBED)).lower()
    url = url and server_url(url, "api_url").removesuffix("/2")
    if route == OEMBED:
        return OEmbed(url or "https://publish.x.com", network, region_map)
    if route != API:
        raise UsageError(f"`via=` cannot use {via!r}. For posts it takes api or oembed.")
    if not variable:
        raise UsageError("This needs the X API. Put its bearer token in $X_BEARER_TOKEN.")
    return XApi(url or "https://api.x.com", network, region_map, variable)


def _json_object(reply: Reply) -> dict[str, Any]:
    if reply.status != 200:
        raise Failed(f"http_{reply.status}")
    try:
        record = json.loads(reply.body)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise Failed("bad_reply")
    return record


def _missing_posts(record: Mapping[str, Any]) -> dict[str, Gone]:
    """Why each post is absent. An error about a place or a cited post says nothing of it."""
    missing = {}
    errors = record.get("errors")
    for error in errors if isinstance(errors, list) else ():
        if not isinstance(error, dict):
            continue
        about_a_post = error.get("resource_type") in ("tweet", "post")
        if error.get("parameter", "ids" if about_a_post else None) == "ids":
            kind = str(error.get("type")).rpartition("/")[2]
            if kind in PROBLEMS:
                missing[str(error.get("resource_id") or error.get("value"))] = Gone(PROBLEMS[kind])
    return missing


def _embedded_post(id: str, reply: Reply) -> Post:
    if reply.status == 404:
        raise Gone("not_found")
    if reply.status == 403 and NOT_FOR_YOU.search(reply.body):
        raise Gone("protected")
    record = _json_object(reply)
    quote = LexborHTMLParser(str(record.get("html"))).css_first("blockquote")
    paragraph = quote.css_first("p") if quote else None
    if not quote or not paragraph:
        raise Failed("bad_reply")
    for line_break in paragraph.css("br"):
        line_break.replace_with("\n")
    name = str(record.get("author_url") or "").rstrip("/").rpartition("/")[2].lower()
    return Post(
        id=id,
        text=paragraph.text(),
        writer=f"@{name}" if name else None,
        date=next((read_day(link.text()) for link in quote.css("blockquote > a")), None),
        language=paragraph.attributes.get("lang"),
    )
