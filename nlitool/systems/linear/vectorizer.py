"""The features that a training set keeps, and the weight that it gives each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nlitool.features.keys import SEED, Keys
from nlitool.features.matrix import Matrix
from nlitool.features.vocabulary import Columns, Vocabulary
from nlitool.systems.linear import rows
from nlitool.systems.linear.examples import Examples
from nlitool.systems.linear.rows import Floats, WeightedRows
from nlitool.systems.linear.settings import Group, LinearSettings
from nlitool.systems.system import Rows

GroupNumbers = NDArray[np.int16]

DIRECTIONS, MOST_FOR_WHITENING = 64, 2000
VECTORS_AT_ONCE = 256
WHITENING_FLOOR = 0.0013  # no main direction of the vectors keeps more of their variance
SCALINGS = {"none": rows.AS_IS, "group": rows.UNIT_GROUP, "text": rows.UNIT_TEXT}


@dataclass
class Vectorizer:
    """Turns examples into weighted rows. Each of the four arrays has one entry for each feature."""

    settings: LinearSettings
    keys: Keys
    groups: GroupNumbers
    weights: Floats
    centres: Floats
    damping: Floats | None = None
    """The directions to take out of the encoder's vector, each scaled by how far."""
    whitening: Floats | None = None
    """What a model of format 1 has instead: a square matrix that turns the vector."""
    _last_map: tuple[Keys, Columns] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        # Compiled code indexes these without checks, and they may come from a file.
        if {a.shape for a in (self.groups, self.weights, self.centres)} != {self.keys.shape}:
            raise ValueError("The arrays of a vectorizer differ in shape.")

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.keys ^ self.groups.astype(np.uint64) * SEED)

    def column_map(self, matrix: Matrix) -> Columns:
        """For each column of the matrix, the number of its feature, or -1."""
        if (last := self._last_map) and last[0] is matrix.keys:
            return last[1]
        groups, keys = identify(self.settings, matrix, np.arange(len(matrix.keys)))
        found = self._vocabulary.find(keys ^ groups.astype(np.uint64) * SEED)
        self._last_map = matrix.keys, found
        return found

    def weighted_rows(self, examples: Examples, groups: Sequence[Group] = ()) -> WeightedRows:
        """With `groups`, the features of all others are left empty."""
        groups = groups or self.settings.groups
        sparse = self._sparse_rows(examples, [each for each in groups if each.kind != "vector"])
        features = self.vector_features(examples.matrix, groups)
        if not len(features):
            return WeightedRows(sparse, np.empty((len(examples), 0), np.float32), features)
        [group] = [each for each in groups if each.kind == "vector"]
        extraction = group.extraction(self.settings.parser)
        vectors = rows.mean_vectors(
            examples, extraction, self.weights[features], self.centres[features]
        )
        return WeightedRows(sparse, self._damped(vectors, group.weighting.weight), features)

    def vector_features(self, matrix: Matrix, groups: Sequence[Group]) -> Columns:
        """The feature of each dimension of these groups' encoder. A cutoff keeps all or none."""
        for group in groups:
            if group.kind == "vector":
                columns = matrix.columns_of(group.extraction(self.settings.parser))
                features = self.column_map(matrix)[columns]
                return features[features >= 0]
        return np.empty(0, np.int32)

    def in_batches(self, examples: Examples) -> Iterator[WeightedRows]:
        extractions = self.settings.group_extractions()
        for batch in rows.split_into_batches(examples, extractions, np.arange(len(examples))):
            yield self.weighted_rows(examples[batch])

    def transform(self, examples: Examples) -> csr_array:
        return self.weighted_rows(examples).all_sparse()

    def transform_in_batches(self, examples: Examples) -> Iterator[csr_array]:
        return (batch.all_sparse() for batch in self.in_batches(examples))

    def _sparse_rows(self, examples: Examples, groups: list[Group]) -> csr_array:
        matrix, scaling = examples.matrix, SCALINGS[self.settings.classifier.unit_length]
        groups = sorted(groups, key=lambda group: group.kind == "measure")
        extractions = [group.extraction(self.settings.parser) for group in groups]
        rules = [
            (
                extraction.counted,
                matrix.has_repeats(extraction),
                group.weighting.values == "log" and group.kind == "presence",
                group.weighting.idf or group.kind == "measure",
                rows.CENTRED if group.kind == "measure" else scaling,
                group.weighting.weight,
            )
            for group, extraction in zip(groups, extractions, strict=True)
        ]
        return rows.sparse_rows(
            examples,
            extractions,
            np.array(rules, rows.RULE),
            self.column_map(matrix),
            self.weights,
            self.centres,
        )

    def _damped(self, vectors: Floats, length: float) -> Floats:
        if self.damping is not None:
            for some in np.array_split(vectors, len(vectors) // VECTORS_AT_ONCE + 1):
                some -= some @ self.damping.T @ self.damping
        elif self.whitening is not None:
            vectors = (vectors @ self.whitening).astype(np.float32)
        else:
            return vectors
        vectors *= length / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + 1e-9)
        return vectors


