"""Cutting text into the short pieces that translation models were trained on."""

import re
from collections.abc import Callable, Iterator

# A full stop after a lone capital or a usual title ends no sentence.
BOUNDARY = re.compile(
    r"(?<=[।॥。！？؟۔])(?![।॥。！？”’\"')」])\s*"
    r"|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)\s+"
    r"|(?<=[.!?।][”’\"')])\s+"
)


def sentences(line: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """The line's sentences. One that does not fit is halved until it does, so nothing is lost."""
    for sentence in BOUNDARY.split(line):
        yield from _pieces(sentence.strip(), fits)


def _pieces(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    if len(text) > 1 and not fits(text):
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
        yield from _pieces(text[:cut].strip(), fits)
        yield from _pieces(text[cut:].strip(), fits)
    elif text:
        yield text
