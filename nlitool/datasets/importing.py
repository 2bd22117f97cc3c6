"""Importing corpus files into the store."""

import logging
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from corpora.document import Document, family_names
from corpora.errors import NliError
from corpora.files.archives import open_members
from corpora.l1 import is_blank, l1_suggestion, require_l1
from corpora.options import Option
from corpora.privacy import is_personal
from corpora.progress import Progress, silent
from corpora.readers.examining import examined
from corpora.readers.exported import provenance
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading
from corpora.readers.registry import GENERAL, family_named_by, find_reader, reader_for
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus, find_corpus, set_family
from corpora.store.documents import count_flags
from corpora.store.update import OnConflict, Update
from corpora.store.versions import origin_of
from nlitool.result import Result

LABELS_SHOWN, LONGEST_LABEL = 8, 40
SKIPPED = {
    "removed": "texts that were removed from this store",
    "kept": "texts that contradict stored ones",
}

log = logging.getLogger("nlitool")

CorpusName = Annotated[
    str | None, Option("The corpus to make or add to. The default is the format's name.", "NAME")
]
Language = Annotated[
    str | None,
    Option(
        "The language that the texts are written in, such as German. By default it is that of the "
        "corpus or the format, and otherwise English.",
        "NAME",
    ),
]


@dataclass
class Imported(Result):
    """What an import read and did. `flagged` counts the whole corpus; the rest, these files.

    Attributes:
        dropped: The texts that an earlier version of the file had, and this one has not.
        absent: The texts that stay although this file lacks them, since the file that brought
            them is only similar, and not clearly an earlier version.
        personal: The columns that exports leave out.
    """

    corpus: str
    family: str
    format: str
    read: int
    added: int
    updated: int
    unchanged: int
    dropped: int
    absent: int
    published: tuple[int, ...]
    skipped: dict[str, int]
    flagged: dict[str, int]
    l1s: dict[str, int]
    unlabelled: int
    labels: dict[str, list[str]]
    unknown_labels: dict[str, int]
    personal: list[str]
    notes: list[str]
    language: str

    @property
    def documents(self) -> int:
        return self.added + self.updated + self.unchanged

    def to_json(self) -> dict[str, Any]:
        return {"documents": self.documents} | super().to_json()


def import_corpus(
    store: Store,
    format: str,
    path: str | os.PathLike[str],
    *,
    corpus: CorpusName = None,
    family: Annotated[
        str | None, Option("The source of the texts, if other corpora share it.", "NAME")
    ] = None,
    language: Language = None,
    options: ReadOptions | None = None,
    on_conflict: Annotated[
        OnConflict | str,
        Option(
            "What to do when a text contradicts one that came from another file. The default is "
            "to stop.",
            typed_as=OnConflict,
        ),
    ] = OnConflict.STOP,
    progress: Progress = silent,
) -> Imported:
    """Read a file, folder or archive into a corpus: all of it, or on an error nothing.

    A new version of a file takes the place of the earlier one.

    Args:
        format: A name from `catalog`, such as "fce", "table" or "folder".
        options: Columns, labels and patterns of the user's own files.
    """
    options, path, asked = options or ReadOptions(), Path(path), find_reader(format)
    name = asked.CARD.name if corpus is None else corpus
    if options.l1:
        require_l1(options.l1)
    with (
        open_members(path, options.password, options.encoding) as members,
        store.large_transaction(),
    ):
        reader = reader_for(asked, members)
        card, exported = reader.CARD, provenance(members)
        named = family and (family_named_by(family, whole=True) or family)
        travelled = None if named else _family_of_export(store, exported)
        guessed = card.family or family_named_by(name) or family_named_by(path.name)
        stated = language or exported.get("language")
        language = (
            require_l1(stated).name if stated else (find_corpus(store, name) or card).language
        )
        stored = _corpus_for(store, name, named or travelled or guessed, card.name, language)
        reading = Reading(path, members, card, name, stored.family, options, language)
        tally, origin = _Tally(reading), origin_of(path, options.pattern)
        update = Update(store, name, OnConflict.named(on_conflict), str(path), origin, tally.note)
        try:
            update.apply(examined(reader.read(reading), reading, progress))
        except UnicodeEncodeError as error:
            raise NliError(
                f"{path} has half a character in {error.object[:60]!a}. Remove it."
            ) from error
        if travelled:
            reading.family = _joined_families(stored.family, *tally.families)
            set_family(store, name, reading.family)
        return _summary(store, tally, update.changes)


def _joined_families(*families: str) -> str:
    """An export of several corpora makes a corpus of all their families, as in "fce+lang8"."""
    return "+".join(sorted({part for family in families for part in family_names(family)}))


