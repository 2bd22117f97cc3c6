"""Whether a text is in a given language, however poor, short or mixed with another it is."""

import re
import unicodedata
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from math import log
from pathlib import Path
from typing import NamedTuple

import orjson

from corpora.document import ENGLISH, Flag
from corpora.giveaways.dictionary import word_count
from corpora.l1 import macrolanguage, require_l1

# Frequent in English and no common word elsewhere, which rules out "a", "in", "is", "was", "me".
MARKERS = frozenset(
    """
    the and that it for you with this have my but are not they from what about there would can
    very because when which who how has were been your our their she his some like just know
    think people time today now really much many more good first these those should could
    after other than them then going into only one day little something every everyone everybody
    hello please help thanks thank nice english learn learning study write speak name new friend
    friends love life work make need try here well right why where always never went said years
    home read book night days few any did does find see got get glad dear maybe yes yeah wow cute
    happy improve language feel hope meet tomorrow yesterday i'm i've i'll it's don't can't didn't
    agree tired sleepy hungry busy great bye true him sorry sad nothing
    """.split()  # noqa: SIM905
)
# English too, but also words of other languages: they count for little without a marker.
SHARED = frozenset(
    """
    i a an am is was be to of in on at as so do go me we he no or if by up all will had want hi ok
    """.split()  # noqa: SIM905
)
# Welsh, Latvian and Lithuanian are no rivals, since they would claim any oddly spelt text.
RIVALS = "af ca cs da de es et fi fr hr hu id it nl no pl pt ro sk sl so sq sv sw tl tr vi"
GLANCE, SAMPLE, LONGEST = 160, 400, 20_000
# The expected language starts ahead by this log likelihood, which decides only where there are
# few words. A learner's spelling may also fall behind that of a close language by the allowance.
HEAD_START, ALLOWANCE_PER_NGRAM, UNSEEN = 3.0, 0.1, 5e-5
CLEAR_LEAD_PER_NGRAM, FEWEST_WORDS = 0.2, 4
PASSAGE, RARE_COUNT = 10, 500
MARKED_SHARE, UNMARKED_SHARE = 0.3, 0.65
WORD = re.compile(r"[a-zß-öø-ɏḀ-ỿ]+(?:'[a-z]+)?")
OTHER_LETTER = re.compile(r"[^\W\d_a-zß-öø-ɏḀ-ỿ]")
HAN = re.compile("[\u4e00-\u9fff]")
LINK = re.compile(r"(?:https?://|www\.|@)[!-~]+")


def is_in_language(text: str, language: str = ENGLISH) -> bool:
    """Whether the text is in the language, given by its English name.

    About 50 languages are known by their spelling. A text passes as any other language unless it
    has no letters or holds a passage of English.
    """
    if language == ENGLISH:
        return is_english(text)
    plain = _plain(text)
    if not _tags(language):
        return any(map(str.isalpha, plain)) and not _has_english_passage(WORD.findall(plain))
    return _is_spelled_as(language, plain, ALLOWANCE_PER_NGRAM)


def other_language_flag(language: str) -> str:
    """The flag of a text that is not in its corpus's language."""
    return (Flag.NOT_ENGLISH if language == ENGLISH else Flag.OTHER_LANGUAGE).value


def likeliest_language(text: str) -> str | None:
    """The language that the spelling points to, or None where none stands out, as in gibberish."""
    plain = _plain(text)
    scores, ngrams = _spelling_scores(plain)
    if not ngrams or (plain.isascii() and len(set(WORD.findall(plain))) < FEWEST_WORDS):
        return None
    # The second and third may be its close relatives.
    best, _, _, fourth, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    has_clear_lead = scores[best] - scores[fourth] >= CLEAR_LEAD_PER_NGRAM * ngrams
    return require_l1(best).name if has_clear_lead or OTHER_LETTER.search(plain) else None


def _plain(text: str) -> str:
    return LINK.sub(" ", unicodedata.normalize("NFKC", text[:LONGEST]).lower().replace("’", "'"))


