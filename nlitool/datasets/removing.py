"""Removing a corpus, writers or documents for good."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from corpora.errors import NliError, UsageError
from corpora.store.connection import Store
from corpora.store.removable import of_documents, of_writers, whole_corpus
from corpora.store.removal import (
    Removal,
    carry_out,
    equal_texts,
    forget_annotations,
    runs_scoring,
    scrub,
)
from nlitool.result import Result

COPIES_SHOWN = 5

Ask = Callable[[str], object]
"""Gets the question before anything is removed, and raises to stop the removal."""

log = logging.getLogger("nlitool")


@dataclass(frozen=True)
class Removed(Result):
    """Documents removed, by corpus; writers' pseudonyms; and the runs that went with them."""

    documents: int
    corpora: dict[str, int]
    writers: tuple[str, ...]
    runs: list[int]


def refuse(question: str) -> None:
    """What a call from Python says to spending or removing, unless it is told otherwise."""
    raise NliError(f"{question} To agree, pass ask=None.")


def remove_corpus(store: Store, corpus: str, *, ask: Ask | None = None) -> Removed:
    """Delete a corpus with its pages, outcomes, annotations, translations and runs.

    It can be imported or fetched again, still without any writers that were removed.
    """
    return _remove(store, f"the whole corpus {corpus}", lambda: whole_corpus(store, corpus), ask)


def remove_writers(
    store: Store, writers: str | Iterable[str], corpus: str | None = None, *, ask: Ask | None = None
) -> Removed:
    """Delete the writers' texts from every corpus, and never store a text of theirs again.

    Args:
        writers: Pseudonyms, or the ids that their source gave them.
        corpus: Says which source the ids belong to. If its fetch is unfinished, a writer with no
            stored text is taken too.
    """
    names = _listed(writers)
    what = f"writer {', '.join(names)}"
    return _remove(store, what, lambda: of_writers(store, names, corpus), ask)


def remove_documents(
    store: Store, ids: str | Iterable[str], corpus: str | None = None, *, ask: Ask | None = None
) -> Removed:
    """Delete documents, named by id or URL, and never store their texts again."""
    names = _listed(ids)
    what = f"document {', '.join(names)}"
    return _remove(store, what, lambda: of_documents(store, names, corpus), ask)


def _listed(names: str | Iterable[str]) -> list[str]:
    if listed := [str(name).strip() for name in ([names] if isinstance(names, str) else names)]:
        return listed
    raise UsageError("Nothing was named, so nothing was removed.")


def _summary(store: Store, removal: Removal) -> Removed:
    counts = Counter(key.corpus for key in removal.documents)
    runs = runs_scoring(store, removal.documents)
    return Removed(counts.total(), dict(counts), removal.writers, runs)


def _question(what: str, planned: Removed) -> str:
    places = ", ".join(f"{count:,} of {corpus}" for corpus, count in planned.corpora.items())
    runs = f"; saved runs that scored them: {len(planned.runs):,}" if planned.runs else ""
    return f"Remove {what} for good (documents: {places or 'none stored'}{runs})?"


def _remove(store: Store, what: str, find: Callable[[], Removal], ask: Ask | None) -> Removed:
    if ask:
        ask(_question(what, _summary(store, find())))
    with store.transaction():
        removal = find()  # again, since a fetch may have gone on during the question
        copies = equal_texts(store, removal.documents) if removal.corpus is None else []
        removed = _summary(store, removal)
        carry_out(store, removal)
        forget_annotations(store)  # also where an import has already dropped the texts
    if copies:
        shown = ", ".join(f"{corpus} {id}" for corpus, id in copies[:COPIES_SHOWN])
        log.warning(f"Other documents have a removed text, and stay ({len(copies):,}): {shown}.")
    if not scrub(store):
        log.warning(
            f"Removed text may linger in unused parts of {store.path}, which is in use or short of "
            "disk space. When it is free, run VACUUM on it in sqlite3."
        )
    return removed
