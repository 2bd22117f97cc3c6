"""The documents of one experiment, in one order, with what is worked out once for all its pairs."""

import sys
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpora.document import Document, share_a_family
from corpora.errors import NliError, UsageError
from corpora.grouping import grouped
from corpora.l1 import find_l1
from corpora.namesakes import writer_identities
from corpora.overlap import Sketches, overlapping, sketch
from corpora.sampling import numbered
from corpora.selection import Names, Selection, corpus_and_splits, listed_names
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, find_corpora
from corpora.store.selected import Selected, fingerprint
from nlitool.evaluation.families import Sample, common_source
from nlitool.systems.system import Rows

UNLABELLED = -1
BACKGROUND_TEXTS = 1000
"""The most that are taken from one corpus. A mean needs no more."""
NO_ROWS: Rows = np.empty(0, np.int64)


@dataclass(frozen=True)
class Part:
    """A corpus, or some of its splits: `toefl11:train+dev`."""

    corpus: Corpus
    splits: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.corpus.name}:{'+'.join(self.splits)}" if self.splits else self.corpus.name


def find_parts(store: Store, names: Names) -> list[Part]:
    known, parts = {corpus.name for corpus in find_corpora(store)}, []
    for name in listed_names(names):
        corpus, splits = corpus_and_splits(name, known)
        if len(corpus) > 3 and corpus.lower() not in map(str.lower, known) and find_l1(corpus):
            raise UsageError(
                f"{corpus} is a language, not a corpus of this store. Give L1s with no spaces "
                f'between them, as in `l1s="French,{corpus}"`.'
            )
        parts.append(Part(find_corpora(store, [corpus])[0], splits))
    return list(dict.fromkeys(parts))


def union(sets: Iterable[Rows]) -> Rows:
    """The rows that any set has, in order. `np.unique` takes a hundred times as long."""
    return np.flatnonzero(np.bincount(np.concatenate([NO_ROWS, *sets])))


def _sharing_strings(document: Document) -> Document:
    """The store gives each document its own copies of these, which add up in a large corpus."""
    for name in ("corpus", "l1_label", "l1_basis", "author"):
        if value := getattr(document, name):
            setattr(document, name, sys.intern(str(value)))
    return document


def _in_order(documents: Iterable[Document]) -> list[Document]:
    """By hash, so that neither ids nor the order of a file can change a sample or carry a label."""
    return sorted(
        documents, key=lambda document: (document.corpus, document.text_hash, document.id)
    )


