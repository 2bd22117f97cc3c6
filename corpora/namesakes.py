"""Which documents may have one writer, also across families of corpora."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import product

from corpora.document import Document, namesake
from corpora.store.selected import Outline

LARGEST_NUMBER = 1_000_000
LARGEST_PADDED = 10_000
LARGEST_LABELLED = 1000
LABELS = ("s", "p", "w", "u", "id", "student", "user", "writer", "author", "learner", "participant")


def writer_identities(documents: Sequence[Document | Outline]) -> list[Hashable | None]:
    """A value for each document that is equal where the writers may be one person.

    One name with one L1 may be one writer in any family. A number such as 17 or S17 is no name.
    """
    names = [(namesake(d.author), d.l1) if d.author else None for d in documents]
    first_pseudonyms: dict[Hashable, str | None] = {}
    in_several = frozenset(
        name[0]
        for name, document in zip(names, documents, strict=True)
        if name and first_pseudonyms.setdefault(name, document.author) != document.author
    )
    numbers = _numbers_among(in_several)
    return [
        document.author if name and name[0] in numbers else name
        for name, document in zip(names, documents, strict=True)
    ]


@cache
def _numbers_among(names: frozenset[str]) -> set[str]:
    """The store has only hashes of names, so the numbers are found by hashing each in turn.

    The hash is that of `pseudonym`, which would take four times as long.
    """
    found: set[str] = set()
    for number in _spelled_numbers() if names else ():
        if (name := f"w{sha256(number.encode()).hexdigest()[:14]}") in names:
            found.add(name)
            if len(found) == len(names):
                break
    return found


def _spelled_numbers() -> Iterator[str]:
    for number in range(LARGEST_PADDED):
        yield from {f"{number}.0", *(str(number).zfill(width) for width in range(1, 7))}
    labels = {spell(label) for label in LABELS for spell in (str.lower, str.title, str.upper)}
    for number, label, joint in product(range(LARGEST_LABELLED), labels, ("", "_", "-", " ")):
        yield from {label + joint + str(number).zfill(width) for width in (1, 2, 3)}
    yield from map(str, range(LARGEST_PADDED, LARGEST_NUMBER))
