"""Finding and fetching newspaper articles."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import ceil
from pathlib import Path

from corpora.errors import UsageError
from corpora.files.destination import check_writable
from corpora.manifest import MANIFEST, Row, read_manifest, write_manifest
from corpora.progress import Progress, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.counts import count_documents
from corpora.store.documents import has_documents
from corpora.store.outcomes import row_outcomes
from corpora.store.selected import Selected
from nlitool.rebuilding.discovering import Discovered
from nlitool.rebuilding.fetching import Fetched, fetch_site
from scrapers.extract.news import FAMILY, news_site
from scrapers.news_discovery import Period, find_articles
from scrapers.newspapers import choose_newspapers, load_newspapers
from scrapers.options import (
    CorpusName,
    NewsSearch,
    Reasons,
    Reextract,
    SampleSize,
    ShardName,
    Sources,
)

TOKENS = 1_000_000  # about what Brooke and Hirst had for each language
TOKENS_AN_ARTICLE = 400  # assumed, until some have been fetched
SURPLUS = 5  # for wire copy, and pages that are gone
FIRST_ROUND = 20
SHARE_A_ROUND = 0.7

log = logging.getLogger("nlitool")


def discover_news(
    path: str | os.PathLike[str],
    search: NewsSearch | None = None,
    *,
    sources: Sources | None = None,
    progress: Progress = silent,
) -> Discovered:
    """Write a manifest of articles to `path`, from sitemaps, feeds and the archive's index.

    The budget is reckoned at 400 tokens an article, since no article is read.
    """
    search = search or NewsSearch()
    papers = choose_newspapers(search.site, search.sites)
    period = Period.parse(search.since, search.until)
    most = ceil((search.tokens or TOKENS) / TOKENS_AN_ARTICLE)
    check_writable(Path(path), kind=MANIFEST)
    found, failures = find_articles(papers, period, most, sources or Sources(), progress)
    about = {"corpus": FAMILY, "extractor": news_site(papers).extractor}
    write_manifest(path, chain(*found.values()), about)
    return Discovered({l1: len(rows) for l1, rows in found.items()}, " ".join(failures) or None)


def fetch_news(
    store: Store,
    manifest: str | os.PathLike[str] | None = None,
    search: NewsSearch | None = None,
    *,
    corpus: CorpusName = None,
    sources: Sources | None = None,
    sample: SampleSize = None,
    shard: ShardName = None,
    retry: Reasons = (),
    reextract: Reextract = False,
    progress: Progress = silent,
) -> Fetched:
    """Fetch newspaper articles. Calling it again asks only for what is left.

    Args:
        manifest: A manifest or a list of URLs. Else every saved page, where those are the only
            source; else articles are discovered and fetched until each L1 has its tokens.
        search: What to discover; and the user's own newspapers, also for a manifest.
    """
    search, sources = search or NewsSearch(), sources or Sources()
    site, corpus = news_site(load_newspapers(search.sites).values()), corpus or FAMILY
    fetch = partial(fetch_site, store, site, corpus=corpus, sources=sources, progress=progress)
    if manifest or reextract or sources.order == ["files"]:
        if search != NewsSearch(sites=search.sites):
            raise UsageError(
                "`site=`, `since=`, `until=` and `tokens=` steer discovery. Leave them out, or "
                "leave out `manifest=`, `files=` and `reextract=True`."
            )
        listed = site.with_l1s(read_manifest(manifest)) if manifest else None
        return fetch(listed, shard=shard, retry=retry, sample=sample, reextract=reextract)
    if shard or sample:
        raise UsageError(
            "`shard=` and `sample=` need a manifest. Make one with `nlitool discover news`."
        )

    papers = choose_newspapers(search.site, search.sites)
    period = Period.parse(search.since, search.until)
    budget = TokenBudget(store, corpus, {paper.l1 for paper in papers}, search.tokens or TOKENS)
    earlier = (Row(row.address, id=row.id) for row in row_outcomes(store, corpus))
    rows = [row for row in earlier if site.identify(row.address)]
    result = fetch(rows, retry=retry) if rows else None
    if result and (result.stopped or not budget.lacking()):
        return result
    papers = [paper for paper in papers if paper.l1 in budget.lacking()]
    most = len(rows) + SURPLUS * max(FIRST_ROUND, budget.tokens // TOKENS_AN_ARTICLE)
    found, failures = find_articles(papers, period, most, sources, progress)
    for more in budget.rounds(found, {row.id for row in rows}):
        left = result.left if result else 0
        rows += more
        result = fetch(rows)
        if result.stopped or result.left - left >= len(more):
            break
    assert result
    for l1, tokens in budget.lacking().items():
        log.warning(f"{l1} is {tokens:,} tokens short of {budget.tokens:,}.")
    result.stopped += failures if budget.lacking() else []
    return result


@dataclass(frozen=True)
class TokenBudget:
    """Only documents with no flag count."""

    store: Store
    corpus: str
    l1s: Collection[str]
    tokens: int

    def _stored(self) -> tuple[Counter[str], Counter[str]]:
        articles: Counter[str] = Counter()
        tokens: Counter[str] = Counter()
        if has_documents(self.store, self.corpus):
            varieties = Selection(keep_varieties=True)
            for count in count_documents(Selected(self.store, [self.corpus], varieties), ["l1"]):
                l1 = count.values[0] or ""
                articles[l1], tokens[l1] = count.documents, count.tokens
        return articles, tokens

    def lacking(self) -> dict[str, int]:
        _, tokens = self._stored()
        return {l1: self.tokens - tokens[l1] for l1 in sorted(self.l1s) if tokens[l1] < self.tokens}

    def rounds(self, found: Mapping[str, list[Row]], known: Collection[str]) -> Iterator[list[Row]]:
        """The rows to fetch next. Each round aims a little short, so that none goes far over."""
        fresh = {l1: iter([row for row in found[l1] if row.id not in known]) for l1 in found}
        while True:
            articles, tokens = self._stored()
            rows: list[Row] = []
            for l1, waiting in fresh.items():
                length = tokens[l1] / articles[l1] if articles[l1] else TOKENS_AN_ARTICLE
                wanted = ceil(SHARE_A_ROUND * max(self.tokens - tokens[l1], 0) / length)
                rows += islice(waiting, wanted if articles[l1] else min(wanted, FIRST_ROUND))
            if not rows:
                return
            yield rows
