"""Compiled loops that turn examples into weighted sparse rows.

The feature matrix holds no weights, since they differ between training sets. Rows are made from it
a batch at a time, so that a large corpus is never in memory twice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlitool.features.blocks import Floats as Floats
from nlitool.features.extraction import Extraction
from nlitool.features.keys import Offsets, offsets_of
from nlitool.features.vocabulary import Columns
from nlitool.systems.linear.examples import Examples
from nlitool.systems.system import Rows

BATCH_ENTRIES = 1_000_000
AS_IS, UNIT_GROUP, UNIT_TEXT, CENTRED = range(4)
RULE = np.dtype(
    [(name, np.int64) for name in ("counted", "has_repeats", "logarithm", "has_weights", "scaling")]
    + [("weight", np.float64)]
)
"""How one feature group is weighted."""
LOG_COUNTS = np.r_[0, 1 + np.log(np.arange(1, 256))].astype(np.float32)


class WeightedRows(NamedTuple):
    """A row for each example. The encoder's vectors are kept dense, which is many times faster.

    Without an encoder, `vectors` has no columns.
    """

    sparse: csr_array
    vectors: Floats
    vector_features: Columns
    """The feature that each column of `vectors` stands for."""

    def times(self, coefficients: Floats) -> Floats:
        return self.sparse @ coefficients + self.vectors @ coefficients[self.vector_features]

    def all_sparse(self) -> csr_array:
        count, width = self.vectors.shape
        if not width:
            return self.sparse
        columns, offsets = np.tile(self.vector_features, count), np.arange(count + 1) * width
        return self.sparse + csr_array((self.vectors.ravel(), columns, offsets), self.sparse.shape)


def row_sizes(examples: Examples, extractions: Sequence[Extraction]) -> Offsets:
    """The most entries that each example's row can have."""
    matrix = examples.matrix
    sparse = [each for each in extractions if each in matrix.blocks]
    totals = offsets_of(matrix.sizes(examples.rows, sparse).sum(axis=0))
    # An entry of a vector needs no column beside it, so it counts as half.
    dense = sum(matrix.vectors[each].shape[1] for each in extractions if each.encoding) // 2
    return np.diff(totals[examples.offsets]) + dense


def split_into_batches(
    examples: Examples, extractions: Sequence[Extraction], order: Rows
) -> list[Rows]:
    """Cut `order` into runs whose rows have a bounded size."""
    batch_numbers = np.cumsum(row_sizes(examples, extractions)[order]) // BATCH_ENTRIES
    return np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)


@njit(cache=True, nogil=True)
def _count_examples(offsets: Offsets, columns: Columns, numbers: Rows, tally: Columns) -> None:
    """A row of `tally` holds a column's count, and the number of the last example that had it."""
    for starts in offsets:
        for example, number in enumerate(numbers):
            for column in columns[starts[example] : starts[example + 1]]:
                tally[np.uint32(column), 0] += tally[np.uint32(column), 1] != number
                tally[np.uint32(column), 1] = number


def document_frequencies(examples: Examples, extractions: Sequence[Extraction]) -> Columns:
    """For each column of the matrix, how many examples have it. Other extractions count as 0.

    A block that two extractions share is counted once. Every example has all of a vector.
    """
    matrix = examples.matrix
    block_of = {each: matrix.blocks[each] for each in extractions if each in matrix.blocks}
    counted_for = {block: each for each, block in block_of.items()}
    distinct = list(counted_for.values())
    tally = np.zeros((len(matrix.keys), 2), np.int32)
    for batch in split_into_batches(examples, distinct, np.arange(len(examples))):
        offsets, columns, _ = examples[batch].entries(distinct)
        _count_examples(offsets, columns, batch + 1, tally)
    counts = np.zeros(len(tally), np.int32)
    for each in extractions:
        if each in block_of:
            counted = matrix.columns_of(counted_for[block_of[each]])
            counts[matrix.columns_of(each)] = tally[counted, 0]
        else:
            counts[matrix.columns_of(each)] = len(examples)
    return counts


@njit(cache=True, nogil=True, fastmath=True)
def _merge_repeats(values: Floats, columns: Columns, is_summed: bool, sums: Floats) -> int:
    """Keep each column once, and return how many there are. `sums` is scratch, and all zeros.

    Real values may sum to 0 on the way. Their column then stays twice, the second time with 0.
    """
    kept = np.uint64(0)
    for place in range(len(columns)):
        column = np.uint32(columns[place])
        before = sums[column]
        sums[column] = before + values[place]
        columns[kept] = column
        kept += np.uint64(before == 0)
    for place in range(int(kept)):
        column = np.uint32(columns[place])
        values[place] = sums[column] if is_summed else 1
        sums[column] = 0
    return int(kept)


