"""Fetched pages, kept compressed so that a better extractor needs no second crawl."""

import re
from collections import Counter
from collections.abc import Sequence

from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

from corpora.outcome import Page
from corpora.store.connection import Store

SAMPLE_WRITERS, RECENT_DOCUMENTS = 16, 5000  # a list may have hundreds of one writer in a row
MARKUP_BYTES = 2**18
PIECE = re.compile(rb'[^>\n",;]*.?', re.DOTALL)


def _dictionary(store: Store, corpus: str) -> ZstdCompressionDict | None:
    """Pages that were compressed before there was one can be read with it too."""
    found = store.db.execute("SELECT body FROM site_markup WHERE corpus = ?", (corpus,)).fetchone()
    return found and ZstdCompressionDict(found[0], DICT_TYPE_RAWCONTENT)


def _learn_markup(store: Store, corpus: str) -> None:
    """It is only what most writers' pages share, so none of it has to go with a removed writer."""
    query = """
        WITH recent AS (SELECT corpus, id, author FROM documents ORDER BY number DESC LIMIT ?)
        SELECT id FROM recent CROSS JOIN pages USING (corpus, id)
        WHERE corpus = ? AND recent.author IS NOT NULL GROUP BY recent.author LIMIT ?
    """
    ids = store.db.execute(query, (RECENT_DOCUMENTS, corpus, SAMPLE_WRITERS)).fetchall()
    if len(ids) < SAMPLE_WRITERS:
        return
    pages = filter(None, (read_page(store, corpus, id) for (id,) in ids))
    cut = [PIECE.findall(page.body[:MARKUP_BYTES]) for page in pages]
    counts = Counter(piece for pieces in cut for piece in set(pieces))
    shared = (b"".join(p for p in pieces if counts[p] > SAMPLE_WRITERS / 2) for pieces in cut)
    store.db.execute("INSERT INTO site_markup VALUES (?, ?)", (corpus, max(shared, key=len)))


def put_pages(store: Store, corpus: str, pages: Sequence[tuple[str, str | None, Page]]) -> None:
    """Keep each (id, author, page), in place of any page kept for that id."""
    if not pages:
        return
    if _dictionary(store, corpus) is None:
        _learn_markup(store, corpus)
    pack = ZstdCompressor(dict_data=_dictionary(store, corpus)).compress
    store.db.executemany(
        "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
    unpack = ZstdDecompressor(_dictionary(store, corpus)).decompress
    return found and Page(found[0], unpack(found[1]), *found[2:])


def page_ids(store: Store, corpus: str) -> list[str]:
    return [id for (id,) in store.db.execute("SELECT id FROM pages WHERE corpus = ?", (corpus,))]
