"""The words of a language and how common they are, from the lists of pyspellchecker."""

import gzip
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import orjson

from corpora.document import ENGLISH
from corpora.giveaways.languages import language_tag

# The English list is American. These turn most British spellings into American ones.
BRITISH = {
    r"(?<=..)our(?=$|s$|ed|ing|it|ful|abl|less|hood|er|y$|ly)": "or",
    r"(?<=..[tb])re(?=s?$)": "er",
    r"(?<=..[tb])red$": "ered",
    r"(?<=...[iy])s(?=e$|e[srd]|ing|ation)": "z",
    r"(?<=[fc]en|ten)ce(?=s?$)": "se",
    r"(?<=..[ae])ll(?=ed$|ing$|[eo]rs?$|ous)": "l",
    r"(?<=gram)me(?=s?$)": "",
    r"(?<=log)ue(?=s?$)": "",
    r"(?<=pract)is(?=e|ing)": "ic",
    r"(?<=jewel)lery": "ry",
    r"(?<=fulfi|.skil|.enro)l(?=s?$|ment)": "ll",
    r"(?<=dream|learn|.lean|.leap)t$": "ed",
    r"^maths$": "math",
    r"^cheque": "check",
    r"^aeroplane": "airplane",
}


@cache
def word_counts(language: str) -> Mapping[str, int]:
    """Each word in lower case with its count. It is empty for a language that has no list."""
    from spellchecker import SpellChecker

    tag = "en" if language == ENGLISH else language_tag(language)
    if tag not in SpellChecker.languages():
        return {}
    # A SpellChecker takes over three times as long to load the same list.
    packed = files("spellchecker").joinpath(f"resources/{tag}.json.gz").read_bytes()
    return orjson.loads(gzip.decompress(packed))


def word_count(word: str, language: str) -> int:
    """How common a word in lower case is, or 0 if it is not listed. British spellings count."""
    counts = word_counts(language)
    if language == ENGLISH and word not in counts:
        for british, american in BRITISH.items():
            word = re.sub(british, american, word)
    return counts.get(word, 0)


def is_compound(word: str, language: str) -> bool:
    """Whether it joins two listed words, perhaps with an "s" as in German "Arbeitszeit"."""
    listed = word_counts(language)
    halves = ((word[:cut], word[cut:]) for cut in range(4, len(word) - 3))
    return any(
        last in listed and (first in listed or first.removesuffix("s") in listed)
        for first, last in halves
    )