class Pool:
    """Each document is a row. The rows of any background corpora come last, and have no labels."""

    def __init__(
        self,
        documents: Iterable[Document],
        selection: Selection | None = None,
        background: dict[Part, list[Document]] | None = None,
    ) -> None:
        self.documents = _in_order(map(_sharing_strings, documents))
        self.selection = selection or Selection()
        self.l1s = sorted({document.l1 for document in self.documents if document.l1})
        numbers: dict[str | None, int] = {l1: number for number, l1 in enumerate(self.l1s)}
        labels = [numbers.get(document.l1, UNLABELLED) for document in self.documents]
        by_corpus = grouped(range(len(self.documents)), lambda row: self.documents[row].corpus)
        self._corpus_rows = {name: np.array(rows) for name, rows in by_corpus.items()}
        self.background: dict[Part, Rows] = {}
        for part, texts in (background or {}).items():
            self.background[part] = len(self.documents) + np.arange(len(texts))
            self.documents += texts
            labels += [UNLABELLED] * len(texts)
        self.labels = np.array(labels, np.int64)
        self.writers = np.array(numbered(document.author for document in self.documents), np.int64)
        self._fingerprints: dict[Part, str] = {}
        self._samples: dict[Corpus, Sample] = {}
        self._kinship: dict[frozenset[Corpus], bool] = {}

    @classmethod
    def load(
        cls,
        store: Store,
        parts: Iterable[Part],
        selection: Selection | None,
        background: Names = (),
    ) -> "Pool":
        """The selection does not apply to the background, which serves whatever its L1s are."""
        selected = Selected(store, [part.corpus.name for part in parts], selection)
        selected.log_notes()
        samples = {}
        for part in find_parts(store, background):
            texts = Selected(store, [part.corpus.name], Selection(split=part.splits))
            samples[part] = _in_order(texts)[:BACKGROUND_TEXTS]
            if not samples[part]:
                raise NliError(f"{part} has no texts to serve as a `background=`. Name another.")
        return cls(selected, selection, samples)

    @cached_property
    def sketches(self) -> Sketches:
        return sketch([document.text for document in self.documents])

    @cached_property
    def identities(self) -> Rows:
        """As `writers`, where one person may also be in corpora of different families."""
        return np.array(numbered(writer_identities(self.documents)), np.int64)

    @cached_property
    def checksums(self) -> Rows:
        """Of all that a system can read in each document."""
        facts = (f"{d.text}\0{d.l1_code}\0{d.prompt}\0{d.proficiency}" for d in self.documents)
        return np.array([zlib.crc32(fact.encode(errors="replace")) for fact in facts], np.int64)

    def documents_at(self, rows: Rows) -> list[Document]:
        return [self.documents[row] for row in rows.tolist()]

    def splits(self, corpus: Corpus) -> list[str]:
        documents = self.documents_at(self.rows([Part(corpus)]))
        return sorted({document.split.lower() for document in documents if document.split})

    def rows(self, parts: Sequence[Part]) -> Rows:
        """The rows of each part in turn, each once."""
        rows = np.concatenate([NO_ROWS, *map(self._rows_of, parts)])
        return rows[np.sort(np.unique(rows, return_index=True)[1])]

    def _rows_of(self, part: Part) -> Rows:
        rows = self._corpus_rows.get(part.corpus.name, NO_ROWS)
        if not part.splits:
            return rows
        if absent := set(part.splits) - set(splits := self.splits(part.corpus)):
            raise NliError(
                f"No selected text of {part.corpus.name} is in the split {min(absent)!r}. "
                f"Its splits are: {', '.join(splits) or 'none'}."
            )
        return rows[[(d.split or "").lower() in part.splits for d in self.documents_at(rows)]]

    def counts(self, rows: Rows) -> Rows:
        """How many of the rows have each L1."""
        return np.bincount(self.labels[rows] + 1, minlength=len(self.l1s) + 1)[1:]

    def without_shared(self, rows: Rows, others: Rows) -> tuple[Rows, dict[str, int]]:
        """The rows that share no writer and no text with the others, and how many did, by cause."""
        by_writer = np.isin(self.writers[rows], self.writers[others])
        by_writer |= np.isin(self.identities[rows], self.identities[others])
        by_text = overlapping(self.sketches[rows], self.sketches[others])
        counts = {"writer": int((by_writer & ~by_text).sum()), "overlap": int(by_text.sum())}
        return rows[~(by_writer | by_text)], {cause: n for cause, n in counts.items() if n}

    def background_rows(
        self, train: Rows, test: Rows = NO_ROWS, tested: Corpus | None = None
    ) -> dict[Part, Rows]:
        """The background texts that are not trained on, and not of the tested corpus's family."""
        usable = {
            part: self.without_shared(rows, np.r_[train, test])[0]
            for part, rows in self.background.items()
            if not (tested and self.same_family(part.corpus, tested))
        }
        return {part: rows for part, rows in usable.items() if len(rows)}

    def same_family(self, first: Corpus, second: Corpus) -> bool:
        """Whether they were given one family, or their texts show that they have one source."""
        if share_a_family(first.family, second.family):
            return True
        if (both := frozenset((first, second))) not in self._kinship:
            self._kinship[both] = bool(common_source(self._sample(first), self._sample(second)))
        return self._kinship[both]

    def _sample(self, corpus: Corpus) -> Sample:
        if corpus not in self._samples:
            background = (rows for part, rows in self.background.items() if part.corpus == corpus)
            rows = self._corpus_rows.get(corpus.name, next(background, NO_ROWS))
            self._samples[corpus] = Sample(self.sketches.wholes[rows], self.documents_at(rows))
        return self._samples[corpus]

    def fingerprint(self, part: Part) -> str:
        if part not in self._fingerprints:
            self._fingerprints[part] = fingerprint(self.documents_at(self.rows([part])))
        return self._fingerprints[part]