def identify(settings: LinearSettings, matrix: Matrix, columns: Rows) -> tuple[GroupNumbers, Keys]:
    """For some columns of the matrix, the recipe's group (or -1) and the key."""
    numbers = {extraction: n for n, extraction in enumerate(settings.group_extractions())}
    groups = np.array([numbers.get(each, -1) for each in matrix.extractions], np.int16)
    return groups[matrix.origins[columns]], matrix.keys[columns]


def unweighted(settings: LinearSettings, group: Group, matrix: Matrix) -> Vectorizer:
    """Gives one group's values as they are, in the columns that they have in the matrix."""
    group = replace(group, weighting=replace(group.weighting, weight=1))
    classifier = replace(settings.classifier, unit_length="none")
    settings, width = replace(settings, groups=(group,), classifier=classifier), len(matrix.keys)
    ones, zeros = np.ones(width, np.float32), np.zeros(width, np.float32)
    vectorizer = Vectorizer(settings, matrix.keys, matrix.origins, ones, zeros)
    vectorizer._last_map = matrix.keys, np.arange(width, dtype=np.int32)
    return vectorizer


def fit_vectorizer(settings: LinearSettings, examples: Examples) -> Vectorizer:
    """Apply each group's cutoff, idf and scaling, as these examples set them."""
    matrix = examples.matrix
    counts = rows.document_frequencies(examples, settings.group_extractions())
    cutoffs = np.array([group.weighting.cutoff for group in settings.groups])
    kept = np.flatnonzero(counts >= cutoffs.min())
    kept = kept[counts[kept] >= cutoffs[identify(settings, matrix, kept)[0]]]
    # Frequent features go first, where their coefficients stay in the processor's cache.
    kept = kept[np.argsort(-np.log2(counts[kept]).astype(np.int8), kind="stable")]
    groups, keys = identify(settings, matrix, kept)
    has_idf = np.array([group.weighting.idf for group in settings.groups])[groups]
    idf = np.log((1 + len(examples)) / (1 + counts[kept])) + 1
    weights = np.where(has_idf, idf, 1).astype(np.float32)
    vectorizer = Vectorizer(settings, keys, groups, weights, np.zeros_like(weights))

    column_map = np.full(len(counts), -1, np.int32)
    column_map[kept] = np.arange(len(kept))
    vectorizer._last_map = matrix.keys, column_map
    for group in settings.groups:
        if group.kind == "measure":
            _scale_measures(
                vectorizer, column_map, unweighted(settings, group, matrix).transform(examples)
            )
        elif group.kind == "vector":
            sample = examples[np.arange(0, len(examples), -(-len(examples) // MOST_FOR_WHITENING))]
            _, vectors, columns = unweighted(settings, group, matrix).weighted_rows(sample)
            if (features := column_map[columns]).min() >= 0:
                _whiten_vectors(vectorizer, features, vectors)
    return vectorizer


def _scale_measures(vectorizer: Vectorizer, column_map: Columns, raw: csr_array) -> None:
    """Give each measure a mean of 0 and a range of 1."""
    features = column_map[raw.indices]
    for feature in np.unique(features[features >= 0]):
        values = raw.data[features == feature]
        vectorizer.centres[feature] = values.mean()
        vectorizer.weights[feature] = 1 / (np.ptp(values) or 1)


def _whiten_vectors(vectorizer: Vectorizer, features: Columns, vectors: Floats) -> None:
    """Standardise the encoder's dimensions, and find the main directions, which are topics."""
    means = vectors.mean(axis=0)
    vectors -= means
    variances = np.einsum("ij,ij->j", vectors, vectors) / len(vectors)
    deviations = np.sqrt(variances)
    scales = 1 / (deviations + 0.05 * deviations.mean() + 1e-6)  # some neurons hardly ever fire
    vectorizer.centres[features], vectorizer.weights[features] = means, scales
    vectors *= scales
    basis = np.random.default_rng(0).standard_normal((len(vectors), DIRECTIONS), np.float32)
    projections = np.linalg.qr(vectors @ (basis.T @ vectors).T)[0].T @ vectors
    squares, rotation = np.linalg.eigh((projections @ projections.T).astype(float))
    floor = WHITENING_FLOOR * len(vectors) * (variances @ scales**2) + 1e-9
    squares = squares.clip(1e-6 * floor)
    kept_shares = np.sqrt(floor / (squares + floor))
    turning = rotation * np.sqrt((1 - kept_shares) / squares)
    vectorizer.damping = turning.T.astype(np.float32) @ projections
