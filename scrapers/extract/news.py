"""A newspaper's page as a document."""

import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial

from corpora.document import Basis, Document, Flag, pseudonym
from corpora.english import is_english
from corpora.l1 import find_l1
from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.addresses import host_of, url_key, with_scheme
from scrapers.errors import Rejected
from scrapers.extract.masthead import Masthead, read_masthead
from scrapers.extract.wire import wire_agency
from scrapers.newspapers import Newspaper
from scrapers.site import NO_ENTRY, Site

FAMILY = "news"
FEWEST_TOKENS = 40
TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|fbclid|gclid)=[^&#]*&?")
NO_PAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|ico|pdf|mp4|xml|txt|json|js|css|woff2?)$", re.I)
ERROR_TITLE = re.compile(r"^\W*(?:error )?[45]0\d(?:$| ?[-|:] | not| error)|page not found", re.I)
# These are also words of headlines, so they count only on a page that does not call itself news.
NOTICE_TITLE = re.compile(
    r"not found|error|denied|unavailable|maintenance|just a moment|attention required|\blog ?in\b"
    r"|\bsign in\b|subscribe|has closed|for sale",
    re.IGNORECASE,
)


# Importing trafilatura warns of a proxy library that only its own downloader would use.
warnings.filterwarnings("ignore", "SOCKS support")


def news_site(papers: Iterable[Newspaper]) -> Site:
    by_host = {host: paper for paper in papers for host in paper.hosts}
    return Site(
        name=FAMILY,
        hosts=by_host,
        named_hosts={paper.host for paper in by_host.values() if paper.is_users},
        identify=partial(_article_id, by_host),
        tidy=_untracked,
        extract=partial(_extract, by_host),
    )


def with_l1s(rows: Iterable[Row], papers: Iterable[Newspaper]) -> Iterator[Row]:
    """Give each row its newspaper's L1, unless it has one, so that losses are counted by L1."""
    l1s = {host: paper.l1 for paper in papers for host in paper.hosts}
    for row in rows:
        row.l1 = row.l1 or l1s.get(host_of(with_scheme(row.address)) or "")
        yield row


def _untracked(address: str) -> str:
    return TRACKING.sub("", with_scheme(address).partition("#")[0]).rstrip("?&")


def _article_id(by_host: dict[str, Newspaper], address: str) -> str | None:
    url = _untracked(address)
    if host_of(url) not in by_host or NO_PAGE.search(url.partition("?")[0]):
        return None
    key = url_key(url)
    return key if "/" in key else None


def _extract(by_host: dict[str, Newspaper], page: Page, row: Row) -> Document:
    from trafilatura import load_html

    from scrapers.extract.article import article_text, own_prose

    url = _untracked(row.address)
    paper = by_host[host_of(url) or ""]
    if (tree := load_html(page.body)) is None:
        raise Rejected(NO_ENTRY)
    masthead = read_masthead(tree)
    _refuse_other_pages(masthead, bool(re.search(paper.articles, url)))
    text = article_text(tree, paper.body)
    agency = wire_agency(masthead.bylines, text)
    known = {"site": paper.name, "title": " ".join(masthead.title.split()), "agency": agency}
    document = Document.create(
        FAMILY,
        row.id,
        own_prose(text),
        row.l1 if find_l1(row.l1) else paper.l1,
        l1_basis=Basis.PUBLICATION.value,
        author=pseudonym(FAMILY, masthead.writer) if masthead.writer else None,
        date=masthead.date,
        url=url,
        metadata={name: value for name, value in known.items() if value},
    )
    if document.tokens < FEWEST_TOKENS:
        raise Rejected(NO_ENTRY)
    if document.date and not row.extra.get("since", "") <= document.date <= row.extra.get(
        "until", "9"
    ):
        raise Rejected("out_of_range")
    if agency:
        document.flags += (Flag.WIRE_COPY.value,)
    if not is_english(document.text):
        document.flags += (Flag.NOT_ENGLISH.value,)
    return document


def _refuse_other_pages(masthead: Masthead, has_article_address: bool) -> None:
    if ERROR_TITLE.search(masthead.title):
        raise Rejected("error_page")
    if not masthead.is_article:
        is_section = masthead.is_article is False and not has_article_address
        if is_section or masthead.is_front_page or NOTICE_TITLE.search(masthead.title):
            raise Rejected(NO_ENTRY)
