"""Publishing a rebuild as a manifest, and checking one against a manifest."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

from corpora import manifest as manifests
from corpora.document import Document
from corpora.errors import UsageError
from corpora.l1 import find_l1, macrolanguage
from corpora.options import Option
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, find_corpora
from corpora.store.listing import l1_name
from corpora.store.outcomes import (
    Holding,
    extractor_versions,
    manifest_rows,
    read_holdings,
    row_outcomes,
)
from corpora.store.removal import is_removed
from corpora.text import text_hash
from nlitool.rebuilding.status import Breakdown
from nlitool.result import Result, as_json
from scrapers.addresses import url_key
from scrapers.site import FROM_FILE, site_of

VERDICTS = ("identical", "changed", "missing", "unchecked")
LAST_PART = re.compile(r"[\W_]+[^\W_]*$")


def write_manifest(
    store: Store,
    corpus: str,
    path: str | os.PathLike[str],
    *,
    all_rows: Annotated[
        bool, Option("Also list rows that are not stored.", flags=("--all",))
    ] = False,
) -> int:
    """Write a corpus's addresses, L1s, captures and text hashes, and count the rows.

    The file is gzipped if its name ends in .gz.
    """
    [found] = find_corpora(store, [corpus])
    rows = manifest_rows(store, corpus, all_rows)
    if site := site_of(found):
        rows = (replace(row, address=site.address_to_publish(row.address)) for row in rows)
    if site and all_rows:  # a removed writer's other entries stay out too
        writers = ((row, site.writer_at(row.address)) for row in rows)
        rows = (
            row
            for row, writer in writers
            if not is_removed(store, Document(corpus, "", "", author=writer))
        )
    about = {"corpus": corpus, "extractor": ", ".join(extractor_versions(store, corpus)) or "none"}
    return manifests.write_manifest(path, rows, about)


class L1Difference(NamedTuple):
    address: str
    manifest: str
    page: str | None


@dataclass
class Verification(Result):
    """How a corpus compares with a manifest.

    Attributes:
        breakdown: Rows that are identical, changed, missing, or unchecked for want of a hash.
        extra: How many documents the manifest does not list.
        changed: The addresses whose text differs.
        l1_differences: Rows whose page states another L1 than the manifest.
    """

    corpus: str
    breakdown: Breakdown
    extra: int = 0
    changed: list[str] = field(default_factory=list)
    l1_differences: list[L1Difference] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return self.breakdown.totals

    def to_json(self) -> dict[str, Any]:
        return {
            "corpus": self.corpus,
            **self.counts,
            "extra": self.extra,
            **self.breakdown.to_json(),
            "changed_rows": self.changed,
            "l1_differences": as_json(self.l1_differences),
        }


def bundled_manifest(store: Store, corpus: str) -> os.PathLike[str]:
    site = site_of(*find_corpora(store, [corpus]))
    if not site or not site.manifest:
        raise UsageError(f"No manifest of {corpus} comes with nlitool. Give `manifest=` a file.")
    return site.manifest


def _address_key(store: Store, corpus: Corpus) -> Callable[[str], str]:
    """A function that gives equal values for the spellings of one entry's address."""
    if site := site_of(corpus):
        return lambda address: site.identify(address) or url_key(address)
    if corpus.source != FROM_FILE:
        return url_key
    ids = {row.id for row in row_outcomes(store, corpus.name)}

    def without_title(address: str) -> str:
        """The site's file is not at hand, but each id is an address with no title."""
        start = whole = unquote(url_key(address))
        while start not in ids and "/" in start:
            start = LAST_PART.sub("", start)
        return start if start in ids else whole

    return without_title


def verify(
    store: Store, corpus: str, manifest: str | os.PathLike[str] | None = None
) -> Verification:
    """Hash each stored text and compare it with `manifest`, or with those it was fetched from.

    Where those gave a row no hash, that of the site's bundled manifest stands in.
    """
    [found] = find_corpora(store, [corpus])
    result, holdings = Verification(corpus, Breakdown(VERDICTS)), read_holdings(store, corpus)
    if manifest is None:
        hashes = {}
        if (site := site_of(found)) and site.manifest and found.source == site.name:
            rows = manifests.read_manifest(site.manifest)
            hashes = {site.identify(row.address): row.hash for row in rows}
        for held in holdings:
            _compare(held, held.listed_l1, held.listed_hash or hashes.get(held.id), result)
        return result
    key = _address_key(store, found)
    listed: dict[str, tuple[str | None, str | None]] = {}
    for row in manifests.read_manifest(manifest):
        listed.setdefault(key(row.address), (l1_name(row.l1), row.hash))
    for held in holdings:
        if l1_and_hash := listed.pop(key(held.address), None) or listed.pop(key(held.id), None):
            _compare(held, *l1_and_hash, result)
        elif held.text is not None:
            result.extra += 1
    for l1, _ in listed.values():
        result.breakdown.add("missing", "never asked for", l1)
    return result


def _compare(
    held: Holding, listed_l1: str | None, listed_hash: str | None, result: Verification
) -> None:
    if held.text is None:
        reason = f"{held.outcome}: {held.reason}" if held.reason else held.outcome
        result.breakdown.add("missing", reason, listed_l1 or held.l1)
        return
    if listed_hash is None:
        result.breakdown.add("unchecked", None, held.l1)
    elif listed_hash == text_hash(held.text):
        result.breakdown.add("identical", None, held.l1)
    else:
        result.breakdown.add("changed", None, held.l1)
        result.changed.append(held.address)
    if listed_l1 and listed_l1 != held.l1:
        # A page that says Cantonese agrees with a manifest that says Chinese.
        l1 = find_l1(held.l1)
        if l1 is None or macrolanguage(l1).name != listed_l1:
            result.l1_differences.append(L1Difference(held.address, listed_l1, held.l1))
