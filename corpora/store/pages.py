"""Fetched pages, kept compressed so that a better extractor needs no second crawl."""

from collections.abc import Iterable

from zstandard import ZstdCompressor, decompress

from corpora.outcome import Page
from corpora.store.connection import Store

LEVEL = 1
PUT = "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"


def put_pages(store: Store, corpus: str, pages: Iterable[tuple[str, str | None, Page]]) -> None:
    """Keep each (id, author, page), in place of any page kept for that id."""
    pack = ZstdCompressor(LEVEL).compress
    store.db.executemany(
        PUT,
        (
            (corpus, id, author, p.url, p.source, p.capture, p.record, p.content_type, pack(p.body))
            for id, author, p in pages
        ),
    )


def read_page(store: Store, corpus: str, id: str) -> Page | None:
    found = store.db.execute(
        "SELECT url, body, source, capture, record, content_type FROM pages "
        "WHERE corpus = ? AND id = ?",
        (corpus, id),
    ).fetchone()
    return found and Page(found[0], decompress(found[1]), *found[2:])


def copy_page(store: Store, other: Store, corpus: str, id: str) -> None:
    found = other.db.execute("SELECT * FROM pages WHERE corpus = ? AND id = ?", (corpus, id))
    store.db.executemany(PUT, found)


def page_ids(store: Store, corpus: str) -> list[str]:
    return [id for (id,) in store.db.execute("SELECT id FROM pages WHERE corpus = ?", (corpus,))]
