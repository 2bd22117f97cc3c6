"""Whether a text names its writer's own language, people or places, or holds their script."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from corpora.l1 import L1, macrolanguage

ACCENTS = re.compile("[\u0300-\u036f]")
LETTERS_ALONE = bytes(code if chr(code).isalpha() else 32 for code in range(128)).ljust(256)


def plain_words(text: str) -> list[bytes]:
    """The text's runs of Latin letters, without accents."""
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.encode("ascii", "replace").translate(LETTERS_ALONE).split()


@cache
def read_list(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Homeland:
    words: frozenset[bytes]
    script: str | None

    def names_in(self, text: str) -> list[str]:
        """The listed words that the text uses, in any letter case."""
        return sorted(word.decode() for word in self.words.intersection(plain_words(text.lower())))

    @cached_property
    def _letters(self) -> Any:
        import regex

        return regex.compile(f"[{self.script}]+")

    def script_in(self, text: str) -> str | None:
        """The text's first run of letters that this language has and English has not."""
        found = self.script and not text.isascii() and self._letters.search(text.lower())
        return found[0] if found else None


@cache
def find_homeland(l1: L1) -> Homeland:
    """An L1 that is not listed is known by its name alone."""
    listed = read_list("homelands")
    entry = listed.get(l1.code) or listed.get(macrolanguage(l1).code) or {}
    words = entry.get("words") or max(l1.name.lower().split(), key=len)
    return Homeland(frozenset(plain_words(words)), entry.get("script"))
