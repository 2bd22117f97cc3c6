"""Whether a text names its writer's own language, people or places, or holds their script."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from corpora.document import ENGLISH
from corpora.giveaways.languages import country_name, language_name
from corpora.l1 import L1, macrolanguage, require_l1
from corpora.text import UNSPACED

ACCENTS = re.compile(rb"\xcc.")  # in UTF-8, all the combining marks that Latin letters come with
LETTERS_ALONE = bytes(code if chr(code).isalpha() else 32 for code in range(128)).ljust(256)
SHORTEST_STEM = 4
GERMAN_PEOPLE = ("e", "in", "innen", "er", "erin", "erinnen", "ier", "ierin")
ARABIC_MARKS = re.compile("[\u064b-\u0655]")
# "And", "in", "for" and "the" are written as one word with a name; the endings make adjectives.
ARABIC_PREFIX = re.compile("^[وف]?(?:[بك]?ال|لل|[بل])(?=...)")
ARABIC_ENDING = re.compile("(?<=...)(?:ي[ةها]|يين|يون|ي)$")


def plain_words(text: str) -> list[bytes]:
    """The text's runs of Latin letters, without accents."""
    encoded = unicodedata.normalize("NFKD", text).encode(errors="replace")
    if b"\xcc" in encoded:
        encoded = ACCENTS.sub(b"", encoded)
    return encoded.translate(LETTERS_ALONE).split()


@cache
def read_list(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


class LocalNames:
    """Names as a language other than English spells them, in any letter case and inflection."""

    def __init__(self, names: set[str], language: str) -> None:
        import regex

        self._language = language
        self.word = regex.compile(r"\p{L}[\p{L}\p{M}]*")
        spaced = {name for name in names if not regex.search(UNSPACED, name)}
        words = set(filter(self.word.fullmatch, spaced))
        if language == "German":  # "Russin" and "Koreaner" from "Russisch" and "Koreanisch"
            roots = [word.removesuffix("isch") for word in words if word.endswith("isch")]
            words.update(root + ending for root in roots for ending in GERMAN_PEOPLE)
        self._stems = {_stem(word, language) for word in words}
        # Names of several words, and those of a script without spaces, are looked for whole.
        phrases = sorted(names - words, key=len, reverse=True)
        self.phrase = regex.compile("|".join(map(regex.escape, phrases)) or "(?!)", regex.I)

    def has(self, word: str) -> bool:
        return _stem(word, self._language) in self._stems


@lru_cache(1 << 16)
def _stem(word: str, language: str) -> str:
    if language == "Arabic":  # Snowball cuts its names down to the roots of everyday words
        bare = ARABIC_MARKS.sub("", unicodedata.normalize("NFKD", ARABIC_PREFIX.sub("", word)))
        return ARABIC_ENDING.sub("", bare)
    from snowballstemmer import algorithms, stemmer

    word, language = word.lower(), language.lower()
    stem = stemmer(language).stemWord(word) if language in algorithms() else word
    return stem if len(stem) >= SHORTEST_STEM else word


@dataclass(frozen=True)
class Homeland:
    words: frozenset[bytes]
    script: str | None
    local: LocalNames | None = None

    def names_in(self, text: str) -> list[str]:
        """The listed words that the text uses, in any letter case."""
        text = text.lower()
        found = {word.decode() for word in self.words.intersection(plain_words(text))}
        if self.local:
            found.update(self.local.phrase.findall(text))
            found.update(filter(self.local.has, set(self.local.word.findall(text))))
        return sorted(found)

    @cached_property
    def _letters(self) -> Any:
        import regex

        return regex.compile(f"[{self.script}]+", regex.VERSION1)

    def script_in(self, text: str) -> str | None:
        """The text's first run of letters that the L1 has and the text's language has not."""
        found = self.script and not text.isascii() and self._letters.search(text.lower())
        return found[0] if found else None


def _entry(l1: L1) -> dict[str, str]:
    listed = read_list("homelands")
    return listed.get(l1.code) or listed.get(macrolanguage(l1).code) or {}


@cache
def find_homeland(l1: L1, language: str = ENGLISH) -> Homeland:
    """What gives the L1 away in texts in `language`. An unlisted L1 is known by its name alone."""
    entry = _entry(l1)
    words = frozenset(plain_words(entry.get("words") or max(l1.name.lower().split(), key=len)))
    script = entry.get("script")
    if language == ENGLISH:
        return Homeland(words, script)
    if script and (shared := _entry(require_l1(language)).get("script")):
        script = f"[{script}]--[{shared}]"
    names = {language_name(l1.name, language), country_name(l1.name, language) or l1.name}
    return Homeland(words, script, LocalNames(names, language))
