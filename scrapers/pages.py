"""Rebuilding a corpus of web pages from its sources, in order."""

import logging
from collections.abc import Iterable, Sequence

from corpora.errors import NliError, UsageError
from corpora.manifest import Row
from corpora.outcome import Answer
from corpora.store.ledger import Ledger
from corpora.store.listing import find_row, numbered_row
from corpora.store.pages import page_ids, read_page
from scrapers.counting import counter
from scrapers.errors import Miss
from scrapers.options import Sources
from scrapers.rebuild import Rebuild
from scrapers.site import Site
from scrapers.sources import files

log = logging.getLogger("nlitool")


def fetch_pages(
    rebuild: Rebuild,
    site: Site,
    rows: Iterable[Row] | None,
    sources: Sources,
    shard: str | None = None,
    retry: Sequence[str] = (),
) -> None:
    """Ask each source for the rows left. With no rows, the saved pages are the manifest."""
    with files.SavedPages(site, sources.files) as saved:
        if rows is None:
            rows = [Row(url) for _, url, _ in saved.read(lambda: None)]
            if not rows:
                raise NliError(
                    f"No page of {site.name} is in {', '.join(map(str, sources.files))}. --from "
                    "takes a folder or zip of saved HTML pages, or a WARC file."
                )
        rebuild.enter(rows, lambda row: site.identify(row.address), shard, retry)
        order, crawls = sources.order, sources.crawl_ids
        pins = rebuild.has_pins("commoncrawl")
        if pins and "commoncrawl" not in order and order != [files.NAME]:
            log.warning("Some rows are pinned to Common Crawl; add commoncrawl to --via for them.")
        if "commoncrawl" in order and not crawls and not pins:
            raise UsageError(
                "--via commoncrawl needs the crawls to search, as in --crawl CC-MAIN-2018-47."
            )
        given_up = set()
        for name, pinned in _turns(order, crawls):
            if name == files.NAME:
                _read_saved(rebuild, site, saved)
            elif name not in given_up and not _ask(rebuild, site, sources, name, pinned):
                given_up.add(name)


def _turns(order: list[str], crawls: list[str]) -> Iterable[tuple[str, bool | None]]:
    """Pinned rows go to their own archive first, unless saved pages can spare the request."""
    if order[0] == files.NAME:
        yield files.NAME, None
        order = order[1:]
    yield from ((name, True) for name in order if name in ("wayback", "commoncrawl"))
    for name in order:
        if name == "commoncrawl":
            yield from ((f"{name}:{crawl}", None) for crawl in crawls)
        else:
            yield name, False if name == "wayback" else None


def _ask(rebuild: Rebuild, site: Site, sources: Sources, name: str, pinned: bool | None) -> bool:
    if not rebuild.left(name, pinned):  # spares the import of Scrapy
        return True
    from scrapers.sources.registry import open_source
    from scrapers.spiders.pages import PageSpider

    return rebuild.ask(name, PageSpider, open_source(name, site, sources), pinned=pinned)


def _read_saved(rebuild: Rebuild, site: Site, saved: files.SavedPages) -> None:
    """A row that the files lack stays as it is: they cannot say that it is gone."""
    store, corpus = rebuild.store, rebuild.corpus.name
    with Ledger(store, corpus, files.NAME) as ledger:
        # Other files may hold a better copy than those that answered before.
        numbers = rebuild.left("any files")
        wanted = {row.id for n in numbers if (row := numbered_row(store, corpus, n))}
        if not wanted:
            return
        stored = set()
        for id, _, copy in saved.read(counter(rebuild.progress, len(saved.members))):
            if id in wanted and (row := find_row(store, corpus, id)):
                answer = copy.answer if isinstance(copy, Miss) else site.read(copy, row)
                if _is_as_listed(answer, row):
                    wanted.remove(id)
                elif id in stored:
                    continue
                if answer.document:
                    stored.add(id)
                ledger.record(row, answer)
    if saved.strays:
        count, first = len(saved.strays), saved.strays[0]
        log.warning("Skipped %d files that are no page of %s, such as %s.", count, site.name, first)


def _is_as_listed(answer: Answer, row: Row) -> bool:
    return answer.document is not None and row.hash in (None, answer.document.text_hash)


def reextract_pages(rebuild: Rebuild, site: Site) -> None:
    """Run the extractor on the kept pages. A document that it no longer finds stays."""
    store, corpus = rebuild.store, rebuild.corpus.name
    ids = page_ids(store, corpus)
    if not ids:
        raise NliError(f"{store.path} keeps no pages of {corpus}. Fetch it first.")
    rebuild.add_corpus()
    advance, lost = counter(rebuild.progress, len(ids)), 0
    with Ledger(store, corpus, "kept", keep_pages=False) as ledger:
        for id in ids:
            page = read_page(store, corpus, id)
            if page and (row := find_row(store, corpus, id)):
                if (answer := site.read(page, row)).document:
                    ledger.record(row, answer)
                else:
                    lost += 1
            advance()
    if lost:
        log.warning("%d kept pages hold no entry; their rows are as they were.", lost)
