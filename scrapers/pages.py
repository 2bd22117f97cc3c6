"""Rebuilding a corpus of web pages from its sources, in order."""

import logging

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Attempt
from corpora.progress import counter
from corpora.store.ledger import Ledger
from corpora.store.listing import Stage, find_row, numbered_row
from corpora.store.pages import page_ids, read_page
from scrapers.errors import Miss
from scrapers.options import REPLAYS_A_QUERY, Sources
from scrapers.rebuild import Rebuild
from scrapers.sources import files
from scrapers.sources.base import Source
from scrapers.sources.commoncrawl import CommonCrawl
from scrapers.sources.index import Archive
from scrapers.sources.live import Live
from scrapers.sources.wayback import Wayback

ONLINE_SOURCES = {"wayback": Wayback, "commoncrawl": CommonCrawl, "live": Live}

log = logging.getLogger("nlitool")


def saved_rows(saved: files.SavedPages, sources: Sources) -> list[Row]:
    """With no manifest, the saved pages are the manifest."""
    if rows := [Row(url) for _, url, _ in saved.read(lambda: None)]:
        return rows
    raise NliError(
        f"No page of {saved.site.name} is in {', '.join(map(str, sources.files))}. `files=` takes "
        "a folder or zip of saved HTML pages, or a WARC file."
    )


def fetch_pages(rebuild: Rebuild, saved: files.SavedPages, sources: Sources) -> Source | None:
    """Ask each source for the rows left, and return the first that is on the network."""
    _check_crawls(sources, rebuild.listing.has_pins("commoncrawl"))
    site, order = rebuild.site, sources.order
    if order[0] == files.NAME:  # which may spare even a pinned row its request
        order.pop(0)
        _read_saved(rebuild, saved)
    online = {name: ONLINE_SOURCES[name](site, sources) for name in order if name != files.NAME}
    for source in online.values():
        if isinstance(source, Archive):
            rebuild.ask(source, Stage.PINNED)
    for name in order:
        if name == "wayback":
            if len(rebuild.listing.left(name, Stage.WITHOUT_CAPTURE)) > REPLAYS_A_QUERY:
                rebuild.ask(online[name], Stage.WITHOUT_CAPTURE)
            rebuild.ask(online[name], Stage.UNPINNED)
            rebuild.ask(online[name], Stage.UNSETTLED)
        elif name == "commoncrawl":
            for crawl in sources.crawl_ids:
                rebuild.ask(CommonCrawl(site, sources, crawl))
        elif name == "live":
            rebuild.ask(online[name])
        else:
            _read_saved(rebuild, saved)
    rebuild.markup.warn_if_many()
    return next(iter(online.values()), None)


def _check_crawls(sources: Sources, has_pins: bool) -> None:
    if has_pins and "commoncrawl" not in sources.order and sources.order != [files.NAME]:
        log.warning("Some rows are pinned to Common Crawl; add commoncrawl to `via=` for them.")
    if "commoncrawl" in sources.order and not sources.crawl_ids and not has_pins:
        raise UsageError('Name the crawls to search, as in `crawls="CC-MAIN-2018-47"`.')


def _read_saved(rebuild: Rebuild, saved: files.SavedPages) -> None:
    """A row that the files lack stays as it is: they cannot say that it is gone."""
    store, site, corpus = rebuild.store, rebuild.site, rebuild.corpus.name
    with Ledger(store, corpus, files.NAME) as ledger:
        # Other files may hold a better copy than those that answered before.
        numbers = rebuild.listing.left("any files")
        wanted = {row.id for n in numbers if (row := numbered_row(store, corpus, n))}
        if not wanted:
            return
        stored = set()
        for id, _, copy in saved.read(counter(rebuild.progress, len(saved.members))):
            if id in wanted and (row := find_row(store, corpus, id)):
                attempt = copy.attempt if isinstance(copy, Miss) else site.read(copy, row)
                if _is_as_listed(attempt, row):
                    wanted.remove(id)
                elif id in stored:
                    continue
                if attempt.document:
                    stored.add(id)
                ledger.record(row, attempt)
                rebuild.markup.note(row, attempt)
    if saved.strays:
        count, first = len(saved.strays), saved.strays[0]
        log.warning("Skipped %d files that are no page of %s, such as %s.", count, site.name, first)


def _is_as_listed(attempt: Attempt, row: Row) -> bool:
    return attempt.document is not None and row.hash in (None, attempt.document.text_hash)


def reextract_pages(rebuild: Rebuild) -> None:
    """Run the extractor on the kept pages. A document that it no longer finds stays."""
    store, site, corpus = rebuild.store, rebuild.site, rebuild.corpus.name
    ids = page_ids(store, corpus)
    if not ids:
        raise NliError(f"{store.path} keeps no pages of {corpus}. Fetch it first.")
    rebuild.add_corpus()
    advance, lost = counter(rebuild.progress, len(ids)), 0
    with Ledger(store, corpus, "kept", keep_pages=False) as ledger:
        for id in ids:
            page = read_page(store, corpus, id)
            if page and (row := find_row(store, corpus, id)):
                if (attempt := site.read(page, row)).document:
                    ledger.record(row, attempt)
                else:
                    lost += 1
            advance()
    if lost:
        log.warning("%d kept pages hold no entry; their rows are as they were.", lost)
