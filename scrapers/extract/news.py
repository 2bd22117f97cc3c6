"""A newspaper's page as a document."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lxml.etree import XPath
from lxml.html import HtmlElement

from corpora.dates import read_day
from corpora.document import Basis, Document, Flag, pseudonym
from corpora.l1 import find_l1
from corpora.languages import is_english
from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of, url_key, with_scheme
from scrapers.errors import Rejected
from scrapers.extract.selected import ERROR_TITLE, NOTICE_TITLE
from scrapers.extract.wire import wire_agency
from scrapers.newspapers import Newspaper
from scrapers.site import NO_ENTRY, Site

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
FAMILY = "news"
FEWEST_TOKENS = 40
TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|fbclid|gclid)=[^&#]*&?")
NO_PAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|ico|pdf|mp4|xml|txt|json|js|css|woff2?)$", re.I)


class Masthead:
    """What a page says of itself. `is_article` is None if it does not say, as old ones do not."""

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


@dataclass(frozen=True, kw_only=True)
class News(Site):
    """Newspapers, which `papers` holds by their hosts."""

    papers: Mapping[str, Newspaper]
    version = 1
    markup_advice = "They may be no articles, or the newspaper may need a `body` selector."

    @property
    def named_hosts(self) -> Collection[str]:
        return {paper.host for paper in self.papers.values() if paper.is_users}

    def without_title(self, address: str) -> str:
        return TRACKING.sub("", super().without_title(address)).rstrip("?&")

    def url_to_ask(self, row: Row) -> str:
        return self.without_title(row.address)

    def identify(self, address: str) -> str | None:
        url = self.without_title(address)
        if host_of(url) not in self.papers or NO_PAGE.search(url.partition("?")[0]):
            return None
        key = url_key(url)
        return key if "/" in key else None

    def with_l1s(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Give each row its paper's L1, unless it has one, so that losses are counted by L1."""
        for row in rows:
            if not row.l1 and (paper := self.papers.get(host_of(with_scheme(row.address)) or "")):
                row.l1 = paper.l1
            yield row

    def document(self, page: Page, row: Row) -> Document:
        from scrapers.extract.article import article_text, load_html, running_prose

        url = self.url_to_ask(row)
        paper = self.papers[host_of(url) or ""]
        if (tree := load_html(page.body)) is None:
            raise Rejected(NO_ENTRY)
        masthead = Masthead(tree)
        _refuse_other_pages(masthead, bool(re.search(paper.articles, url)))
        text = article_text(tree, paper.body)
        agency = wire_agency(masthead.bylines, text)
        known = {"site": paper.name, "title": " ".join(masthead.title.split()), "agency": agency}
        document = Document.create(
            FAMILY,
            row.id,
            running_prose(text),
            row.l1 if find_l1(row.l1) else paper.l1,
            l1_basis=Basis.PUBLICATION.value,
            author=pseudonym(FAMILY, masthead.writer) if masthead.writer else None,
            date=masthead.date,
            url=url,
            metadata={name: value for name, value in known.items() if value},
        )
        if document.tokens < FEWEST_TOKENS:
            raise Rejected(NO_ENTRY)
        since, until = row.extra.get("since", ""), row.extra.get("until", "9")
        if document.date and not since <= document.date <= until:
            raise Rejected("out_of_range")
        if agency:
            document.flags += (Flag.WIRE_COPY.value,)
        if not is_english(document.text):
            document.flags += (Flag.NOT_ENGLISH.value,)
        return document


def news_site(papers: Iterable[Newspaper]) -> News:
    by_host = {host: paper for paper in papers for host in paper.hosts}
    return News(name=FAMILY, hosts=list(by_host), papers=by_host)


SITE = news_site([])


def _refuse_other_pages(masthead: Masthead, has_article_address: bool) -> None:
    if ERROR_TITLE.search(masthead.title):
        raise Rejected("error_page")
    if not masthead.is_article:
        is_section = masthead.is_article is False and not has_article_address
        if is_section or masthead.is_front_page or NOTICE_TITLE.search(masthead.title):
            raise Rejected(NO_ENTRY)
