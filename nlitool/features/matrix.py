"""Which features each text has: made once, then sliced for every pair, fold and setting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora.document import Document
from corpora.sketches import Rows
from nlitool.features.batch import Batch
from nlitool.features.blocks import Block
from nlitool.features.encoder import Vectors, dimension_keys
from nlitool.features.extraction import Extraction, Extractor
from nlitool.features.findings import Occurrences
from nlitool.features.keys import Keys, Offsets, offsets_of
from nlitool.features.table import FEATURES
from nlitool.features.vocabulary import Columns, without_repeats

WORTH_PROCESSES = 500_000  # characters


class Entries(NamedTuple):
    """Text `t` has, from extraction `e`, the columns `columns[offsets[e, t]:offsets[e, t + 1]]`.

    A count is a repeated column, so `values` is empty unless some feature type gives real values.
    """

    offsets: Offsets
    columns: Columns
    values: NDArray[np.float32]


@dataclass(frozen=True)
class Matrix:
    """Each extraction has a run of columns. Weights are not stored: they vary by training set.

    Extractions that differ only in whether they count repeats share a block, which has the repeats.
    """

    extractions: list[Extraction]
    blocks: dict[Extraction, Block]
    vectors: dict[Extraction, NDArray[np.float16]]
    """What an encoder has in place of a block: a row for each text."""
    keys: Keys
    """The key of each column."""
    origins: NDArray[np.int16]
    """The extraction of each column, as a place in `extractions`."""

    def columns_of(self, extraction: Extraction) -> slice:
        number = np.int16(self.extractions.index(extraction))
        return slice(*(self.origins.searchsorted(number, end) for end in ("left", "right")))

    def has_repeats(self, extraction: Extraction) -> bool:
        return replace(extraction, counted=True) in self.blocks

    def sizes(self, rows: Rows, extractions: Sequence[Extraction]) -> Offsets:
        """How many entries each of these texts has, with a row for each extraction."""
        sizes = [self.blocks[extraction].sizes(rows) for extraction in extractions]
        return np.array(sizes, np.int64).reshape(len(extractions), len(rows))

    def entries(self, rows: Rows, extractions: Sequence[Extraction]) -> Entries:
        ends = offsets_of(self.sizes(rows, extractions).ravel())
        offsets = ends[np.arange(len(extractions))[:, None] * len(rows) + np.arange(len(rows) + 1)]
        has_values = any(self.blocks[extraction].has_values for extraction in extractions)
        columns = np.empty(ends[-1], np.int32)
        values = np.ones(ends[-1] if has_values else 0, np.float32)
        for extraction, (start, end) in zip(extractions, offsets[:, [0, -1]], strict=True):
            block, first_column = self.blocks[extraction], self.columns_of(extraction).start
            block.unpack(rows, first_column, columns[start:end], values[start:end])
        return Entries(offsets, columns, values)


def build_matrix(
    documents: Sequence[Document], extractions: Iterable[Extraction], extractor: Extractor
) -> Matrix:
    wanted = list(dict.fromkeys(extractions))
    counting = {each: replace(each, counted=True) for each in wanted}
    source_of = {each: counting[each] if counting[each] in wanted else each for each in wanted}
    sources = list(dict.fromkeys(source_of.values()))
    blocks = {source: Block() for source in sources if not source.encoding}
    vectors = {source: np.empty((0, 0), np.float16) for source in sources if source.encoding}
    is_large = sum(len(document.text) for document in documents) > WORTH_PROCESSES
    for parser in dict.fromkeys(source.parser for source in sources):
        alike = [source for source in sources if source.parser == parser]
        batches, done = extractor.batches(documents, alike), 0
        apart = is_large and any(FEATURES[source.type].slow for source in alike)
        for count, found in extractor.workers.local.imap(partial(_extract, alike), batches, apart):
            for source, findings in zip(alike, found, strict=True):
                if isinstance(findings, Occurrences):
                    blocks[source].add(findings)
                    continue
                if done == 0:
                    vectors[source] = np.empty((len(documents), findings.shape[1]), np.float16)
                vectors[source][done : done + count] = findings
            done += count
    keys_of = {source: block.finish() for source, block in blocks.items()}
    keys_of |= {source: dimension_keys(rows.shape[1]) for source, rows in vectors.items()}
    keys = [keys_of[source_of[each]] for each in wanted]
    origins = np.repeat(np.arange(len(keys), dtype=np.int16), list(map(len, keys)))
    block_of = {each: blocks[source] for each, source in source_of.items() if source in blocks}
    return Matrix(wanted, block_of, vectors, np.concatenate(keys), origins)


def _extract(
    extractions: list[Extraction], batch: Batch
) -> tuple[int, list[Occurrences | NDArray[np.float16]]]:
    """How many texts the batch has, and what each extraction finds in them."""
    found: list[Occurrences | NDArray[np.float16]] = []
    for extraction in extractions:
        findings = extraction.find(batch)
        if isinstance(findings, Vectors):
            found.append(findings.rows)
        elif extraction.counted:
            found.append(findings.occurrences())
        else:
            keys, offsets, _ = findings.occurrences()
            found.append(Occurrences(*without_repeats(keys, offsets)))
    return len(batch.texts), found
