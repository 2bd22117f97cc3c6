"""Counting clauses, T-units and phrases in trees, for Lu's (2010) measures and some more."""

import re
from collections import Counter

from nlitool.features.clauses import FINITE
from nlitool.features.tree import Tree

SENTENTIAL = frozenset({"S", "SQ", "SINV"})
COORDINABLE = frozenset({"NP", "VP", "ADJP", "ADVP"})
NOUN_MODIFIERS = frozenset({"JJ", "JJR", "JJS", "ADJP", "POS", "PP", "S", "SBAR", "VBG", "VP"})
MEASURED = ("NP", "VP", "PP", "SBAR")
WORD = re.compile(r"(?!-[LR][RSC]B-$).*?[^\W_]")
SYNTACTIC_RATIOS = [
    *(("words", unit) for unit in ("sentence", "clause", "T-unit")),
    *(("clause", unit) for unit in ("sentence", "T-unit")),
    *(
        (part, unit)
        for part in ("dependent clause", "coordinate phrase", "complex nominal")
        for unit in ("clause", "T-unit")
    ),
    ("complex T-unit", "T-unit"),
    ("VP", "T-unit"),
    *((part, "sentence") for part in ("T-unit", "levels", "phrases", *MEASURED)),
    *((f"words in {label}", label) for label in MEASURED),
]


def count_units(sentences: list[Tree]) -> tuple[Counter[str], list[Tree]]:
    """The units in some sentences, and their words, which leave out punctuation."""
    units: Counter[str] = Counter(sentence=len(sentences))
    words: list[Tree] = []

    def visit(node: Tree, parent: str, in_clause: bool) -> int:
        label, labels = node.label, [child.label for child in node.children]
        words_before, dependent_before = len(words), units["dependent clause"]
        is_clause = label in SENTENTIAL and (_is_finite(node) or _is_command(node, parent))
        height = 1
        for child in node.children:
            if child.children:
                height = max(height, visit(child, label, in_clause or is_clause))
            elif WORD.match(child.word):
                words.append(child)
        units["phrases"] += 1
        if label in MEASURED:
            units[label] += 1
            units[f"words in {label}"] += len(words) - words_before
        if is_clause:
            units["clause"] += 1
            if parent == "SBAR":
                units["dependent clause"] += 1
            elif not in_clause:
                units["T-unit"] += 1
                units["complex T-unit"] += units["dependent clause"] > dependent_before
        if label in COORDINABLE and "CC" in labels:
            units["coordinate phrase"] += 1
        if label == "NP" and parent != "NP" and not NOUN_MODIFIERS.isdisjoint(labels):
            units["complex nominal"] += 1
        return height + 1

    for sentence in sentences:
        levels = visit(sentence, "", False)
        units["levels"] += levels
    units["words"] = len(words)
    return units, words


def _is_finite(node: Tree) -> bool:
    return any(
        child.label in FINITE or (child.label == "VP" and _is_finite(child))
        for child in node.children
    )


def _is_command(node: Tree, parent: str) -> bool:
    return parent == "ROOT" and any(child.label == "VP" for child in node.children)
