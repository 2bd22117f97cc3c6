"""Fetching posts from X, and keeping those in the store up to date."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import ceil
from typing import Annotated, Literal

from corpora import regions
from corpora.document import Document
from corpora.errors import UsageError
from corpora.manifest import Row, read_manifest
from corpora.options import Option
from corpora.outcome import REMOVED, Attempt, Outcome
from corpora.progress import Progress, counter, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.documents import find_document, has_documents
from corpora.store.ledger import Ledger, mark_unstored
from corpora.store.listing import CHANGED, find_row, numbered_row
from corpora.store.removal import Key, Removal, carry_out, is_removed, scrub, with_translations
from corpora.store.selected import Selected
from nlitool.datasets.removing import Ask, refuse
from nlitool.rebuilding.fetching import Fetched, fetched
from nlitool.rebuilding.status import known_reasons
from scrapers.errors import DELETED
from scrapers.extract.tweets import SITE, labelled, stored
from scrapers.options import CorpusName, Network, Reasons, SampleSize, ShardName
from scrapers.post_ids import checked_rows
from scrapers.rebuild import Rebuild, rebuilding
from scrapers.sources.base import Source
from scrapers.sources.x import API, XApi, open_x

DOLLARS_A_POST, DOLLARS_A_WRITER = 0.005, 0.01

log = logging.getLogger("nlitool")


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
    chosen_map = region_map or _map_in_use(store, corpus)
    regions.region_map(chosen_map)
    x = open_x(API if refresh else via, api_url, network or Network(), chosen_map)
    refreshed: dict[str, int] = {}
    ask = ask or (lambda question: None)
    with rebuilding(store, SITE, SITE.corpus(corpus), progress) as rebuild:
        if manifest:
            rows = checked_rows(read_manifest(manifest), str(manifest), chosen_map)
            rebuild.enter(rows, shard, known_reasons(store, corpus, retry, CHANGED), sample)
        rebuild.add_corpus()
        if count := _relabel(store, corpus, chosen_map):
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
    _settle_from_store(rebuild.store, rebuild.corpus.name, unstored)
    if not (posts := len(rebuild.listing.left(x.name))):
        return
    if isinstance(x, XApi):
        _agree_to_cost(posts, x, ask)
    else:
        log.info("Using oEmbed, which is free but gives no places. The API needs $X_BEARER_TOKEN.")
    rebuild.ask(x)


def _refresh(rebuild: Rebuild, api: XApi, ask: Ask) -> dict[str, int]:
    store, corpus = rebuild.store, rebuild.corpus.name
    if not (ids := [post.id for post in _stored_posts(store, corpus)]):
        return {}
    _agree_to_cost(len(ids), api, ask)
    verdicts = api.check(ids, counter(rebuild.progress, len(ids)))
    if deleted := [id for id, verdict in verdicts.items() if verdict == DELETED]:
        ask(f"X says that {len(deleted):,} of {len(ids):,} posts are deleted. Remove them?")
        _delete_posts(store, corpus, deleted)
    if unchecked := len(ids) - len(verdicts):
        rebuild.stopped.append(api.stopped or f"X said nothing of {unchecked:,} posts.")
    return dict(Counter(verdicts.get(id, "unchecked") for id in ids))


def _stored_posts(store: Store, corpus: str) -> Iterable[Document]:
    everything = Selection(include_flagged=True, keep_varieties=True)
    return Selected(store, [corpus], everything) if has_documents(store, corpus) else ()


def _map_in_use(store: Store, corpus: str) -> str:
    maps = (post.metadata.get("region_map") for post in _stored_posts(store, corpus))
    return next(filter(None, maps), regions.DEFAULT_MAP)


def _relabel(store: Store, corpus: str, region_map: str) -> int:
    """Label the stored posts as a fetch would now, and count those whose L1 changes."""

    def row_of(post: Document) -> Row:
        return find_row(store, corpus, post.id) or Row(post.id, id=post.id)

    posts = _stored_posts(store, corpus)
    ids = [post.id for post in posts if labelled(post, row_of(post), region_map) != post]
    changed = 0
    with Ledger(store, corpus, "kept") as ledger:
        for post in filter(None, (find_document(store, corpus, id) for id in ids)):
            row = row_of(post)
            new = labelled(post, row, region_map)
            changed += new.l1 != post.l1
            ledger.record(row, stored(new))
    return changed


def _settle_from_store(store: Store, corpus: str, numbers: Iterable[int]) -> None:
    """Spare the price of posts that were imported, or removed."""
    with Ledger(store, corpus, "kept") as ledger:
        for row in filter(None, (numbered_row(store, corpus, number) for number in numbers)):
            if post := find_document(store, corpus, row.id):
                ledger.record(row, stored(post))
            elif is_removed(store, Document(corpus, row.id, "")):
                ledger.record(row, Attempt(Outcome.REJECTED, REMOVED))


def _delete_posts(store: Store, corpus: str, ids: list[str]) -> None:
    """Delete posts that their writers have deleted, and their translations, for good."""
    with store.transaction():
        carry_out(store, Removal(with_translations(store, (Key(corpus, id) for id in ids))))
        for id in ids:
            mark_unstored(store, corpus, id, {API: [Outcome.GONE, DELETED]})
    scrub(store)
