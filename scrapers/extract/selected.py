"""The entry that a site's CSS selectors, or its own function, find in a page."""

import re
from collections.abc import Container, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from corpora.dates import read_day
from corpora.document import Document, Flag, pseudonym
from corpora.errors import NliError
from corpora.files.text import MAX_TEXT_CHARACTERS
from corpora.l1 import find_l1
from corpora.languages import is_in_language, other_language_flag
from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.errors import Rejected
from scrapers.extract.fragments import own_addresses
from scrapers.site import NO_ENTRY, Site

ATTRIBUTE = re.compile(r"(.*?)(?:::attr\(([\w:-]+)\)|::text)?\s*", re.DOTALL)
NEVER_TEXT = "script, style, object, noscript, template"
BLOCKS = "p, div, li, h1, h2, h3, h4, h5, h6, blockquote, pre, tr, td, th, dt, dd, section, article"
ERROR_TITLE = re.compile(r"^\W*(?:error )?[45]0\d(?:$| ?[-|:] | not| error)|page not found", re.I)
# These are also words of headlines, so they count only on a page that is doubtful anyway.
NOTICE_TITLE = re.compile(
    r"not found|error|denied|unavailable|maintenance|just a moment|attention required|\blog ?in\b"
    r"|\bsign in\b|subscribe|has closed|for sale",
    re.IGNORECASE,
)
SHORTEST_GUESS, LONGEST_NOTICE = 60, 600  # characters


def check_selector(key: str, selector: str | None) -> None:
    empty = LexborHTMLParser("")
    try:
        if selector is not None and key == "ignore":
            empty.css(selector)
        _find(empty, selector)
    except SelectolaxError as error:
        raise NliError(f'{key} = {selector!r} is no CSS selector, such as "div.entry".') from error


def _find(tree: LexborHTMLParser, selector: str | None) -> tuple[list[LexborNode], str | None]:
    """The elements that a selector finds, and the attribute that it asks for."""
    parts = None if selector is None else ATTRIBUTE.fullmatch(selector)
    return (tree.css(parts[1]), parts[2]) if parts else ([], None)


def words_in(node: LexborNode | None) -> str | None:
    return " ".join(node.text().split()) or None if node else None


def lines_in(
    element: LexborNode | LexborHTMLParser, blocks: str = BLOCKS, ignored: str = NEVER_TEXT
) -> str:
    """An element's text, with a line break at each <br> and around each block. It is changed."""
    for node in reversed(element.css(f"{ignored}, br, {blocks}")):
        if node.tag == "br":
            node.replace_with("\n")
        elif node.css_matches(ignored):
            node.decompose()
        else:
            node.insert_before("\n")
            node.insert_after("\n")
    return element.text()


def labelled_document(
    family: str, language: str, row: Row, text: str, stated_l1s: list[str], **known: object
) -> Document:
    """A learner's text, with its flags. The L1 that the page states wins over the manifest's."""
    stated = next(iter(stated_l1s), None)
    label = stated if find_l1(stated) else row.l1 or stated
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Rejected("too_large")
    document = Document.create(family, row.id, text, label, language=language, **known)
    if not document.text:
        raise Rejected("empty")
    if not is_in_language(document.text, language):
        document.flags += (other_language_flag(language),)
    if len(set(stated_l1s)) > 1:
        document.flags += (Flag.SEVERAL_L1S.value,)
        document.metadata["l1s"] = stated_l1s
    return document


def selected_document(site: Site, page: Page, row: Row) -> Document:
    from w3lib.encoding import html_to_unicode

    _, html = html_to_unicode(page.content_type, page.body)
    found = site.extract(html) if site.extract else _select(site, html)
    if not found or (text := found.get("text")) is None:
        raise Rejected(NO_ENTRY)
    stated = next(filter(site.identify, own_addresses(page.body)), None)
    if site.entry and stated and not site.is_page_of(stated, row):
        raise Rejected("other_page")
    family, writer = site.corpus().family, found.get("writer")
    return labelled_document(
        family,
        site.language,
        row,
        text,
        _l1_names(found.get("l1") or ""),
        author=pseudonym(family, writer) if writer else None,
        date=read_day(found.get("date")),
        url=site.without_title(row.address),
    )


def _l1_names(stated: str) -> list[str]:
    """From "Korean", "Native language: Korean" or "Korean, Japanese"."""
    names = (part.rpartition(":")[2].strip() for part in re.split("[,;/\n]", stated))
    return [stated] if find_l1(stated) else list(filter(None, names))


def _select(site: Site, html: str) -> Mapping[str, str | None] | None:
    tree = LexborHTMLParser(html)
    _remove(tree.css(site.ignore) if site.ignore else [])
    found = {
        "l1": "\n".join(_values(tree, site.l1)),
        "writer": next(iter(_values(tree, site.writer)), None),
        "date": _date(tree, site.date),
    }
    # A label or a name that stands inside the entry would give the L1 away.
    _remove(_shown(tree, site.l1) + _shown(tree, site.writer)[:1])
    if site.text:
        return found | {"text": _selected_text(tree, site.text)}
    if (site.l1 or site.writer or site.date) and not any(found.values()):
        return None
    return found | {"text": _guessed_text(tree)}


def _shown(tree: LexborHTMLParser, selector: str | None) -> list[LexborNode]:
    """The elements whose own words a selector takes."""
    nodes, attribute = _find(tree, selector)
    return [] if attribute else nodes


def _remove(nodes: list[LexborNode]) -> None:
    for node in _outermost([node for node in nodes if node.tag != "html"]):
        node.decompose()


def _values(tree: LexborHTMLParser, selector: str | None) -> list[str]:
    nodes, attribute = _find(tree, selector)
    values = (node.attributes.get(attribute) if attribute else words_in(node) for node in nodes)
    return [value.strip() for value in values if value]


def _date(tree: LexborHTMLParser, selector: str | None) -> str | None:
    """An element's text without its children comes first, since tags may follow the date."""
    direct_text = [node.text(deep=False) for node in _shown(tree, selector)[:1]]
    spellings = direct_text + _values(tree, selector)
    return next(filter(None, map(read_day, spellings)), None)


def _selected_text(tree: LexborHTMLParser, selector: str) -> str | None:
    if nodes := _outermost(_shown(tree, selector)):
        return "\n".join(map(lines_in, nodes))
    return "\n".join(_values(tree, selector)) or None


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    """Each once, though a list of selectors finds an element as often as it matches."""
    distinct = {node.mem_id: node for node in nodes}
    return [node for node in distinct.values() if not _lies_within(node, distinct)]


def _lies_within(node: LexborNode, others: Container[int]) -> bool:
    parent = node.parent
    while parent is not None and parent.mem_id not in others:
        parent = parent.parent
    return parent is not None


def _guessed_text(tree: LexborHTMLParser) -> str | None:
    """trafilatura finds a text in any page, so errors and notices are told apart here."""
    from scrapers.extract.article import main_text

    title = words_in(tree.css_first("title")) or ""
    text = main_text(tree.html or "")
    is_notice = len(text) < LONGEST_NOTICE and NOTICE_TITLE.search(title)
    return None if ERROR_TITLE.search(title) or is_notice or len(text) < SHORTEST_GUESS else text
