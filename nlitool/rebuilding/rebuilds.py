"""Publishing a rebuild as a manifest, and checking one against a manifest."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import unquote

from corpora import manifest as manifests
from corpora.document import Document
from corpora.errors import UsageError
from corpora.options import Option
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, find_corpora
from corpora.store.holdings import manifest_rows, read_holdings
from corpora.store.outcomes import OutcomeCount, extractor_versions, row_outcomes
from corpora.store.removal import is_removed
from corpora.verification import EXTRA, VERDICTS, Checked, check_against, check_as_fetched
from nlitool.rebuilding.status import Breakdown
from nlitool.result import Result
from scrapers.addresses import url_key
from scrapers.site import FROM_FILE
from scrapers.sites import site_of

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
    extra: int
    changed: list[str]
    l1_differences: list[Checked]

    @property
    def counts(self) -> dict[str, int]:
        return self.breakdown.totals

    def to_json(self) -> dict[str, Any]:
        differences = [
            {"address": row.address, "manifest": row.listed_l1, "page": row.l1}
            for row in self.l1_differences
        ]
        return {
            "corpus": self.corpus,
            **self.counts,
            "extra": self.extra,
            **self.breakdown.to_json(),
            "changed_rows": self.changed,
            "l1_differences": differences,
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
    holdings = read_holdings(store, corpus)
    if manifest is not None:
        rows = manifests.read_manifest(manifest)
        checks = check_against(holdings, rows, _address_key(store, found))
    elif (site := site_of(found)) and site.manifest and found.source == site.name:
        rows = manifests.read_manifest(site.manifest)
        checks = check_as_fetched(holdings, {site.identify(row.address): row.hash for row in rows})
    else:
        checks = check_as_fetched(holdings, {})
    counts: Counter[tuple[str, str | None, str | None]] = Counter()
    changed, relabelled, extra = [], [], 0
    for check in checks:
        if check.verdict == EXTRA:
            extra += 1
            continue
        counts[check.verdict, check.reason, check.l1] += 1
        if check.verdict == "changed":
            changed.append(check.address)
        if check.l1_differs:
            relabelled.append(check)
    breakdown = Breakdown(VERDICTS, [OutcomeCount(*kind, rows) for kind, rows in counts.items()])
    return Verification(corpus, breakdown, extra, changed, relabelled)
