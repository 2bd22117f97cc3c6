"""Breaking a score down by something that is known of each test text."""

import re
from collections.abc import Sequence
from math import isfinite

import numpy as np

from corpora.document import Document
from corpora.errors import UsageError, suggestion
from corpora.grouping import grouped
from nlitool.evaluation.results import Score, Subset

COLUMNS = ("proficiency", "prompt", "split", "date", "l1_basis")
OTHER_NAMES = {"level": "proficiency", "tokens": "length"}
RANGES, MOST_NUMBERS = 5, 12
"""Numbers with more distinct values than the second are cut into the first's number of ranges."""
MOST_GROUPS = 500
UNKNOWN = "(unknown)"


def checked_key(typed: str, documents: Sequence[Document | None], per_writer: bool) -> str:
    """The key as the documents spell it."""
    if typed.lower() in ("l1", "length"):
        return typed.lower()
    metadata = {key for document in documents if document for key in document.metadata}
    known = {key.lower(): key for key in (*sorted(metadata), "length", "l1", *COLUMNS)}
    if not (key := known.get(typed.lower()) or OTHER_NAMES.get(typed.lower())):
        raise UsageError(
            f"The test texts have no {typed!r}.{suggestion(typed, known)} `by=` takes: "
            f"{', '.join(sorted(known.values()))}."
        )
    groups = _named(_values(key, documents))
    if set(groups) == {UNKNOWN}:
        raise UsageError(f"No test text has a known {key}. Give `by=` another key.")
    if len(set(groups)) > MOST_GROUPS:
        raise UsageError(f"{key} has over {MOST_GROUPS} values. Give `by=` a key with fewer.")
    if per_writer and _varies_for_a_writer(documents, groups):
        raise UsageError(
            f"One writer's texts differ in {key}, so a score for each writer cannot be broken "
            "down by it. Give `by=` another key, or score without `per_writer=True`."
        )
    return key


def _varies_for_a_writer(documents: Sequence[Document | None], groups: Sequence[str]) -> bool:
    pairs = {
        (d.author, group) for d, group in zip(documents, groups, strict=True) if d and d.author
    }
    return len(pairs) > len({writer for writer, _ in pairs})


def break_down(score: Score, key: str) -> None:
    """Fill in the score's `by`. The key comes from `checked_key`."""
    predictions = score.predictions
    values: Sequence[object]
    if key == "l1":
        values = [score.l1s[label] if label >= 0 else None for label in predictions.truth]
    elif key == "length" and predictions.tokens:
        values = predictions.tokens
    else:
        values = _values(key, score.test_documents)
    groups = _named(values)
    entries = grouped(range(len(groups)), lambda entry: groups[entry])
    names = sorted(entries, key=_natural_order)
    subsets = [np.array(entries[name]) for name in names]
    repeats = np.array(predictions.repeats)
    score.by_key = key
    score.by = [
        Subset(name, int((repeats[rows] == 0).sum()), measures)
        for name, rows, measures in zip(names, subsets, score.measures_of(subsets), strict=True)
    ]


def _values(key: str, documents: Sequence[Document | None]) -> list[object]:
    if key in ("length", *COLUMNS):
        column = "tokens" if key == "length" else key
        return [getattr(document, column, None) for document in documents]
    return [document.metadata.get(key) if document else None for document in documents]


def _named(values: Sequence[object]) -> list[str]:
    """Each value's group: the value itself or, for numbers of many values, a range."""
    names = [UNKNOWN if value in (None, "") else str(value) for value in values]
    numbers = {name: _number(name) for name in set(names) - {UNKNOWN}}
    numbers = {name: number for name, number in numbers.items() if isfinite(number)}
    if len(numbers) <= MOST_NUMBERS:
        return names
    shares = np.arange(1, RANGES) / RANGES
    cuts = np.quantile([numbers[n] for n in names if n in numbers], shares, method="lower")
    ascending = sorted(numbers, key=lambda name: numbers[name])
    members = grouped(ascending, lambda name: np.searchsorted(cuts, numbers[name]))
    ranges = {
        name: "–".join(dict.fromkeys((group[0], group[-1])))
        for group in members.values()
        for name in group
    }
    return [ranges.get(name, name) for name in names]


def _number(name: str) -> float:
    try:
        return float(name)
    except ValueError:
        return float("nan")


def _natural_order(name: str) -> tuple[bool, list[str | float]]:
    """So that P2 comes before P10, and low before medium and high."""
    name = {"low": "1", "medium": "2", "high": "3"}.get(name.lower(), name)
    pieces = re.split(r"([0-9]+(?:\.[0-9]+)?)", name.lower())
    return name == UNKNOWN, [float(p) if place % 2 else p for place, p in enumerate(pieces)]
