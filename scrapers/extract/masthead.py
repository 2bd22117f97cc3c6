"""What a news page says of itself: its kind, title, date and bylines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml.etree import XPath
from lxml.html import HtmlElement

from corpora.dates import read_day

LINKED_DATA: Any = XPath("//script[@type='application/ld+json']/text()")
BYLINES: Any = XPath(
    "(//*[self::div or self::span or self::p or self::a or self::small]"
    "[@class[contains(., 'yline') or contains(., 'author') or contains(., 'storyBy')]"
    " or @itemprop='author' or @rel='author'][string-length(normalize-space()) > 1]"
    "[string-length(normalize-space()) < 160])[1]"
)
OWN_ADDRESSES: Any = XPath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
FRONT_PAGE = re.compile(r"https?://[^/]+/?")
DATE_NAMES = ("article:published_time", "datepublished", "publish-date", "pubdate", "date")
NO_PERSON = re.compile(
    r"\b(?:correspondents?|desk|bureau|staff|reporters?|team|admin|news|service|online|web|times"
    r"|today|india|post|chronicle|com|agenc(?:y|ies)|pti|ians|ani|afp|reuters)\b",
    re.IGNORECASE,
)
ARTICLE_TYPE = re.compile("Article|BlogPosting")


class Masthead:
    """`is_article` is None on a page that does not say, as most old ones do not."""

    def __init__(self, page: HtmlElement) -> None:
        meta = {
            (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): content
            for tag in page.iter("meta")
            if (content := tag.get("content", "").strip())
        }
        article = next(_articles(page), {})
        kind = "article" if article else meta.get("og:type")
        self.is_article = kind.lower() == "article" if kind else None
        self.is_front_page = any(map(FRONT_PAGE.fullmatch, OWN_ADDRESSES(page)))
        title = article.get("headline") or meta.get("og:title") or page.findtext(".//title", "")
        self.title = str(title)
        dates = [article.get("datePublished"), *map(meta.get, DATE_NAMES)]
        self.date = next(filter(None, (read_day(str(date)) for date in dates if date)), None)
        writers = list(_names(article.get("author") or meta.get("author")))
        self.writer = next((name for name in writers if not NO_PERSON.search(name)), None)
        shown = [" ".join(" ".join(byline.itertext()).split()) for byline in BYLINES(page)]
        self.bylines = writers + shown


def _articles(page: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in LINKED_DATA(page):
        try:
            data = json.loads(script, strict=False)  # some papers leave raw tabs in it
        except (ValueError, RecursionError):
            continue
        things = data.get("@graph", data) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else [things]:
            if isinstance(thing, dict) and ARTICLE_TYPE.search(str(thing.get("@type"))):
                yield thing


def _names(authors: Any) -> Iterator[str]:
    for author in authors if isinstance(authors, list) else [authors]:
        name = author.get("name") if isinstance(author, dict) else author
        if isinstance(name, str) and name.strip():
            yield " ".join(name.split())