def _family_of_export(store: Store, exported: dict[str, str]) -> str | None:
    if family := exported.get("family"):
        return _joined_families(family)
    known = find_corpus(store, name := exported.get("corpus", ""))
    return known.family if known else family_named_by(name)


def _corpus_for(store: Store, name: str, family: str | None, source: str, language: str) -> Corpus:
    stored = add_corpus(store, Corpus(name, family or name, source, language))
    if stored.source != source and not {stored.source, source} <= GENERAL:
        raise NliError(
            f"Corpus {name!r} holds {stored.source} data, which must not mix with {source} data. "
            "Name another with `corpus=`."
        )
    if family and not family_names(family) <= family_names(stored.family):
        raise NliError(
            f"Corpus {name!r} is of family {stored.family!r}, and these texts are of {family!r}. "
            f'Name another with `corpus=`, or add `family="{stored.family}"`.'
        )
    return stored


@dataclass
class _Tally:
    """What is noted as the documents reach the store. `labels` counts them by L1 and label."""

    reading: Reading
    labels: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    personal_columns: set[str] = field(default_factory=set)
    families: set[str] = field(default_factory=set)  # those that the rows of an export name

    def note(self, document: Document, change: str) -> None:
        if change in SKIPPED:
            self.reading.skip(SKIPPED[change])
            return
        self.labels[document.l1, document.l1_label] += 1
        if document.family:
            self.families.add(document.family)
        for column, value in document.metadata.items():
            if is_personal(column, value):
                self.personal_columns.add(column)


def _summary(store: Store, tally: _Tally, changes: Counter[str]) -> Imported:
    """Stops, and so undoes the import, if it found no texts or no known label."""
    reading = tally.reading
    if not (tally.labels or changes["removed"] or changes["kept"]):
        raise _no_texts(reading)
    l1s: Counter[str] = Counter()
    unknown_labels: dict[str, int] = {}
    labels: dict[str, list[str]] = {}
    for (l1, label), count in tally.labels.most_common():
        if l1 and label:
            l1s[l1] += count
            labels.setdefault(l1, []).append(label)
        elif label and not is_blank(label):
            unknown_labels[label] = count
    if unknown_labels:
        _report_unknown_labels(reading, unknown_labels, has_l1s=any(l1 for l1, _ in tally.labels))
    if renamed := changes["renamed"]:
        log.warning(f"{renamed:,} texts had an id that was taken, and got one like 7~2 for 7.")
    return Imported(
        corpus=reading.corpus,
        family=reading.family,
        format=reading.card.name,
        read=reading.texts_read,
        added=changes["added"],
        updated=changes["updated"],
        unchanged=changes["unchanged"],
        dropped=changes["dropped"],
        absent=changes["absent"],
        published=reading.card.published,
        skipped=dict(reading.skipped),
        flagged=count_flags(store, reading.corpus),
        l1s=dict(sorted(l1s.items(), key=lambda pair: (-pair[1], pair[0]))),
        unlabelled=tally.labels.total() - l1s.total(),
        labels=labels,
        unknown_labels=unknown_labels,
        personal=sorted(tally.personal_columns),
        notes=reading.notes,
        language=reading.language,
    )


def _no_texts(reading: Reading) -> NliError:
    skipped = "; ".join(f"{n:,} {reason}" for reason, n in reading.skipped.items())
    skipped = re.sub(r"(?<![\d,])(1 \w+)s(?=;|$)", r"\1", skipped)  # 1 retweet
    remark = f" ({skipped} skipped)" if skipped else ""
    return NliError(
        f"{reading.path} holds no texts to import{remark}. Expected: {reading.card.layout}"
    )


def _report_unknown_labels(reading: Reading, counts: dict[str, int], has_l1s: bool) -> None:
    unknown = [(label[:LONGEST_LABEL], count) for label, count in counts.items()]
    listed = ", ".join(f"{label!r} ({count:,})" for label, count in unknown[:LABELS_SHOWN])
    more = " and more" if len(unknown) > LABELS_SHOWN else ""
    advice = (
        f"{listed}{more}.{l1_suggestion(unknown[0][0])} "
        'Say what a label means with `map_labels="LABEL=LANGUAGE"`'
    )
    if not (has_l1s or reading.options.unlabelled):
        raise NliError(
            f"No label in {reading.path} is a language that nlitool knows: {advice}; or check "
            "`l1_column=`; or import them with `unlabelled=True`."
        )
    log.warning(
        f"{sum(counts.values()):,} texts have no L1, since their label is no known language: "
        f"{advice}, and import again."
    )
