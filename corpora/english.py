"""Telling English, however poor, short or mixed with another language, from other languages."""

import re
import unicodedata
from functools import cache
from math import log
from pathlib import Path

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
RIVALS = "af ca cs da de es et fi fr hr hu id it nl no pl pt ro sk sl so sq sv sw tl tr vi"
GLANCE, SAMPLE, LONGEST = 160, 400, 20_000
# English starts ahead by this log likelihood, which decides only where there are few words.
HEAD_START, UNSEEN = 3.0, 5e-5
PASSAGE = 10
MARKED_SHARE, UNMARKED_SHARE = 0.3, 0.65
WORD = re.compile(r"[a-zß-öø-ɏḀ-ỿ]+(?:'[a-z]+)?")
OTHER_LETTER = re.compile(r"[^\W\d_a-zß-öø-ɏḀ-ỿ]")
LINK = re.compile(r"(?:https?://|www\.|@)[!-~]+")


def is_english(text: str) -> bool:
    """Whether the text is in English or holds a passage of English."""
    if len(MARKERS.intersection(text[:GLANCE].lower().split())) >= 4:
        return True
    plain = LINK.sub(" ", unicodedata.normalize("NFKC", text[:LONGEST]).lower().replace("’", "'"))
    words = WORD.findall(plain)
    if _has_english_passage(words):
        return True
    if not words or len(OTHER_LETTER.findall(plain)) > sum(map(len, words)):
        return False
    familiar = sum(word in MARKERS or word in SHARED for word in words)
    enough = UNMARKED_SHARE if MARKERS.isdisjoint(words) else MARKED_SHARE
    return familiar >= enough * len(words) or _is_spelled_as_english(words)


def _has_english_passage(words: list[str]) -> bool:
    for start, word in enumerate(words):
        if word in MARKERS:
            passage = set(words[max(start - 2, 0) : start + PASSAGE])
            markers = len(passage & MARKERS)
            if markers >= 4 or (markers >= 2 and markers + len(passage & SHARED) >= 5):
                return True
    return False


def _is_spelled_as_english(words: list[str]) -> bool:
    """By langdetect's letter n-grams. Its own detector is sure of itself after a word or two."""
    from langdetect.utils.ngram import NGram

    text = "".join(map(NGram.normalize, f" {' '.join(dict.fromkeys(words))[:SAMPLE]} "))
    grams = (text[at : at + size] for size in (1, 2, 3) for at in range(len(text) - size + 1))
    known = filter(None, map(_chances().get, grams))
    scores = [sum(log(p + UNSEEN) for p in language) for language in zip(*known, strict=True)]
    return bool(scores) and scores[0] + HEAD_START > max(scores)


@cache
def _chances() -> dict[str, list[float]]:
    """Of each n-gram in English and in its rivals. Only Latin script gets this far."""
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    profiles = (Path(PROFILES_DIRECTORY, code) for code in ["en", *RIVALS.split()])
    factory.load_json_profile([profile.read_text("utf-8") for profile in profiles])
    return factory.word_lang_prob_map
