"""One import: a reader's documents on their way into a corpus, and what is noted as they pass."""

import logging
import re
from collections import Counter
from collections.abc import Iterable

from corpora.document import Document
from corpora.errors import NliError
from corpora.l1 import is_blank, l1_suggestion
from corpora.privacy import is_personal
from corpora.progress import Progress
from corpora.readers.examining import examined
from corpora.readers.reading import Reading
from corpora.store.connection import Store
from corpora.store.update import OnConflict, Update
from corpora.store.versions import origin_of

LABELS_SHOWN, LONGEST_LABEL = 8, 40
SKIPPED = {
    "removed": "texts that were removed from this store",
    "kept": "texts that contradict stored ones",
}

log = logging.getLogger("nlitool")


class Intake:
    """`labels` counts the documents by L1 and label; `changes` counts them as `Update` does."""

    def __init__(self, store: Store, reading: Reading, on_conflict: OnConflict) -> None:
        self.reading = reading
        source, origin = str(reading.path), origin_of(reading.path, reading.options.pattern)
        self._update = Update(store, reading.corpus, on_conflict, source, origin, self._note)
        self.changes = self._update.changes
        self.labels: Counter[tuple[str | None, str | None]] = Counter()
        self.unknown_labels: Counter[str] = Counter()
        self.personal_columns: set[str] = set()
        self.families: set[str] = set()  # those that the rows of an export name

    def run(self, documents: Iterable[Document], progress: Progress) -> None:
        try:
            self._update.apply(examined(documents, self.reading, progress))
        except UnicodeEncodeError as error:
            raise NliError(
                f"{self.reading.path} has half a character in {error.object[:60]!a}. Remove it."
            ) from error
        if not (self.labels or self.changes["removed"] or self.changes["kept"]):
            raise self._no_texts()
        if self.unknown_labels:
            self._report_unknown_labels()
        if renamed := self.changes["renamed"]:
            log.warning(f"{renamed:,} texts had an id that was taken, and got one like 7~2 for 7.")

    def _note(self, document: Document, change: str) -> None:
        if change in SKIPPED:
            self.reading.skip(SKIPPED[change])
            return
        self.labels[document.l1, document.l1_label] += 1
        if document.l1_label and not document.l1 and not is_blank(document.l1_label):
            self.unknown_labels[document.l1_label] += 1
        if document.family:
            self.families.add(document.family)
        for column, value in document.metadata.items():
            if is_personal(column, value):
                self.personal_columns.add(column)

    def _no_texts(self) -> NliError:
        skipped = "; ".join(f"{n:,} {reason}" for reason, n in self.reading.skipped.items())
        skipped = re.sub(r"(?<![\d,])(1 \w+)s(?=;|$)", r"\1", skipped)  # 1 retweet
        return NliError(
            f"{self.reading.path} holds no texts to import"
            + (f" ({skipped} skipped)." if skipped else ".")
            + f" Expected: {self.reading.card.layout}"
        )

    def _report_unknown_labels(self) -> None:
        unknown = [(label[:LONGEST_LABEL], n) for label, n in self.unknown_labels.most_common()]
        listed = ", ".join(f"{label!r} ({count:,})" for label, count in unknown[:LABELS_SHOWN])
        more = " and more" if len(unknown) > LABELS_SHOWN else ""
        advice = (
            f"{listed}{more}.{l1_suggestion(unknown[0][0])} "
            'Say what a label means with `map_labels="LABEL=LANGUAGE"`'
        )
        if not (self.reading.options.unlabelled or any(l1 for l1, _ in self.labels)):
            raise NliError(
                f"No label in {self.reading.path} is a language that nlitool knows: {advice}; or "
                "check `l1_column=`; or import them with `unlabelled=True`."
            )
        log.warning(
            f"{self.unknown_labels.total():,} texts have no L1, since their label is no known "
            f"language: {advice}, and import again."
        )
