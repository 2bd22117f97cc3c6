"""Hiding names, in one way for every L1 and with no label or parser."""

import re
from functools import cache, lru_cache

from corpora.giveaways.homelands import plain_words, read_list

PLACEHOLDER = "Xxx"

LETTER = r"[^\W\d_]"
WORD = re.compile(f"{LETTER}+")
CAPITALISED_WORD = re.compile(f"[A-ZÀ-ÖØ-ÞĀ-ž](?<!{LETTER}.){LETTER}+")
PLACEHOLDERS = re.compile(f"{PLACEHOLDER}(?:[ -]{PLACEHOLDER}\\b)+")
INSIDE_SENTENCE = re.compile(r"""(?:[\w,;&]|\b(?:Mr|Mrs|Ms|Dr|St)\.)[ \t(/"“'‘’-]*\Z""")
SIGNATURE = re.compile(f"(?: ?[A-Z]{LETTER}*){{1,3}}[ .]*$", re.MULTILINE)
LOOK_BACK = 8


@cache
def _names() -> frozenset[bytes]:
    lists = [read_list("words")["names"], *(e["words"] for e in read_list("homelands").values())]
    return frozenset(plain_words(" ".join(lists)))


@cache
def _ordinary() -> frozenset[str]:
    return frozenset(read_list("words")["ordinary"].split())


@lru_cache(1 << 16)
def _is_name(word: str) -> bool | None:
    """None where that depends on the word's place in its sentence."""
    if not _names().isdisjoint(plain_words(word.lower())):
        return True
    capitalised = word[0].isupper() and not word.isupper()
    return None if capitalised and word.lower() not in _ordinary() else False


def _masked(word: re.Match[str]) -> str:
    is_name = _is_name(word[0])
    if is_name is None:
        text, start = word.string, word.start()
        if text[start - 1 : start] == "\n":
            is_name = bool(SIGNATURE.match(text, start, start + 80))
        else:
            is_name = bool(INSIDE_SENTENCE.search(text, max(start - LOOK_BACK, 0), start))
    return PLACEHOLDER if is_name else word[0]


def mask_names(text: str) -> str:
    """Replace each name of a place, language, nationality or person by one placeholder.

    A name is a listed word in any letter case, or a capitalised word that is not everyday English
    and stands inside a sentence or on a line of its own. An unlisted name that opens a sentence, or
    is written all in small or all in capital letters, stays.
    """
    pattern = CAPITALISED_WORD if _names().isdisjoint(plain_words(text)) else WORD
    return PLACEHOLDERS.sub(PLACEHOLDER, pattern.sub(_masked, text))
