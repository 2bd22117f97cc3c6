"""What a fetch does to the posts that a corpus already has."""

from collections.abc import Iterable

from corpora.document import Document
from corpora.manifest import Row
from corpora.outcome import REMOVED, Attempt, Outcome
from corpora.regions import DEFAULT_MAP
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.documents import find_document, has_documents
from corpora.store.ledger import Ledger, mark_unstored
from corpora.store.listing import find_row, numbered_row
from corpora.store.removal import Key, Removal, carry_out, is_removed, scrub, with_translations
from corpora.store.selected import Selected
from scrapers.errors import DELETED
from scrapers.extract.tweets import labelled, stored
from scrapers.sources.x import API


def stored_posts(store: Store, corpus: str) -> Iterable[Document]:
    everything = Selection(include_flagged=True, keep_varieties=True)
    return Selected(store, [corpus], everything) if has_documents(store, corpus) else ()


def map_in_use(store: Store, corpus: str) -> str:
    maps = (post.metadata.get("region_map") for post in stored_posts(store, corpus))
    return next(filter(None, maps), DEFAULT_MAP)


def relabel(store: Store, corpus: str, region_map: str) -> int:
    """Label the stored posts as a fetch would now, and count those whose L1 changes."""

    def row_of(post: Document) -> Row:
        return find_row(store, corpus, post.id) or Row(post.id, id=post.id)

    posts = stored_posts(store, corpus)
    ids = [post.id for post in posts if labelled(post, row_of(post), region_map) != post]
    changed = 0
    with Ledger(store, corpus, "kept") as ledger:
        for post in filter(None, (find_document(store, corpus, id) for id in ids)):
            row = row_of(post)
            new = labelled(post, row, region_map)
            changed += new.l1 != post.l1
            ledger.record(row, stored(new))
    return changed


def settle_from_store(store: Store, corpus: str, numbers: Iterable[int]) -> None:
    """Spare the price of posts that were imported, or removed."""
    with Ledger(store, corpus, "kept") as ledger:
        for row in filter(None, (numbered_row(store, corpus, number) for number in numbers)):
            if post := find_document(store, corpus, row.id):
                ledger.record(row, stored(post))
            elif is_removed(store, Document(corpus, row.id, "")):
                ledger.record(row, Attempt(Outcome.REJECTED, REMOVED))


def delete_posts(store: Store, corpus: str, ids: list[str]) -> None:
    """Delete posts that their writers have deleted, and their translations, for good."""
    with store.transaction():
        carry_out(store, Removal(with_translations(store, (Key(corpus, id) for id in ids))))
        for id in ids:
            mark_unstored(store, corpus, id, {API: [Outcome.GONE, DELETED]})
    scrub(store)
