"""Comparing a corpus with a manifest."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from corpora.l1 import find_l1, macrolanguage
from corpora.manifest import Row
from corpora.store.holdings import Holding
from corpora.store.listing import l1_name
from corpora.text import text_hash

VERDICTS = ("identical", "changed", "missing", "unchecked")
EXTRA = "extra"


class Checked(NamedTuple):
    """`verdict` is one of `VERDICTS`, or `EXTRA` for a document that the manifest lacks."""

    address: str
    verdict: str
    reason: str | None
    l1: str | None
    listed_l1: str | None

    @property
    def l1_differs(self) -> bool:
        """A page that says Cantonese agrees with a manifest that says Chinese."""
        if self.verdict == "missing" or self.listed_l1 in (None, self.l1):
            return False
        l1 = find_l1(self.l1)
        return l1 is None or macrolanguage(l1).name != self.listed_l1


def _check(held: Holding, listed_l1: str | None, listed_hash: str | None) -> Checked:
    if held.text is None:
        reason = f"{held.outcome}: {held.reason}" if held.reason else held.outcome
        return Checked(held.address, "missing", reason, listed_l1 or held.l1, listed_l1)
    if listed_hash is None:
        return Checked(held.address, "unchecked", None, held.l1, listed_l1)
    verdict = "identical" if text_hash(held.text) == listed_hash else "changed"
    return Checked(held.address, verdict, None, held.l1, listed_l1)


def check_as_fetched(
    holdings: Iterable[Holding], hashes: Mapping[str | None, str | None]
) -> Iterator[Checked]:
    """Against the manifests that the corpus was fetched from; else against `hashes`, by id."""
    for held in holdings:
        yield _check(held, held.listed_l1, held.listed_hash or hashes.get(held.id))


def check_against(
    holdings: Iterable[Holding], rows: Iterable[Row], key: Callable[[str], str]
) -> Iterator[Checked]:
    """`key` must be equal for the spellings of one address."""
    listed: dict[str, tuple[str, str | None, str | None]] = {}
    for row in rows:
        listed.setdefault(key(row.address), (row.address, l1_name(row.l1), row.hash))
    for held in holdings:
        if found := listed.pop(key(held.address), None) or listed.pop(key(held.id), None):
            yield _check(held, *found[1:])
        elif held.text is not None:
            yield Checked(held.address, EXTRA, None, held.l1, None)
    for address, l1, _ in listed.values():
        yield Checked(address, "missing", "never asked for", l1, l1)
