"""Blog posts of the ICWSM 2009 Spinn3r data set, in their writers' own languages."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache

from lxml import etree

from corpora.dates import read_day
from corpora.document import Basis, Document, Flag
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.l1 import L1, find_l1, require_l1
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="spinn3r",
    title="ICWSM 2009 Spinn3r blogs",
    contents="Blog posts of 2008 in Hindi and Telugu, for `nlitool translate` to put into English.",
    licence="A signed research agreement; no redistribution.",
    citation="Burton, Java and Soboroff (2009). The ICWSM 2009 Spinn3r Dataset. ICWSM 3.",
    access="Apply at http://www.icwsm.org/2009/data/",
    layout="XML files of <item> elements with dc:lang and description, or an archive of them.",
    family="spinn3r",
    basis=Basis.TRANSLATION,
)

LANGUAGES = ("Hindi", "Telugu")
ITEM_START = re.compile(rb"<item[\s>]")
LANGUAGE = re.compile(rb"<dc:lang(?:\s[^>]*)?>\s*([\w-]{2,20})")
BLOCK_BYTES = 2**20
MAX_ITEM_BYTES = 32 * 2**20
BREAKS = {"br", "p", "div", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}


def read(reading: Reading) -> Iterator[Document]:
    """Where the user names an L1, the posts in that language instead."""
    wanted = set(map(require_l1, [reading.options.l1] if reading.options.l1 else LANGUAGES))
    items, seen = 0, set()
    for member in reading.members if len(reading.members) == 1 else reading.files(r".*\.xml"):
        # Few of the 44 million posts are wanted, so only those are parsed.
        for number, item in enumerate(_items(member), 1):
            items += 1
            tag = LANGUAGE.search(item)
            if not tag or _language(tag[1]) not in wanted:
                reading.skip("posts in other languages")
                continue
            document = _document(reading, _fields(item, f"{member.place}, item {number}"))
            if document.id in seen:
                reading.skip("repeats of a post")
            else:
                seen.add(document.id)
                yield document
    if not items:
        raise reading.wrong_layout()


@cache
def _language(tag: bytes) -> L1 | None:
    return find_l1(tag.decode())


def _items(member: Member) -> Iterator[bytes]:
    rest = b""
    with member.open() as file:
        while block := file.read(BLOCK_BYTES):
            *items, rest = (rest + block).split(b"</item>")
            yield from items
            if len(rest) > MAX_ITEM_BYTES:
                raise NliError(
                    f"{member.place} has no </item> in {MAX_ITEM_BYTES >> 20} MB. Check that it is "
                    "a Spinn3r file."
                )
    if ITEM_START.search(rest):
        raise NliError(f"{member.place} ends inside an item. Download or unpack it again.")


def _fields(item: bytes, place: str) -> dict[str, str]:
    start = ITEM_START.search(item)
    # An item on its own lacks the root's namespace declarations, hence `recover`.
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True)
    element = etree.fromstring(item[start.start() :] + b"</item>", parser) if start else None
    damage = [error for error in parser.error_log if error.domain_name != "NAMESPACE"]
    if element is None or damage:
        reason = damage[0].message if damage else "no <item>"
        raise NliError(f"{place} is not well-formed XML ({reason}). Mend it or take it out.")
    return {
        re.split("[}:]", child.tag)[-1]: "".join(map(str, child.itertext())).strip()
        for child in reversed(element.findall("*"))
    }


def _plain_text(markup: str) -> str:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(f"<div>{' '.join(markup.split()) if '<' in markup else markup}", "lxml")
    for block in page.find_all():
        if block.name in BREAKS:
            block.insert(0, "\n")
            block.append("\n")
    lines = (" ".join(line.split()) for line in page.get_text().splitlines())
    return "\n".join(filter(None, lines))


def _document(reading: Reading, fields: dict[str, str]) -> Document:
    text = _plain_text(fields.get("description", ""))
    link = fields.get("link") or fields.get("guid")
    return reading.document(
        hashlib.sha256((link or text).encode()).hexdigest()[:16],
        text,
        fields.get("lang"),
        fields.get("source") or "/".join((link or "").split("/")[:3]),
        date=read_day(fields.get("pubDate")),
        url=link,
        flags=(Flag.NOT_ENGLISH.value,),
    )
