"""XML with no entities loaded, and the words in it."""

import re
from collections.abc import Container
from dataclasses import replace
from html.entities import html5
from typing import Any

from lxml import etree

from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.text import UTF_8, read_text

Element = Any

PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
DECLARED_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;)(\w+;)?", re.DOTALL)


def _spelled_out(found: re.Match[str]) -> str:
    """With no DTD loaded, `&eacute;` would be lost. Any other & is the writer's own."""
    if found[0].startswith("<"):
        return found[0]
    return "".join(f"&#{ord(character)};" for character in html5.get(found[1], found[0]))


def read_xml(member: Member) -> Element:
    """The root, with namespaces dropped from tags."""
    if member.encoding in (None, UTF_8) and (declared := DECLARED_CODE_PAGE.match(member.head())):
        member = replace(member, encoding=declared[1].decode())
    text = FORBIDDEN.sub("", DECLARATION.sub("", read_text(member)))
    if "<!ENTITY" in text:
        raise NliError(f"{member.place} declares XML entities, which are not loaded. Remove them.")
    try:
        root = etree.fromstring(AMPERSAND.sub(_spelled_out, text), PARSER)
    except etree.XMLSyntaxError as error:
        raise NliError(
            f"{member.place} is not well-formed XML: {error.msg}. Mend it, or unpack it again."
        ) from error
    if "xmlns" in text:
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element, without: Container[str] = ()) -> str:
    """An element's text, less that of the tags named; what follows such a tag stays."""
    text = element.text or ""
    for child in element:
        if isinstance(child.tag, str) and child.tag not in without:
            text += text_of(child, without)
        text += child.tail or ""
    return text
