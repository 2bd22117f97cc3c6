"""One linear classifier over a recipe's feature groups."""

from dataclasses import dataclass, replace

import numpy as np

from corpora.sampling import join_short
from nlitool.systems.linear.background import correction
from nlitool.systems.linear.examples import Examples, TrainingSet
from nlitool.systems.linear.rows import Floats, document_frequencies
from nlitool.systems.linear.settings import WORD_TYPES, LinearSettings
from nlitool.systems.linear.solver import solve
from nlitool.systems.linear.targets import pair_signs, targets_and_costs
from nlitool.systems.linear.vectorizer import Vectorizer, fit_vectorizer, unweighted
from nlitool.systems.system import Scores


@dataclass
class LinearClassifier:
    vectorizer: Vectorizer
    l1_count: int
    coefficients: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        l1s = self.l1_count
        width = l1s * (l1s - 1) // 2 if self.is_pairwise else l1s
        shapes = self.coefficients.shape, self.intercepts.shape
        if shapes != ((len(self.vectorizer.keys), width), (width,)):
            raise ValueError("The coefficients do not fit the features and the L1s.")

    @property
    def settings(self) -> LinearSettings:
        return self.vectorizer.settings

    @property
    def is_pairwise(self) -> bool:
        return self.settings.classifier.scheme == "one-against-one"

    def scores(self, examples: Examples) -> Scores:
        batches = self.vectorizer.in_batches(examples)
        margins = np.vstack([rows.times(self.coefficients) for rows in batches]) + self.intercepts
        if not self.is_pairwise:
            return margins
        # Votes decide, and the summed margins break ties, as in scikit-learn.
        votes, sums = (self.by_l1(np.sign(margins)) + self.l1_count - 1) / 2, self.by_l1(margins)
        return votes + sums / (3 * (np.abs(sums) + 1))

    def by_l1(self, values: Floats) -> Floats:
        """A column for each L1: under one-against-one, the sum over its pairs."""
        return values @ pair_signs(self.l1_count).T if self.is_pairwise else values


def _join_short_texts(settings: LinearSettings, training: TrainingSet) -> TrainingSet:
    documents, labels = training.examples.documents, training.labels
    size, families = settings.training.join, settings.training.join_only
    keys = [(label, each.corpus) for label, each in zip(labels.tolist(), documents, strict=True)]
    tokens = [
        size if families and (each.family or each.corpus) not in families else each.tokens
        for each in documents
    ]
    groups = join_short(keys, tokens, size, training.seed)
    labels = labels[[group[0] for group in groups]]
    return replace(training, examples=training.examples.joined(groups), labels=labels)


def likeness(settings: LinearSettings, examples: Examples, test_examples: Examples) -> Scores:
    """For each example, the sum over its distinct words of how many test texts have the word."""
    counts = document_frequencies(test_examples, [WORD_TYPES.extraction(settings.parser)])
    batches = unweighted(settings, WORD_TYPES, examples.matrix).transform_in_batches(examples)
    return np.concatenate([rows @ counts for rows in batches])


def select_like_test_texts(settings: LinearSettings, training: TrainingSet) -> TrainingSet:
    """Brooke and Hirst's selection: each L1 loses the share `discard` that is least alike."""
    if training.test_examples is None:
        return training
    alike = likeness(settings, training.examples, training.test_examples)
    ranked, kept = np.argsort(alike, kind="stable"), []
    for label in np.unique(training.labels):
        of_l1 = ranked[training.labels[ranked] == label]
        kept.append(of_l1[int(settings.training.discard * len(of_l1)) :])
    return training[np.sort(np.concatenate(kept))]


def fit_linear(settings: LinearSettings, training: TrainingSet) -> LinearClassifier:
    if settings.training.join:
        training = _join_short_texts(settings, training)
    training = select_like_test_texts(settings, training)
    vectorizer = fit_vectorizer(settings, training.examples)
    solved = solve(vectorizer, training, *targets_and_costs(settings.classifier, training))
    classifier = LinearClassifier(vectorizer, training.l1_count, solved[:-1], solved[-1])
    if training.background is not None:
        rows = vectorizer.weighted_rows(training.background)
        margins = rows.times(classifier.coefficients) + classifier.intercepts
        if not classifier.is_pairwise:
            margins -= margins.mean(axis=1, keepdims=True)
        classifier.coefficients -= correction(rows, margins)
    return classifier
