"""Seeded choices among texts. Each function takes one value for each text and returns indices.

The results depend on the order of the texts and on the seed, never on how the labels are spelled.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from random import Random
from typing import TypeVar

from corpora.grouping import grouped

T = TypeVar("T")


def _shuffled(items: Iterable[T], rng: Random) -> list[T]:
    """Python promises the same numbers in every version for `random()` only, not `shuffle()`."""
    order = list(items)
    for last in range(len(order) - 1, 0, -1):
        other = int(rng.random() * (last + 1))
        order[last], order[other] = order[other], order[last]
    return order


def _groups(keys: Sequence[Hashable]) -> Iterable[list[int]]:
    return grouped(range(len(keys)), keys.__getitem__).values()


def cap(l1s: Sequence[Hashable], most: int, seed: int, parts: Sequence[str] = ()) -> list[int]:
    """At most `most` texts of each L1, in ascending order. Any `parts` keep their shares."""
    rng = Random(seed)
    kept: list[int] = []
    for group in _groups(l1s):
        order, count = _shuffled(group, rng), min(most, len(group))
        if parts:
            order.sort(key=parts.__getitem__)
            order = [order[(2 * step + 1) * len(order) // (2 * count)] for step in range(count)]
        kept += order[:count]
    return sorted(kept)


def balance(l1s: Sequence[Hashable], seed: int) -> list[int]:
    """As many texts of each L1 as the rarest has, in ascending order."""
    return cap(l1s, min(Counter(l1s).values(), default=0), seed)


def stratified_order(l1s: Sequence[Hashable], seed: int) -> list[int]:
    """All texts, in an order whose every beginning has the L1s in about their shares."""
    rng, places = Random(seed), dict[int, float]()
    for group in _groups(l1s):
        places |= {index: rank / len(group) for rank, index in enumerate(_shuffled(group, rng))}
    return sorted(places, key=places.__getitem__)


def join_short(
    keys: Sequence[Hashable], tokens: Sequence[int], minimum: int, seed: int
) -> list[list[int]]:
    """Groups of texts with one key and at least `minimum` tokens, ordered by their first text.

    Every text is in one group. A long text stays alone, unless its key's short texts together are
    too few to stand without it. A key with too few tokens in all makes one short group.
    """
    rng = Random(seed)
    result: list[list[int]] = []
    for members in _groups(keys):
        groups = [[index] for index in members if tokens[index] >= minimum]
        growing: list[int] = []
        size = 0
        for index in _shuffled((index for index in members if tokens[index] < minimum), rng):
            growing.append(index)
            size += tokens[index]
            if size >= minimum:
                groups.append(growing)
                growing, size = [], 0
        groups = groups or [[]]
        groups[-1] += growing
        result += map(sorted, groups)
    return sorted(result)


def writer_folds(
    l1s: Sequence[Hashable], authors: Sequence[Hashable | None], shares: Sequence[float], seed: int
) -> list[int]:
    """The part of each text, so that each L1 is divided as near to `shares` as whole writers allow.

    A text whose author is None has a writer of its own. For k folds, give k equal shares.
    """
    # Prolific writers go first, in rough classes of size, so that the rest can even things out.
    writers = _shuffled(_groups(numbered(authors)), Random(seed))
    writers.sort(key=lambda texts: -len(texts).bit_length())
    parts = [part for part, share in enumerate(shares) if share > 0]
    filled: dict[Hashable, list[int]] = defaultdict(lambda: [0] * len(shares))
    totals = [0] * len(shares)
    chosen = [0] * len(l1s)
    for texts in writers:
        rows = [filled[l1s[index]] for index in texts]
        squares = sum(n * n for n in Counter(map(id, rows)).values()) if len(rows) > 1 else 1
        # The part where these texts add least to the sum of count² / share over L1s and parts.
        *_, best = min(
            ((squares + 2 * sum([row[part] for row in rows])) / shares[part], totals[part], part)
            for part in parts
        )
        totals[best] += len(texts)
        for index, row in zip(texts, rows, strict=True):
            row[best] += 1
            chosen[index] = best
    return chosen


def numbered(values: Iterable[Hashable]) -> list[int]:
    """Equal values get equal numbers, in order of first sight. Each None gets a new one."""
    known: dict[Hashable, int] = {}
    keys = (object() if value is None else value for value in values)
    return [known.setdefault(key, len(known)) for key in keys]
