"""How often each writer uses each feature of one type, and where."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from corpora.document import ENGLISH, Document
from corpora.errors import UsageError, suggestion
from nlitool.analysis.contrasting.names import CONTRACTIONS, error_name, feature_name
from nlitool.analysis.contrasting.results import Example
from nlitool.analysis.contrasting.statistics import Usage
from nlitool.analysis.search import Line
from nlitool.features.extraction import Extraction, Extractor
from nlitool.features.matrix import build_matrix
from nlitool.features.prepare import Preparation
from nlitool.features.table import FEATURES
from nlitool.systems.settings import Mistake, parameters_of, read_table

ERROR = "error"
TYPES = [*(name for name, type in FEATURES.items() if type.kind != "vector"), ERROR]
FEWEST_USERS = 5
LONGEST_NGRAM = 10
TOKENS_PER_RATE = 1000
CONTEXT_CHARACTERS = 30
WORD = re.compile(r"\w+(?:['’]\w+)?|\S?")


def check_types(types: Sequence[str], settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The options of each feature type: those of the settings that it takes."""
    options: dict[str, dict[str, Any]] = {}
    known: set[str] = set()
    for type in types:
        if type in FEATURES and type not in TYPES:
            raise UsageError(f"The dimensions of {type} have no meaning that could be listed.")
        if type not in TYPES:
            raise UsageError(
                f"There is no feature type {type!r}.{suggestion(type, TYPES)} "
                f"`features=` takes: {', '.join(TYPES)}."
            )
        options[type] = {}
        if type == ERROR:
            continue
        function = FEATURES[type].load()
        taken = {name: settings[name] for name in parameters_of(function) if name in settings}
        known.update(parameters_of(function))
        try:
            options[type] = read_table("", taken, function)
        except Mistake as error:
            raise UsageError(f"The setting {str(error).removeprefix('.')}") from error
        shortest = options[type].get("shortest", 1)
        if "shortest" in options[type]:
            options[type].setdefault("longest", shortest)
        if not 1 <= shortest <= options[type].get("longest", shortest) <= LONGEST_NGRAM:
            raise UsageError(f"N-grams need 1 <= shortest <= longest <= {LONGEST_NGRAM}.")
    if unknown := settings.keys() - known:
        raise UsageError(
            f"These feature types have no setting {min(unknown)!r}. "
            f"They have: {', '.join(sorted(known)) or 'none'}."
        )
    return options


def annotated_errors(document: Document) -> list[list[Any]] | None:
    """None where nobody has annotated the text, or where `errors` is a column of another kind."""
    errors = document.metadata.get("errors")
    if isinstance(errors, list) and all(isinstance(e, list) and len(e) == 4 for e in errors):
        return errors
    return None


class Counts:
    """The features of one type that several writers use.

    `firsts` cuts the texts into writers. A count's rate is per 1,000 tokens. A measure's rate is
    its mean over texts.
    """

    def __init__(
        self,
        type: str,
        options: Mapping[str, Any],
        texts: Sequence[Document],
        firsts: NDArray[np.int64],
        extractor: Extractor,
    ) -> None:
        self.type, self._texts, self._firsts, self._extractor = type, texts, firsts, extractor
        kind = FEATURES[type].kind if type in FEATURES else "presence"
        self.is_count = kind == "presence"
        if type == "word" and "longest" not in options:
            # Where each character counts as a word, pairs of them come nearer to real words.
            sample = texts[:: len(texts) // 100 + 1]
            is_unspaced = sum(t.tokens for t in sample) > 2 * sum(
                len(t.text.split()) for t in sample
            )
            options = {**options, "longest": 2 if is_unspaced else 1}
        self._extraction = Extraction(type, tuple(options.items()), Preparation().parser, True)
        values = self._find_errors() if type == ERROR else self._find_features()

        width = int(self._columns.max(initial=-1)) + 1
        index_type = np.int32 if len(values) < 2**31 else np.int64  # SciPy would copy to the wider
        by_writer = (values, self._columns, self._offsets[firsts].astype(index_type))
        counts = csr_array(by_writer, (len(firsts) - 1, width)).tocsc()
        counts.sum_duplicates()
        self._kept = np.flatnonzero(np.diff(counts.indptr) >= FEWEST_USERS)
        counts = counts[:, self._kept].astype(float)
        sizes = np.diff(firsts).astype(float)
        if self.is_count:
            tokens = np.fromiter((max(text.tokens, 1) for text in texts), float)
            sizes = np.add.reduceat(tokens, firsts[:-1]) / TOKENS_PER_RATE
        elif kind == "measure":
            counts = self._with_missing_values_filled(counts, sizes, width)
        self.usage = Usage(counts, sizes)

    def _find_features(self) -> NDArray[np.float32]:
        matrix = build_matrix(self._texts, [self._extraction], self._extractor)
        entries = matrix.entries(np.arange(len(self._texts)), matrix.extractions)
        self._offsets, self._columns = entries.offsets[0], entries.columns
        return entries.values if len(entries.values) else np.ones(len(entries.columns), np.float32)

    def _find_errors(self) -> NDArray[np.float32]:
        errors = [annotated_errors(text) or [] for text in self._texts]
        codes = [str(code) for found in errors for _, _, code, _ in found]
        self._columns = np.unique(codes, return_inverse=True)[1].astype(np.int32)
        self._offsets = np.cumsum([0, *map(len, errors)])
        return np.ones(len(codes), np.float32)

    def _with_missing_values_filled(
        self, sums: csc_array, texts: NDArray[np.float64], width: int
    ) -> csc_array:
        """A text that lacks a measure gets the mean of all others, which makes no difference."""
        by_writer = (np.ones(len(self._columns)), self._columns, self._offsets[self._firsts])
        known = csr_array(by_writer, (len(texts), width)).toarray()[:, self._kept]
        means = sums.sum(axis=0) / known.sum(axis=0)
        return csc_array(sums.toarray() + (texts[:, None] - known) * means)

    def users(self, feature: int) -> NDArray[np.int64]:
        """The writers who have the feature."""
        counts = self.usage.counts
        return counts.indices[counts.indptr[feature] : counts.indptr[feature + 1]]

    def example(self, feature: int, writer: int) -> tuple[str, Example] | None:
        """The feature's name, and one of the writer's uses of it."""
        start, end = self._offsets[self._firsts[writer : writer + 2]]
        places = start + np.flatnonzero(self._columns[start:end] == self._kept[feature])
        if not len(places):
            return None
        place = places[len(places) // 2]
        row = int(np.searchsorted(self._offsets, place, "right")) - 1
        return self._described(self._texts[row], int(place - self._offsets[row]))

    def _described(self, document: Document, index: int) -> tuple[str, Example]:
        if self.type == ERROR:
            start, end, code, correction = document.metadata["errors"][index]
            line = Line.at(document, start, end, CONTEXT_CHARACTERS)
            return error_name(str(code)), Example(*line, correction)
        (batch,) = self._extractor.batches([document], [self._extraction])
        name, start = self._extraction.find(batch).describe(index)
        line = Line(document.corpus, document.id, document.l1, "", "", "")
        if start is not None:
            spelled = r"\s*".join(map(re.escape, name.split()))
            marked = re.compile(spelled, re.I) if self.type in ("word", "token") else WORD
            found = marked.match(document.text, start)
            line = Line.at(document, start, found.end() if found else start, CONTEXT_CHARACTERS)
        if self.type == "word" and document.language == ENGLISH:
            name = CONTRACTIONS.get(name, name)
        return feature_name(self.type, name), Example(*line, None)
