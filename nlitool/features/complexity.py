"""Text complexity after Vajjala and Meurers (2012): lexical, morphological, syntactic."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import log, sqrt
from pathlib import Path

from nlitool.features.batch import Batch
from nlitool.features.findings import Findings, Named
from nlitool.features.function_words import FUNCTION_WORDS
from nlitool.features.ratios import category
from nlitool.features.suffixes import INFLECTIONS, split_word
from nlitool.features.syntactic_units import SYNTACTIC_RATIOS, count_units
from nlitool.features.tree import Tree, collector_paused
from nlitool.features.treebank import trees_of

Quotient = tuple[str, float, float]

LEXICAL = {"NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}
TAGS = "NN NNS NNP VB VBD VBG VBN VBP VBZ MD JJ JJR JJS RB PRP PRP$ DT IN CC TO RP CD WP WDT UH"
SYLLABLE = re.compile(r"[aeiouy]+")
SILENT_E = re.compile(r"(?<=[^aeiouyl])e$|(?<=[aeiouy]l)e$|(?<=[^aeiouytd])ed$")
MTLD_THRESHOLD = 0.72


@collector_paused()
def complexity(batch: Batch, trees: Path | None = None) -> Findings:
    """A measure whose denominator is zero is absent."""
    return Named(
        [
            {name: above / below for name, above, below in _measures(text) if below}
            for text in trees_of(batch, trees)
        ]
    )


def _measures(sentences: list[Tree]) -> Iterator[Quotient]:
    units, leaves = count_units(sentences)
    if not leaves:
        return
    words, tags = [leaf.word.lower() for leaf in leaves], [leaf.label for leaf in leaves]
    yield from _diversity(words)
    yield from _variation(words, tags)
    yield from _word_forms(Counter(words), len(sentences))
    tagged = Counter(tags)
    yield from ((f"{tag} per word", tagged[tag], len(words)) for tag in TAGS.split())
    for above, below in SYNTACTIC_RATIOS:
        yield f"{above} per {below}", units[above], units[below]


def _diversity(words: list[str]) -> Iterator[Quotient]:
    types, tokens = len(set(words)), len(words)
    yield "type-token ratio", types, tokens
    yield "root type-token ratio", types, sqrt(tokens)
    yield "corrected type-token ratio", types, sqrt(2 * tokens)
    yield "bilogarithmic type-token ratio", log(types), log(tokens)
    yield "Uber index", log(tokens) ** 2, log(tokens / types)
    forward, backward = _mtld_factors(words), _mtld_factors(reversed(words))
    yield "MTLD", tokens * (forward + backward), 2 * forward * backward


def _mtld_factors(words: Iterable[str]) -> float:
    """How many stretches it takes to bring the type-token ratio down to the threshold."""
    factors, tokens = 0, 0
    types: set[str] = set()
    for word in words:
        types.add(word)
        if len(types) <= MTLD_THRESHOLD * (tokens := tokens + 1):
            factors, tokens, types = factors + 1, 0, set()
    return factors + (tokens and (1 - len(types) / tokens) / (1 - MTLD_THRESHOLD))


def _variation(words: list[str], tags: list[str]) -> Iterator[Quotient]:
    tokens: Counter[str] = Counter()
    types: Counter[str] = Counter()
    for (word, name), count in Counter(zip(words, map(category, tags), strict=True)).items():
        if name in LEXICAL and word not in FUNCTION_WORDS:
            tokens[name] += count
            types[name] += 1
    yield "lexical density", tokens.total(), len(words)
    yield "lexical variation", types.total(), tokens.total()
    for name, spelled in LEXICAL.items():
        yield f"{spelled} variation", types[name], tokens.total()
    yield "modifier variation", types["JJ"] + types["RB"], tokens.total()
    yield "verb variation 1", types["VB"], tokens["VB"]
    yield "squared verb variation 1", types["VB"] ** 2, tokens["VB"]
    yield "corrected verb variation 1", types["VB"], sqrt(2 * tokens["VB"])


def _word_forms(words: Counter[str], sentences: int) -> Iterator[Quotient]:
    total = words.total()
    characters, syllables, inflected, derived = (
        sum(map(int.__mul__, column, words.values()))
        for column in zip(*map(_word_form, words), strict=True)
    )
    yield "characters per word", characters, total
    yield "syllables per word", syllables, total
    yield "inflectional suffixes per word", inflected, total
    yield "derivational suffixes per word", derived, total
    yield "Flesch-Kincaid grade", 0.39 * total / sentences + 11.8 * syllables / total - 15.59, 1
    yield "Coleman-Liau index", (5.88 * characters - 29.6 * sentences) / total - 15.8, 1


@lru_cache(maxsize=2**17)
def _word_form(word: str) -> tuple[int, int, int, int]:
    suffix = split_word(word)[1]
    inflected = suffix in INFLECTIONS.split()
    syllables = max(len(SYLLABLE.findall(SILENT_E.sub("", word))), 1)
    return len(word), syllables, inflected, bool(suffix) and not inflected