@njit(cache=True, nogil=True)
def _keep_features(
    matrix_columns: Columns,
    matrix_values: Floats,
    column_map: Columns,
    columns: Columns,
    values: Floats,
) -> int:
    """Copy the entries that are features, and return how many there are."""
    # With no branch on the column, the processor fetches many from memory at once.
    for entry in range(len(matrix_columns)):
        columns[entry] = column_map[np.uint32(matrix_columns[entry])]
    kept = np.uint64(0)
    for entry in range(len(matrix_columns)):
        column = columns[entry]
        columns[kept], values[kept] = column, matrix_values[entry] if len(matrix_values) else 1
        kept += np.uint64(column >= 0)
    return int(kept)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fill_rows(
    matrix_offsets: Offsets,
    matrix_columns: Columns,
    matrix_values: Floats,
    text_counts: Offsets,
    rules: NDArray[np.void],
    column_map: Columns,
    weights: Floats,
    centres: Floats,
    values: Floats,
    columns: Columns,
    offsets: Columns,
    sums: Floats,
) -> None:
    """Fill `values`, `columns` and `offsets`. `sums` is scratch."""
    filled = 0
    for example, text_count in enumerate(text_counts):
        text_squares, unit_text_end = 0.0, filled
        for number, rule in enumerate(rules):
            start, end = matrix_offsets[number, example], matrix_offsets[number, example + 1]
            given = matrix_values[start : end if rule.counted else start]
            group, group_columns = values[filled:], columns[filled:]
            size = _keep_features(
                matrix_columns[start:end], given, column_map, group_columns, group
            )
            if rule.scaling == CENTRED:
                for place in range(size):
                    group[place] -= centres[np.uint32(group_columns[place])]
            if (rule.has_repeats and rule.scaling != CENTRED) or text_count > 1:
                size = _merge_repeats(group, group_columns[:size], rule.counted, sums)
            if rule.logarithm:
                for place in range(size):
                    count = group[place]
                    is_listed = count < len(LOG_COUNTS)
                    group[place] = LOG_COUNTS[np.uint32(count)] if is_listed else 1 + np.log(count)
            if rule.has_weights:
                for place in range(size):
                    group[place] *= weights[np.uint32(group_columns[place])]
            squares = np.float32(0)
            for place in range(size):
                squares += group[place] * group[place]
            scale, filled = rule.weight, filled + size
            if rule.scaling == UNIT_GROUP:
                scale /= np.sqrt(squares + 1e-30)
            elif rule.scaling == UNIT_TEXT:
                text_squares += squares * scale * scale
                unit_text_end = filled  # these groups come first, so they are one run
            elif rule.counted:
                scale /= text_count
            for place in range(size):
                group[place] *= np.float32(scale)
        if text_squares:
            values[offsets[example] : unit_text_end] /= np.float32(np.sqrt(text_squares))
        offsets[example + 1] = filled


def sparse_rows(
    examples: Examples,
    extractions: Sequence[Extraction],
    rules: NDArray[np.void],
    column_map: Columns,
    weights: Floats,
    centres: Floats,
) -> csr_array:
    """`column_map` has, for each column of the matrix, its column in these rows, or -1."""
    entries = examples.entries(extractions)
    values, columns = np.empty(len(entries.columns), np.float32), np.empty_like(entries.columns)
    offsets = np.zeros(len(examples) + 1, np.int32)
    _fill_rows(
        *entries,
        np.diff(examples.offsets),
        rules,
        column_map,
        weights,
        centres,
        values,
        columns,
        offsets,
        np.zeros_like(weights),
    )
    return csr_array((values, columns, offsets), (len(examples), len(weights)))


@njit(inline="always")
def _half_float(bits: np.uint16) -> np.float32:
    """A finite half-precision number. Numba has no such type, and NumPy converts it slowly."""
    sign, rest = np.uint32(bits & 0x8000), np.uint32(bits & 0x7FFF)
    # The exponents of the two precisions count from points that are 112 apart.
    return np.uint32(sign << 16 | rest << 13).view(np.float32) * np.float32(2.0**112)


@njit(cache=True, nogil=True)
def _fill_vectors(
    bits: NDArray[np.uint16],
    rows: Rows,
    offsets: Offsets,
    weights: Floats,
    centres: Floats,
    out: Floats,
) -> None:
    for example in range(len(out)):
        vector, texts = out[example], rows[offsets[example] : offsets[example + 1]]
        share = np.float32(1 / len(texts))
        for dimension in range(len(vector)):
            vector[dimension] = -centres[dimension] * weights[dimension]
        for text in texts:
            of_text = bits[text]
            for dimension in range(len(vector)):
                vector[dimension] += share * _half_float(of_text[dimension]) * weights[dimension]


def mean_vectors(
    examples: Examples, extraction: Extraction, weights: Floats, centres: Floats
) -> Floats:
    """The mean of the vectors of each example's texts, less `centres` and times `weights`."""
    bits = examples.matrix.vectors[extraction].view(np.uint16)
    vectors = np.empty((len(examples), bits.shape[1]), np.float32)
    _fill_vectors(bits, examples.rows, examples.offsets, weights, centres, vectors)
    return vectors
