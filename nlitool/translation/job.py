"""Translating what a corpus has not had translated yet, and committing each text as it comes."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace

from corpora.document import Document, Flag
from corpora.errors import NliError, UsageError
from corpora.l1 import L1
from corpora.progress import Progress
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.documents import find_document, flag_duplicates, put_documents
from corpora.store.removal import is_removed
from corpora.store.selected import Selected
from nlitool.translation.documents import needs_translating, translated
from nlitool.translation.translator import Failure, Translator

TEXTS_AT_ONCE = 16
FAILURES_IN_A_ROW = 5

log = logging.getLogger("nlitool")


class Job:
    """`counts` holds how many texts of each L1 came to each end."""

    def __init__(self, store: Store, source: str, selection: Selection, target: str) -> None:
        self.store, self.source, self.selection, self.target = store, source, selection, target
        self.counts: Counter[tuple[str, str]] = Counter()
        self.waiting: dict[L1, list[str]] = defaultdict(list)
        self.earlier_translators: set[str] = set()
        self._failures = 0
        done = self._translated_hashes()
        everything = replace(selection, include_flagged=True, keep_varieties=True)
        selected = Selected(store, [source], everything)
        selected.log_notes()
        for document in selected:
            if not (document.l1 and document.l1_code):
                self.counts["unlabelled", "no_l1"] += 1
            elif reason := self._reason_to_skip(document, done.get(document.id)):
                self.counts[document.l1, reason] += 1
            else:
                self.waiting[L1(document.l1, document.l1_code)].append(document.id)

    def _translated_hashes(self) -> dict[str, str]:
        hashes = {}
        if any(corpus.name == self.target for corpus in find_corpora(self.store)):
            for document in Selected(self.store, [self.target], Selection(include_flagged=True)):
                if document.metadata.get("translated_from") != self.source:
                    raise UsageError(
                        f"{self.target} holds texts that are no translations of {self.source}. "
                        "Name a new corpus with --corpus."
                    )
                if Flag.NOT_ENGLISH not in document.flags:
                    hashes[document.id] = document.metadata["source_hash"]
                    self.earlier_translators.add(document.metadata["translator"])
        return hashes

    def _reason_to_skip(self, document: Document, hash_translated: str | None) -> str | None:
        if hash_translated == document.text_hash:
            return "done_before"
        if is_removed(self.store, replace(document, corpus=self.target)):
            return "removed"
        if set(document.flags) - {Flag.NOT_ENGLISH} and not self.selection.include_flagged:
            return "flagged"
        return None if needs_translating(document) else "already_english"

    def run(self, translator: Translator, at_once: int, progress: Progress) -> None:
        done, total = 0, sum(map(len, self.waiting.values()))
        size = max(at_once, TEXTS_AT_ONCE)
        try:
            for language, ids in self.waiting.items():
                for start in range(0, len(ids), size):
                    sources = self._still_stored(ids[start : start + size])
                    results = translator.translate([source.text for source in sources], language)
                    for source, result in zip(sources, results, strict=True):
                        self.counts[language.name, self._keep(source, result, translator)] += 1
                        progress(done := done + 1, total)
        finally:
            flag_duplicates(self.store, self.target)

    def _still_stored(self, ids: list[str]) -> list[Document]:
        return list(filter(None, (find_document(self.store, self.source, id) for id in ids)))

    def _keep(self, source: Document, result: str | Failure, translator: Translator) -> str:
        if isinstance(result, Failure):
            return self._fail(source, result.reason)
        document = translated(source, result, self.target, translator.name)
        if not document.text:
            return self._fail(source, "the translation is empty")
        self._failures = 0
        put_documents(self.store, [document])
        return "not_english" if Flag.NOT_ENGLISH in document.flags else "translated"

    def _fail(self, source: Document, reason: str) -> str:
        self._failures += 1
        log.warning("Document %r: %s.", source.id, reason)
        if self._failures >= FAILURES_IN_A_ROW:
            raise NliError(
                f"Stopped after {FAILURES_IN_A_ROW} failures in a row; the last: {reason}. What "
                "was translated is kept, and the same command goes on from here."
            )
        return "failed"
