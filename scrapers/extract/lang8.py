"""A Lang-8 journal page, read without parsing the nine tenths of it that are not the entry."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corpora.dates import read_day
from corpora.document import Document, Flag, pseudonym
from corpora.english import is_english
from corpora.l1 import find_l1
from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.errors import Rejected
from scrapers.extract.fragments import element, own_addresses
from scrapers.site import NO_ENTRY, Site

FAMILY = "lang8"
HOSTS = ("lang-8.com", "www.lang-8.com")
ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?lang-8\.com(?::80|:443)?/([\w-]{1,64})/journals/([0-9]{1,64})"
    r"(?:\.\d|\.html?)?(?:[/?#].{0,2000})?",
    re.IGNORECASE | re.ASCII,
)
PARTS = (b"subject_show", b"tools_for_journal", b"author_box")
NOT_THE_WRITERS = "script, style, object, #body_show_mo, .correction_box"
DATE = re.compile(r"([A-Z][a-z]+ \d\d?)\w*,? (\d{4}) (\d\d:\d\d)")
LISTED_ENTRY = re.compile(rb'"journal_id":\s*"?(\d{1,64})')


def entry_id(address: str) -> str | None:
    found = ADDRESS.fullmatch(address)
    return found[2] if found else None


def user_id(address: str) -> str | None:
    found = ADDRESS.fullmatch(address)
    return found[1] if found else None


def entry_url(user: str, id: str) -> str:
    return f"http://lang-8.com/{user}/journals/{id}"


def _tidy(address: str) -> str:
    """Lists made from a mirror of the site have its files' endings."""
    return re.sub(r"(/journals/\d+)(?:\.\d|\.html?)?/?$", r"\1", address)


def _writer(address: str) -> str | None:
    user = user_id(address)
    return pseudonym(FAMILY, user) if user else None


@dataclass
class _Entry:
    text: str
    title: str | None
    date: str | None
    language: str | None
    native_languages: list[str]


def _words(node: LexborNode | None) -> str | None:
    return " ".join(node.text().split()) or None if node else None


def _date(node: LexborNode | None) -> str | None:
    """The site shows Japan's time."""
    found = DATE.search(_words(node) or "")
    day = found and read_day(f"{found[1]}, {found[2]}")
    return f"{day}T{found[3]}+09:00" if found and day else None


def _text(body: bytes) -> str:
    tree = LexborHTMLParser(body)
    for node in reversed(tree.css(f"{NOT_THE_WRITERS}, br, p, div, li")):
        if node.tag == "br":
            node.replace_with("\n")
        elif node.css_matches(NOT_THE_WRITERS):
            node.decompose()
        else:
            node.insert_before("\n")
            node.insert_after("\n")
    return tree.text()


def _read(html: bytes) -> _Entry:
    body = element(html, b"body_show_ori")
    title, tools, author = (element(html, part) for part in PARTS)
    if (body is None or author is None) and b"</html" not in html[-(2**14) :].lower():
        raise Rejected("truncated" if b"body_show_ori" in html else NO_ENTRY)
    if body is None:
        raise Rejected("login" if re.search(rb"""type=["']?password""", html) else NO_ENTRY)
    if author and tools:
        around = LexborHTMLParser(b"".join((title or b"", tools, author)))
    else:  # other markup than that of 2018
        around = LexborHTMLParser(html)
    spoken = list(map(_words, around.css("#author_box li.speaking" if author else "li.speaking")))
    if not author and len(set(spoken)) > 1:  # some may be the commenters'
        spoken = []
    return _Entry(
        _text(body),
        _words(around.css_first("#subject_show")),
        _date(around.css_first(".journal_date, .entry_time")),
        _words(around.css_first("#tools_for_journal li.studying")),
        [name.strip() for names in spoken if names for name in names.split(",")],
    )


def extract(page: Page, row: Row) -> Document:
    """The learner's own words. The L1 that the page states wins over the manifest's."""
    entry = _read(page.body)
    own = next(filter(entry_id, own_addresses(page.body)), row.address)
    if entry_id(own) != row.id:
        raise Rejected("other_page")
    stated = next(iter(entry.native_languages), None)
    document = Document.create(
        FAMILY,
        row.id,
        entry.text,
        stated if find_l1(stated) else row.l1 or stated,
        author=_writer(own),
        date=entry.date,
        url=entry_url(user_id(own) or "", row.id),
    )
    if not document.text:
        raise Rejected("empty")
    if not is_english(document.text):
        document.flags += (Flag.NOT_ENGLISH.value,)
    known: dict[str, object] = {"title": entry.title, "language": entry.language}
    if len(set(entry.native_languages)) > 1:
        document.flags += (Flag.SEVERAL_L1S.value,)
        known["l1s"] = entry.native_languages
    document.metadata = {name: value for name, value in known.items() if value}
    return document


def listed_entries(html: bytes) -> list[str]:
    """The ids of the writer's entries, from the page's calendar."""
    listed = (
        html.rpartition(b"date_info=[")[2].partition(b"]")[0] if b"date_info=[" in html else b""
    )
    return [id.decode() for id in LISTED_ENTRY.findall(listed)]


LANG8 = Site(
    name=FAMILY,
    hosts=HOSTS,
    identify=entry_id,
    extract=extract,
    tidy=_tidy,
    writer=_writer,
    near="20181101000000",  # the markup that the extractor knows, long before the site closed
)
