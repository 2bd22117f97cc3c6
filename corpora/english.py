"""Telling English, however poor, from other languages."""

import re

COMMON = frozenset("the and of to that it for you with this have my but was are".split())  # noqa: SIM905


def is_english(text: str) -> bool:
    words = re.findall(r"\w+", text[:2000].lower())
    return len(COMMON.intersection(words)) >= 2 or (len(words) < 20 and text.isascii())
