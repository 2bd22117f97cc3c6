"""Rebuilding corpora from manifests."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from corpora.errors import UsageError
from corpora.manifest import Row, read_manifest
from corpora.options import check_keywords, takes_options
from corpora.progress import Progress, silent
from corpora.store.connection import Store
from corpora.store.listing import CHANGED
from nlitool.rebuilding.sampling import Forecast, forecast
from nlitool.rebuilding.status import Status, known_reasons, status
from scrapers.extract.lang8 import LANG8
from scrapers.options import CorpusName, Reasons, Reextract, SampleSize, ShardName, Sources
from scrapers.pages import fetch_pages, reextract_pages, saved_rows
from scrapers.rebuild import Rebuild, rebuilding
from scrapers.site import Site, load_site
from scrapers.sources.base import Source
from scrapers.sources.files import SavedPages

FilePath = str | os.PathLike[str]


@dataclass
class Fetched(Status):
    """The corpus after a fetch.

    Attributes:
        left: How many of this manifest's rows, or of the sample's, are failed or pending.
        stopped: Why a source was given up early, for each that was.
        sample: What a sample says of the whole manifest, if one was fetched to its end.
        refreshed: How many stored posts X says are present, deleted, and so on.
    """

    left: int
    stopped: list[str]
    sample: Forecast | None = None
    refreshed: dict[str, int] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        report = super().to_json() | {"left": self.left, "stopped": self.stopped}
        if self.sample:
            report["sample"] = self.sample.to_json()
        if self.refreshed:
            report["refreshed"] = self.refreshed
        return report


def fetched(rebuild: Rebuild, source: Source | None) -> Fetched:
    """The account of a fetch that has ended. The rest of a sample is timed at `source`'s pace."""
    name, tallies = rebuild.corpus.name, rebuild.listing.tally()
    left = sum(tally.rows for tally in tallies if tally.is_left)
    result = Fetched(name, status(rebuild.store, name).breakdown, left, rebuild.stopped)
    if rebuild.is_sample and tallies and not (left and rebuild.stopped):
        result.sample = forecast(rebuild.listing.tally(whole_manifest=True), tallies, source)
    return result


def fetch_site(
    store: Store,
    site: Site | FilePath,
    manifest: FilePath | Iterable[Row] | None = None,
    *,
    corpus: CorpusName = None,
    sources: Sources | None = None,
    sample: SampleSize = None,
    shard: ShardName = None,
    retry: Reasons = (),
    reextract: Reextract = False,
    progress: Progress = silent,
) -> Fetched:
    """Fetch the pages that a manifest lists of a site. A second call asks only for what is left.

    Args:
        site: A `Site`, or the TOML file that describes one.
        manifest: A manifest or a list of URLs. It is not needed where saved pages are the only
            source, and then all of those are read.
        sources: Where the pages come from, and how fast. By default they come from the Wayback
            Machine, at its rate limit.
    """
    site = site if isinstance(site, Site) else load_site(site)
    sources = sources or Sources()
    if manifest is None and sources.order != ["files"] and not reextract:
        manifest = site.manifest
        if manifest is None:
            raise UsageError(f"Name the list of {site.name}'s addresses with `manifest=`.")
    rows = read_manifest(manifest) if isinstance(manifest, str | os.PathLike) else manifest
    if reextract and (shard or retry or sample or sources.files):
        raise UsageError(
            "`reextract=True` reads all kept pages. Leave out `files=`, `shard=`, `retry=` and "
            "`sample=`."
        )
    source = None
    with rebuilding(store, site, site.corpus(corpus), progress) as rebuild:
        if reextract:
            reextract_pages(rebuild)
        else:
            reasons = known_reasons(store, rebuild.corpus.name, retry, CHANGED)
            with SavedPages(site, sources.files) as saved:
                rows = saved_rows(saved, sources) if rows is None else rows
                rebuild.enter(rows, shard, reasons, sample)
                source = fetch_pages(rebuild, saved, sources)
    return fetched(rebuild, source)


@takes_options(fetch_site)
def fetch_lang8(store: Store, manifest: FilePath | None = None, **options: Any) -> Fetched:
    """Fetch the Lang-8 entries of a manifest, by default of the bundled one.

    The keywords are those of `fetch_site`.
    """
    check_keywords("fetch_lang8", options, fetch_site.__kwdefaults__ or {})
    return fetch_site(store, LANG8, manifest, **options)