def is_english(text: str) -> bool:
    """Whether the text is in English or holds a passage of English."""
    if len(MARKERS.intersection(text[:GLANCE].lower().split())) >= 4:
        return True
    plain = _plain(text)
    words = WORD.findall(plain)
    if _has_english_passage(words):
        return True
    if not words or len(OTHER_LETTER.findall(plain)) > sum(map(len, words)):
        return False
    familiar = sum(word in MARKERS or word in SHARED for word in words)
    enough = UNMARKED_SHARE if MARKERS.isdisjoint(words) else MARKED_SHARE
    if familiar >= enough * len(words) or _is_spelled_as(ENGLISH, " ".join(words), allowance=0):
        return True
    may_be_english = len(words) <= PASSAGE and all(map(str.isascii, words))
    return may_be_english and all(map(_is_in_dictionary, words))


def _is_in_dictionary(word: str) -> bool:
    """Its rare entries include many names and foreign words. Posts spell each link as URL."""
    return word == "url" or word_count(word, ENGLISH) > RARE_COUNT


def _has_english_passage(words: list[str]) -> bool:
    for start, word in enumerate(words):
        if word in MARKERS:
            passage = set(words[max(start - 2, 0) : start + PASSAGE])
            markers = len(passage & MARKERS)
            if markers >= 4 or (markers >= 2 and markers + len(passage & SHARED) >= 5):
                return True
    return False


class Profile(NamedTuple):
    """How often a language has each letter n-gram, and its totals for 1, 2 and 3 letters."""

    counts: dict[str, int]
    totals: list[int]


@cache
def _profiles() -> dict[str, Profile]:
    """By tag. langdetect's own detector is not used, since it is sure after a word or two."""
    from langdetect import PROFILES_DIRECTORY

    profiles = {}
    for file in sorted(Path(PROFILES_DIRECTORY).iterdir()):
        stored = orjson.loads(file.read_bytes())
        counts = stored["freq"]
        if file.name == "ko":  # it holds so many Chinese characters that it would claim Chinese
            counts = {ngram: count for ngram, count in counts.items() if not HAN.search(ngram)}
        profiles[file.name] = Profile(counts, stored["n_words"])
    return profiles


@cache
def _tags(language: str) -> list[str]:
    """Chinese has a profile for each of its scripts, and Mandarin has those of Chinese."""
    if language == ENGLISH:  # this spares loading the registry of languages
        return ["en"]
    l1 = require_l1(language)
    return [tag for tag in _profiles() if require_l1(tag) in (l1, macrolanguage(l1))]


@lru_cache(maxsize=2**15)
def _ngram_scores(ngram: str) -> Sequence[float]:
    """Its log chance in each language, or nothing if no language has it."""
    chances = [p.counts.get(ngram, 0) / p.totals[len(ngram) - 1] for p in _profiles().values()]
    return array("f", [log(chance + UNSEEN) for chance in chances] if any(chances) else [])


@lru_cache(maxsize=2**15)
def _word_scores(word: str) -> tuple[Sequence[float], int]:
    from langdetect.utils.ngram import NGram

    padded = "".join(map(NGram.normalize, f" {word} "))
    ngrams = (padded[at : at + size] for size in (1, 2, 3) for at in range(len(padded) - size + 1))
    known = list(filter(None, map(_ngram_scores, ngrams)))
    return array("f", map(sum, zip(*known, strict=True))), len(known)


def _spelling_scores(plain: str) -> tuple[dict[str, float], int]:
    """Each language's log likelihood by its tag, and the number of n-grams that it rests on."""
    words = " ".join(dict.fromkeys(plain.split()))[:SAMPLE].split()
    scored = list(map(_word_scores, words))
    by_language = zip(*(scores for scores, ngrams in scored if ngrams), strict=True)
    totals: dict[str, float] = dict(zip(_profiles(), map(sum, by_language), strict=False))
    return totals, sum(ngrams for _, ngrams in scored)


def _is_spelled_as(language: str, plain: str, allowance: float) -> bool:
    scores, ngrams = _spelling_scores(plain)
    if not ngrams:
        return False
    expected = max(scores[tag] for tag in _tags(language))
    rivals = RIVALS.split() if language == ENGLISH else scores
    return expected + HEAD_START + allowance * ngrams > max(scores[tag] for tag in rivals)
