"""Importing corpus files into the store."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from corpora.document import family_names
from corpora.errors import NliError
from corpora.files.archives import open_members
from corpora.l1 import require_l1
from corpora.options import Option
from corpora.progress import Progress, silent
from corpora.readers.exported import provenance
from corpora.readers.intake import Intake
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading
from corpora.readers.registry import GENERAL, family_named_by, find_reader, reader_for
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus, find_corpus, set_family
from corpora.store.documents import count_flags
from corpora.store.update import OnConflict
from nlitool.result import Result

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
        intake = Intake(store, reading, OnConflict.named(on_conflict))
        intake.run(reader.read(reading), progress)
        if travelled:
            reading.family = _joined_families(stored.family, *intake.families)
            set_family(store, name, reading.family)
    return _summary(store, intake)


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


def _summary(store: Store, intake: Intake) -> Imported:
    reading = intake.reading
    l1s: Counter[str] = Counter()
    labels: dict[str, list[str]] = {}
    for (l1, label), count in intake.labels.most_common():
        if l1 and label:
            l1s[l1] += count
            labels.setdefault(l1, []).append(label)
    return Imported(
        corpus=reading.corpus,
        family=reading.family,
        format=reading.card.name,
        read=reading.texts_read,
        added=intake.changes["added"],
        updated=intake.changes["updated"],
        unchanged=intake.changes["unchanged"],
        dropped=intake.changes["dropped"],
        absent=intake.changes["absent"],
        published=reading.card.published,
        skipped=dict(reading.skipped),
        flagged=count_flags(store, reading.corpus),
        l1s=dict(sorted(l1s.items(), key=lambda pair: (-pair[1], pair[0]))),
        unlabelled=intake.labels.total() - l1s.total(),
        labels=labels,
        unknown_labels=dict(intake.unknown_labels.most_common()),
        personal=sorted(intake.personal_columns),
        notes=reading.notes,
        language=reading.language,
    )
