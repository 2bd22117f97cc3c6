"""Finding a few tags in a page's bytes, many times faster than parsing all of it."""

import html
import re
from collections.abc import Iterator
from functools import cache

LONGEST_TAG = 4096
OPENING = re.compile(rb"""<([a-zA-Z]\w*)\s(?:[^<>]*\s)?(?i:id)\s*=\s*["']?""")
ADDRESS_VALUE = re.compile(rb"""\s(?:content|href)\s*=\s*["']?([^"'\s>]+)""")


def _in_tags(page: bytes, word: bytes) -> Iterator[tuple[int, int]]:
    """Where a tag starts, and where `word` stands in it."""
    at = 0
    while (at := page.find(word, at + 1)) > 0:
        start = page.rfind(b"<", max(at - LONGEST_TAG, 0), at)
        if start >= 0 and page.find(b">", start, at) < 0:
            yield start, at


@cache
def _tags_named(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"<(/?)%b[\s>]" % name, re.IGNORECASE)


def element(page: bytes, id: bytes) -> bytes | None:
    """The whole element with this id; None if there is none, or it never ends."""
    for start, at in _in_tags(page, id):
        opening = OPENING.fullmatch(page, start, at)
        if opening and page[at + len(id) : at + len(id) + 1] in b"\"' >":
            depth = 0
            for tag in _tags_named(opening[1][:20].lower()).finditer(page, start):
                depth += -1 if tag[1] else 1
                if not depth:
                    return page[start : tag.end() - 1] + b">"
            return None
    return None


def own_addresses(page: bytes) -> Iterator[str]:
    """What the page calls itself."""
    for word, kind in ((b"og:url", b"<meta"), (b"canonical", b"<link")):
        for start, at in _in_tags(page, word):
            tag = page[start : at + LONGEST_TAG].partition(b">")[0]
            if tag[:5].lower() == kind and (value := ADDRESS_VALUE.search(tag)):
                yield html.unescape(value[1].decode(errors="replace"))
