"""Telling English, however poor, short or mixed with another language, from other languages."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

# Frequent in English and no common word elsewhere, which rules out "a", "in", "is", "was", "me".
MARKERS = frozenset(
    """
    the and that it for you with this have my but are not they from what about there would can
    very because when which who how has were been your our their she his some like just know
    think people time today now really much many more good first these those should could
    after other than them then going into only one day little something every everyone everybody
    hello please help thanks thank nice english learn learning study write speak name new friend
    friends love life work make need try here well right why where always never went said years
    home read book night
    happy improve language feel hope meet tomorrow yesterday i'm i've i'll it's don't can't didn't
    """.split()  # noqa: SIM905
)
# English too, but also words of other languages: they count only beside a marker.
SHARED = frozenset(
    """
    i a an am is was be to of in on at as so do go me we he no or if by up all will had want
    """.split()  # noqa: SIM905
)
RIVALS = "af ca cs da de es et fi fr hr hu id it nl no pl pt ro sk sl so sq sv sw tl tr vi"
GLANCE, LONGEST = 160, 20_000
PASSAGE = 10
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
    if not MARKERS.isdisjoint(words):
        familiar = sum(word in MARKERS or word in SHARED for word in words)
        if familiar >= 0.3 * len(words):
            return True
    return _detected_as_english(" ".join(words))


def _has_english_passage(words: list[str]) -> bool:
    for start, word in enumerate(words):
        if word in MARKERS:
            passage = set(words[max(start - 2, 0) : start + PASSAGE])
            markers = len(passage & MARKERS)
            if markers >= 4 or (markers >= 2 and markers + len(passage & SHARED) >= 5):
                return True
    return False


def _detected_as_english(words: str) -> bool:
    from langdetect import LangDetectException

    detector = _detectors().create()
    detector.append(words[:1000])
    try:
        guesses = detector.get_probabilities()
    except LangDetectException:  # no letters that any profile knows
        return False
    return any(guess.lang == "en" and guess.prob > 0.4 for guess in guesses)


@cache
def _detectors() -> Any:
    """Only Latin script gets this far, so only its profiles are loaded."""
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.set_seed(0)
    profiles = (Path(PROFILES_DIRECTORY, code) for code in ["en", *RIVALS.split()])
    factory.load_json_profile([profile.read_text("utf-8") for profile in profiles])
    return factory
