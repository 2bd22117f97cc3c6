"""Hiding names, in one way for every L1 and with no label or parser."""

import heapq
import re
from collections.abc import Container
from functools import cache, lru_cache

from corpora.document import ENGLISH
from corpora.giveaways.dictionary import is_compound, word_counts
from corpora.giveaways.homelands import LocalNames, plain_words, read_list
from corpora.giveaways.languages import CAPITALISE_NOUNS, place_and_language_names
from corpora.l1 import require_l1

PLACEHOLDER = "Xxx"

LETTER = r"[^\W\d_]"
WORD = re.compile(f"{LETTER}+")
CAPITALISED_WORD = re.compile(f"[A-ZÀ-ÖØ-ÞĀ-ž](?<!{LETTER}.){LETTER}+")
PLACEHOLDERS = re.compile(f"{PLACEHOLDER}(?:[ -]{PLACEHOLDER}\\b)+")
INSIDE_SENTENCE = re.compile(r"""(?:[\w,;&]|\b(?:Mr|Mrs|Ms|Dr|St)\.)[ \t(/"“'‘’-]*\Z""")
SIGNATURE = re.compile(f"(?: ?[A-Z]{LETTER}*){{1,3}}[ .]*$", re.MULTILINE)
LOOK_BACK = 8
ORDINARY_WORDS = 500


@cache
def _names() -> frozenset[bytes]:
    lists = [read_list("words")["names"], *(e["words"] for e in read_list("homelands").values())]
    return frozenset(plain_words(" ".join(lists)))


@cache
def _local_names(language: str) -> LocalNames:
    l1s = [require_l1(code).name for code in read_list("homelands")]
    return LocalNames(place_and_language_names(language, l1s), language)


@cache
def _ordinary(language: str) -> Container[str]:
    """The words that a capital letter does not make names."""
    if language == ENGLISH:
        return frozenset(read_list("words")["ordinary"].split())
    counts = word_counts(language)
    if language in CAPITALISE_NOUNS:
        return counts
    return frozenset(heapq.nlargest(ORDINARY_WORDS, counts, key=counts.__getitem__))


@lru_cache(1 << 17)
def _is_name(word: str, language: str) -> bool | None:
    """None where that depends on the word's place in its sentence."""
    lower = word.lower()
    if not _names().isdisjoint(plain_words(lower)):
        return True
    if language != ENGLISH and _local_names(language).has(word):
        return True
    if not word[0].isupper() or word.isupper() or lower in _ordinary(language):
        return False
    if language in CAPITALISE_NOUNS and (is_compound(lower, language) or not word_counts(language)):
        return False
    return None


def _stands_like_a_name(text: str, start: int) -> bool:
    if text[start - 1 : start] == "\n":
        return bool(SIGNATURE.match(text, start, start + 80))
    return bool(INSIDE_SENTENCE.search(text, max(start - LOOK_BACK, 0), start))


def mask_names(text: str, language: str = ENGLISH) -> str:
    """Replace each name of a place, language, nationality or person by one placeholder.

    A name is a listed word in any letter case, or a capitalised word that is not an everyday word
    and stands inside a sentence or on a line of its own. An unlisted name that opens a sentence, or
    is written all in small or all in capital letters, stays.
    """
    if language == ENGLISH:
        pattern = CAPITALISED_WORD if _names().isdisjoint(plain_words(text)) else WORD
    else:
        local = _local_names(language)
        text, pattern = local.phrase.sub(PLACEHOLDER, text), local.word
    between, end = [], 0
    for word in pattern.finditer(text):
        verdict = _is_name(word[0], language)
        if verdict or (verdict is None and _stands_like_a_name(text, word.start())):
            between.append(text[end : word.start()])
            end = word.end()
    return PLACEHOLDERS.sub(PLACEHOLDER, PLACEHOLDER.join([*between, text[end:]]))
