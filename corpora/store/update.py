"""Bringing documents into a corpus that may hold earlier versions of them.

Import and merge share these rules. A file that the corpus was imported from before replaces its
earlier version. Any other source only adds, and a document that contradicts a stored one is a
conflict. Whether a file is such a new version is known only once all of it has been read, so the
documents that depend on it wait until then.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple, Self

from corpora.document import Document, Flag
from corpora.errors import NliError, UsageError
from corpora.privacy import file_id, is_personal
from corpora.store.connection import Store
from corpora.store.documents import RowsInOrder, find_document, flag_duplicates, put_documents
from corpora.store.former_rows import FormerRows, file_of
from corpora.store.identity import contradiction, is_distinctive, is_same, text_id
from corpora.store.removal import Removals
from corpora.store.versions import Origins, relate_origins

# Of many equal texts only the first few are compared, which keeps the work linear.
EQUAL_TEXTS_TRIED = 8


class OnConflict(StrEnum):
    """What to do with a document that contradicts one which the corpus has from elsewhere."""

    STOP = "stop"
    REPLACE = "replace"
    KEEP = "keep"
    KEEP_BOTH = "keep-both"

    @classmethod
    def named(cls, name: str) -> Self:
        if name not in list(cls):
            raise UsageError(f"`on_conflict=` takes {', '.join(cls)}, and not {name!r}.")
        return cls(name)


class _Stored(NamedTuple):
    text_hash: str
    origin: str


class Update:
    """One source's documents, applied to one corpus.

    `changes` counts them as added, updated, unchanged, kept (the stored one stays) or removed (the
    user has removed it). It also counts those that were renamed, the stored ones that were dropped
    with the earlier version of the file, and those that are absent from a similar file but stay.

    Args:
        source: The source's name in messages.
        origin: `origin_of` the imported path, or None for another store.
        listener: Is told what becomes of each document.
        identical: The ids of stored documents that the source has too, and does not bring again.
    """

    def __init__(
        self,
        store: Store,
        corpus: str,
        on_conflict: OnConflict,
        source: str,
        origin: str | None,
        listener: Callable[[Document, str], None],
        identical: Collection[str] = (),
    ) -> None:
        self.store, self.corpus, self.on_conflict = store, corpus, on_conflict
        self.source, self._path, self._listener = source, origin, listener
        self.changes: Counter[str] = Counter()
        self._removals = Removals(store, corpus)
        self._stored: dict[str, _Stored] = {}
        self._unmatched: dict[str, list[str]] = defaultdict(list)  # stored ids, by text hash
        self._claimed = set(identical)  # the ids that the source has accounted for
        self._repeats: Counter[str] = Counter()
        self._hashes: set[str] = set()
        self._duplicate_hashes: set[str] = set()
        query = "SELECT id, text_hash, origin FROM documents WHERE corpus = ? ORDER BY number"
        for id, digest, stored_origin in store.db.execute(query, (corpus,)):
            if id in identical:
                self._hashes.add(digest)
                continue
            self._stored[id] = _Stored(digest, stored_origin or file_of(id) or "")
            self._unmatched[digest].append(id)
        self._reserved = self._stored.keys() | self._removals.ids.keys()
        (last,) = store.db.execute("SELECT max(number) FROM documents").fetchone()
        self._origin = origin and f"{origin} {last or 0}"
        self._former_rows = FormerRows(self._removals)
        self._lacks_ids = False
        self._origins = Origins(set(), set(), set())
        self._superseded: list[str] = []

    def apply(self, documents: Iterable[Document]) -> None:
        with self.store.transaction():
            put_documents(self.store, self._to_write(documents), self._origin)
            if self._stored:
                self._drop_earlier_version()
            if any(self.changes[change] for change in ("added", "updated", "dropped")):
                hashes = None if self._stored else self._duplicate_hashes
                flag_duplicates(self.store, self.corpus, hashes)

    def _to_write(self, documents: Iterable[Document]) -> Iterator[Document]:
        waiting = []
        is_first = not self._stored and self._removals.is_empty()
        in_order = RowsInOrder(self.store, self.corpus) if self._stored else None
        for document in documents:
            self._name(document)
            if document.text_hash in self._hashes or Flag.DUPLICATE in document.flags:
                self._duplicate_hashes.add(document.text_hash)
            self._hashes.add(document.text_hash)
            if is_first:
                yield self._added(document)
            elif in_order and in_order.next_is(document):
                self._match(document, document, "unchanged")
            elif stored := self._unchanged(document):
                self._match(stored, document, "unchanged")
            elif self._removals.has_text(document) and not self._is_stored(document):
                self._count(document, "removed")
            elif self._must_wait(document):
                waiting.append(document)
            else:
                yield self._added(document)
        del in_order  # its query must end before rows are changed
        self._find_earlier_versions()
        yield from self._settled(waiting)

    def _name(self, document: Document) -> None:
        """Make the second `7` of a source into `7~2`. A text with no id gets one later."""
        former = document.former_id
        if not document.id and former:
            if file := file_of(former):
                self._former_rows.files.add(file)
            elif self._path:  # a file whose name must not show
                document.id = former if former in self._reserved else file_id(former)
        if not document.id:
            self._lacks_ids = True
        elif (id := self._claim(document.id)) != document.id:
            document.id = id
            self.changes["renamed"] += 1

    def _claim(self, wanted: str, reserved: Collection[str] = ()) -> str:
        """The first of `7`, `7~2`, `7~3` and so on that is free."""
        id = wanted
        while id in self._claimed or id in reserved:
            self._repeats[wanted] += 1
            id = f"{wanted}~{self._repeats[wanted] + 1}"
        self._claimed.add(id)
        return id

    def _find(self, id: str) -> Document | None:
        return find_document(self.store, self.corpus, id) if id in self._stored else None

    def _equal_texts(self, document: Document) -> Iterator[Document]:
        """Stored documents with this text that the source has not accounted for."""
        ids = self._unmatched.get(document.text_hash, [])[:EQUAL_TEXTS_TRIED]
        return filter(None, (self._find(id) for id in ids if id not in self._claimed))

    def _unchanged(self, document: Document) -> Document | None:
        if stored := self._find(document.id):
            if document.family and document.text_hash == stored.text_hash:
                # It comes from an export, which has left the personal columns out.
                personal = {k: v for k, v in stored.metadata.items() if is_personal(k, v)}
                document.metadata = personal | document.metadata
            return stored if is_same(stored, document) else None
        for stored in self._equal_texts(document):
            if is_same(stored, document) and _may_be_one_id(stored.id, document.id):
                self._claimed.add(stored.id)
                return stored
        return None

    def _is_stored(self, document: Document) -> bool:
        stored = self._stored.get(document.id)
        return stored is not None and stored.text_hash == document.text_hash

    def _must_wait(self, document: Document) -> bool:
        if document.id in self._stored or document.text_hash in self._unmatched:
            return True
        return document.id in self._removals.ids if document.id else bool(self._former_rows.unknown)

    def _count(self, document: Document, change: str) -> None:
        self.changes[change] += 1
        self._listener(document, change)

    def _match(self, stored: Document, document: Document, change: str) -> None:
        if stored.id in (unmatched := self._unmatched[stored.text_hash]):
            unmatched.remove(stored.id)
        if not document.id:
            document.id = stored.id
            self._former_rows.note_match(stored.id, document.former_id)
        elif document.id != stored.id and change == "updated":
            self._superseded.append(stored.id)
        self._count(document, change)

    def _added(self, document: Document) -> Document:
        if not document.id:
            # Another store's id stays, where it is free.
            wanted = text_id(document.text_hash) if self._path else document.former_id
            document.id = self._claim(wanted, self._reserved)
        self._count(document, "added")
        return document

    def _find_earlier_versions(self) -> None:
        if not self._path:
            return
        earlier, overwritten, similar = relate_origins(
            self._stored.values(), self._path, self._former_rows.files, self._hashes
        )
        if self.on_conflict in (OnConflict.KEEP, OnConflict.KEEP_BOTH):
            return
        elif overwritten and not earlier and self._lacks_ids:
            if self.on_conflict == OnConflict.STOP:
                raise NliError(
                    f"The corpus {self.corpus!r} was imported from {self.source} before, and most "
                    'of its texts now differ. Nothing was imported. Add `on_conflict="replace"` '
                    'to drop the earlier texts, or `on_conflict="keep-both"` to keep them too.'
                )
            earlier = overwritten
        self._origins = Origins(earlier, overwritten, similar)

    def _settled(self, waiting: list[Document]) -> Iterator[Document]:
        new = []
        for document in waiting:
            if self._removals.has_id(document.id, self._hashes) and not self._is_stored(document):
                self._removals.learn_texts([document])
                self._count(document, "removed")
            elif stored := self._find(document.id) or self._counterpart(document):
                yield from self._resolved(stored, document)
            else:
                new.append(document)
        removed = self._removed_rows([document for document in new if not document.id])
        for document in new:
            if not document.id and document.former_id in removed:
                self._count(document, "removed")
            else:
                yield self._added(document)

    def _counterpart(self, document: Document) -> Document | None:
        """The stored document that this one is, although their ids do not say so."""
        for stored in self._equal_texts(document):
            origin = self._stored[stored.id].origin
            if origin in self._origins.earlier:
                return stored
            if _may_be_one_id(stored.id, document.id) and not contradiction(stored, document):
                return stored
            relabelled = stored.l1 and document.l1 and stored.l1 != document.l1
            is_related = stored.author == document.author or origin in self._origins.similar
            if relabelled and is_related and is_distinctive(stored.text):
                return stored
        return None

    def _resolved(self, stored: Document, document: Document) -> Iterator[Document]:
        differing = contradiction(stored, document)
        is_version = self._stored[stored.id].origin in self._origins.earlier
        if is_version or not differing or self.on_conflict == OnConflict.REPLACE:
            self._match(stored, document, "updated")
            yield document
        elif self.on_conflict == OnConflict.KEEP:
            self._match(stored, document, "kept")
        elif self.on_conflict == OnConflict.KEEP_BOTH:
            yield from self._beside(document)
        else:
            l1s = f" ({document.l1 or 'none'}, not {stored.l1})" if differing == "L1" else ""
            raise NliError(
                f"The corpus {self.corpus!r} already has a document {stored.id!r}, and the one in "
                f"{self.source} differs in its {differing}{l1s}. "
                'Nothing was changed. Add `on_conflict="replace"` to take the new one, '
                '`on_conflict="keep"` to keep the stored one, or `on_conflict="keep-both"`.'
            )

    def _beside(self, document: Document) -> Iterator[Document]:
        """Store a conflicting document as `7~2`, unless an earlier run has done so."""
        wanted = document.id
        while stored := self._find(document.id):
            if is_same(stored, document):
                self._match(stored, document, "unchanged")
                return
            document.id = self._claim(wanted)
        if document.id != wanted:
            self.changes["renamed"] += 1
        yield self._added(document)

    def _removed_rows(self, new: list[Document]) -> set[str]:
        """The positions at which format 1 removed a row, if they can still be trusted."""
        rows = self._former_rows.removed()
        if not (rows and new and self._path):
            return rows
        if self._former_rows.positions_hold(new):
            self._removals.learn_texts(each for each in new if each.former_id in rows)
            return rows
        if self.on_conflict == OnConflict.KEEP_BOTH:
            self._removals.forget(rows)
            return set()
        raise NliError(
            f"An earlier nlitool removed the row {min(rows)!r} and noted only its position, and "
            f"the rows of {self.source} have changed since. Nothing was imported. Import the "
            "unchanged file once, so that nlitool learns the text. Or delete that text from the "
            'file and add `on_conflict="keep-both"`.'
        )

    def _drop_earlier_version(self) -> None:
        """Delete what is no longer in the file, and note the file as the origin of the rest."""
        unmatched = {id for ids in self._unmatched.values() for id in ids}
        dropped = [id for id in unmatched if self._stored[id].origin in self._origins.earlier]
        self.changes["dropped"] = len(dropped)
        self.store.db.executemany(
            "DELETE FROM documents WHERE corpus = ? AND id = ?",
            ((self.corpus, id) for id in dropped + self._superseded),
        )
        if not self._path:
            return
        earlier, overwritten, similar = self._origins
        related = similar | overwritten
        absent = [id for id in unmatched if self._stored[id].origin in related]
        self.changes["absent"] = len(set(absent) - set(dropped))
        # Taking the earlier version's origin spares rewriting the unchanged rows.
        origin = min((o for o in earlier if o.startswith(self._path)), default=self._origin)
        taken = similar | earlier | self._former_rows.files | {""}
        taken.discard(origin or "")
        matched = (i for i, s in self._stored.items() if s.origin in taken and i not in unmatched)
        self.store.db.executemany(
            "UPDATE documents SET origin = ? WHERE corpus = ? AND id = ?",
            ((origin, self.corpus, id) for id in matched),
        )
        if origin != self._origin and (self.changes["added"] or self.changes["updated"]):
            self.store.db.execute(
                "UPDATE documents SET origin = ? WHERE corpus = ? AND origin = ?",
                (origin, self.corpus, self._origin),
            )


def _may_be_one_id(stored: str, new: str) -> bool:
    """A file's id lacks the folders that all files share, so it changes as others come and go."""
    return not new or stored.endswith(f"/{new}") or new.endswith(f"/{stored}")
