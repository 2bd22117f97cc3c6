"""Joining stores."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from corpora.errors import UsageError
from corpora.progress import Progress, silent
from corpora.selection import Names, split_names
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.documents import find_document
from corpora.store.merge import merge_corpus, remember_removals, their_removals
from corpora.store.removal import carry_out, scrub
from corpora.store.update import OnConflict
from nlitool.datasets.removing import Ask, refuse
from nlitool.result import Result

COUNTS = ("added", "same", "different", "removed")


@dataclass
class Merged(Result):
    """For each corpus, how many of the other stores' documents were added, and why not."""

    corpora: dict[str, Counter[str]]
    on_conflict: OnConflict = OnConflict.STOP

    def to_json(self) -> dict[str, Any]:
        return {
            "corpora": {
                name: {kind: counts[kind] for kind in COUNTS}
                for name, counts in self.corpora.items()
            }
        }


def merge(
    store: Store,
    others: Iterable[str | os.PathLike[str]],
    corpora: Names = (),
    *,
    on_conflict: OnConflict | str = OnConflict.STOP,
    ask: Ask | None = refuse,
    progress: Progress = silent,
) -> Merged:
    """Add the documents, outcomes and kept pages of other stores: all of them, or none.

    What was removed from any of the stores stays out of this one.

    Args:
        corpora: Merge only these corpora. By default all are merged.
        on_conflict: "stop", "replace", "keep" or "keep-both", for a document that contradicts one
            in this store, as in `import_corpus`.
        ask: Gets a question if this store holds what another has removed, and raises to refuse.
            None agrees; by default it is refused.
    """
    merged = Merged({}, OnConflict.named(on_conflict))
    corpora = split_names(corpora)
    with ExitStack() as stack:
        paths = [others] if isinstance(others, str | os.PathLike) else others
        stores = [stack.enter_context(Store(path)) for path in paths]
        if any(other.path.samefile(store.path) for other in stores):
            raise UsageError(f"{store.path} is this store itself. Name the one to fill with `db=`.")
        removals = their_removals(store, stores, corpora)
        doomed = {key for each in removals for key in each.documents if find_document(store, *key)}
        if doomed and ask:
            ask(
                f"{store.path} holds documents that were removed from another of the stores "
                f"({len(doomed):,}). Remove them for good, and merge?"
            )
        with store.transaction():
            for other in stores:
                remember_removals(store, other, corpora)
            for removal in removals:
                carry_out(store, removal)
            for other in stores:
                for corpus in find_corpora(other, corpora):
                    counts = merge_corpus(store, other, corpus, merged.on_conflict, progress)
                    merged.corpora.setdefault(corpus.name, Counter()).update(counts)
    if doomed:
        scrub(store)
    return merged
