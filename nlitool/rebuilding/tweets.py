"""Fetching posts from X."""

import logging
import os
from collections import Counter
from dataclasses import replace
from math import ceil
from typing import Annotated, Literal

from corpora import regions
from corpora.errors import NliError, UsageError
from corpora.manifest import read_manifest
from corpora.options import Option
from corpora.progress import Progress, counter, silent
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.listing import CHANGED
from nlitool.datasets.removing import Ask
from nlitool.rebuilding.fetching import Fetched, fetched
from nlitool.rebuilding.status import known_reasons
from scrapers.errors import DELETED
from scrapers.extract.tweets import SITE
from scrapers.options import CorpusName, Network, Reasons, SampleSize, ShardName
from scrapers.post_ids import checked_rows
from scrapers.rebuild import Rebuild, rebuilding
from scrapers.sources.base import Source
from scrapers.sources.x import API, XApi, open_x
from scrapers.stored_posts import delete_posts, map_in_use, relabel, settle_from_store, stored_posts

DOLLARS_A_POST, DOLLARS_A_WRITER = 0.005, 0.01

log = logging.getLogger("nlitool")


def refuse(question: str) -> None:
    """What a call from Python says to spending or removing, unless it is told otherwise."""
    raise NliError(f"{question} To agree, pass ask=None.")


def fetch_tweets(
    store: Store,
    manifest: str | os.PathLike[str] | None = None,
    *,
    corpus: CorpusName = None,
    via: Annotated[
        Literal["api", "oembed"] | None,
        Option("By default the API is used if $X_BEARER_TOKEN is set, and oEmbed if not."),
    ] = None,
    api_url: Annotated[str | None, Option("Ask this server in place of X's.", "URL")] = None,
    region_map: Annotated[
        str | None,
        Option("How regions become L1s, also for stored posts: majority or brooke2013.", "NAME"),
    ] = None,
    refresh: Annotated[bool, Option("Remove stored posts that have since been deleted.")] = False,
    ask: Ask | None = refuse,
    network: Network | None = None,
    sample: SampleSize = None,
    shard: ShardName = None,
    retry: Reasons = (),
    progress: Progress = silent,
) -> Fetched:
    """Fetch the posts of a manifest. Calling it again asks only for what is left.

    Args:
        manifest: Post IDs or URLs, with an `l1` or `region` column where known.
        ask: Gets a question before money is spent or posts are removed, and raises to refuse.
            None agrees to both; by default both are refused.
    """
    corpus = corpus or SITE.name
    if not (manifest or refresh or region_map):
        raise UsageError("nlitool ships no post IDs. Name a list of them with `manifest=`.")
    if not manifest:
        find_corpora(store, [corpus])
    if refresh and via not in (None, API):
        raise UsageError("`refresh=True` trusts only the API. Leave out `via=`.")
    chosen_map = region_map or map_in_use(store, corpus)
    regions.region_map(chosen_map)
    x = open_x(API if refresh else via, api_url, network or Network(), chosen_map)
    refreshed: dict[str, int] = {}
    ask = ask or (lambda question: None)
    with rebuilding(store, SITE, SITE.corpus(corpus), progress) as rebuild:
        if manifest:
            rows = checked_rows(read_manifest(manifest), str(manifest), chosen_map)
            rebuild.enter(rows, shard, known_reasons(store, corpus, retry, CHANGED), sample)
        rebuild.add_corpus()
        if count := relabel(store, corpus, chosen_map):
            log.info(f"{count:,} stored posts have a new L1, by the manifest or the region map.")
        if refresh and isinstance(x, XApi):
            refreshed = _refresh(rebuild, x, ask)
        if manifest and not rebuild.stopped:
            _fetch(rebuild, x, ask)
    return replace(fetched(rebuild, x), refreshed=refreshed)


def _agree_to_cost(posts: int, api: XApi, ask: Ask) -> None:
    cents = ceil(round(posts * DOLLARS_A_POST * 100, 6))
    cost = f"Looking up {posts:,} posts costs up to ${cents / 100:,.2f}, at ${DOLLARS_A_POST} each"
    log.info(f"{cost}, with the token in ${api.variable}.")
    log.info(f"X may also charge ${DOLLARS_A_WRITER} for each writer, if it sends their profiles.")
    ask(f"Spend up to ${cents / 100:,.2f}?")


def _fetch(rebuild: Rebuild, x: Source, ask: Ask) -> None:
    unstored = rebuild.listing.left(x.name, stored=False)
    settle_from_store(rebuild.store, rebuild.corpus.name, unstored)
    if not (posts := len(rebuild.listing.left(x.name))):
        return
    if isinstance(x, XApi):
        _agree_to_cost(posts, x, ask)
    else:
        log.info("Using oEmbed, which is free but gives no places. The API needs $X_BEARER_TOKEN.")
    rebuild.ask(x)


def _refresh(rebuild: Rebuild, api: XApi, ask: Ask) -> dict[str, int]:
    store, corpus = rebuild.store, rebuild.corpus.name
    if not (ids := [post.id for post in stored_posts(store, corpus)]):
        return {}
    _agree_to_cost(len(ids), api, ask)
    verdicts = api.check(ids, counter(rebuild.progress, len(ids)))
    if deleted := [id for id, verdict in verdicts.items() if verdict == DELETED]:
        ask(f"X says that {len(deleted):,} of {len(ids):,} posts are deleted. Remove them?")
        delete_posts(store, corpus, deleted)
    if unchecked := len(ids) - len(verdicts):
        rebuild.stopped.append(api.stopped or f"X said nothing of {unchecked:,} posts.")
    return dict(Counter(verdicts.get(id, "unchecked") for id in ids))
