"""Self-training: each text of a batch borrows from the predictions for texts that resemble it.

Texts by writers of one L1 resemble each other a little, in very many words. Two other kinds of
resemblance are much stronger and would take over, so both are set aside: topics, which are the
directions that hold most of the batch's variance, and names, which are the single words that go
most closely with one predicted L1.
"""

import numpy as np
from scipy.sparse import csr_array

from nlitool.systems.adaptation import Shares, shifts, softmax
from nlitool.systems.linear.examples import Examples
from nlitool.systems.linear.settings import Group, LinearSettings, Weighting
from nlitool.systems.linear.vectorizer import fit_vectorizer
from nlitool.systems.system import Scores

FEWEST_TEXTS = 100  # a smaller batch has too little to teach
AMPLE_FOR_EACH_L1 = 60  # with fewer texts, the batch counts for less
MOST_TEXTS = 5000  # a larger batch is taken in random parts
DIRECTIONS, POWER_STEPS = 16, 8
CHANCE_VARIANCE = 1.5  # what a direction holds by chance; each text has the variance 1
TOPIC_SHARE = 0.0035  # a direction with this share of the variance is damped by half
NAME_Z_SCORE = 8  # a word that goes with one L1 by this many standard errors is damped by half
TEMPERATURE = 0.3


def word_settings(parser: str) -> LinearSettings:
    """How texts are compared. `default` has this group too, so it is not extracted twice."""
    options = {"shortest": 1, "longest": 2, "lowercase": True}
    return LinearSettings((Group("word", "word", options, Weighting(idf=True)),), parser)


def _centred(values: Scores) -> Scores:
    return (values - values.mean(axis=0)).astype(np.float32)


def _standardised(scores: Scores) -> Scores:
    centred = _centred(scores)
    return centred / (centred.std() or 1)


class Similarities:
    """The similarity of each two texts, as products with their rows: the table is never made."""

    def __init__(self, rows: csr_array, rng: np.random.Generator) -> None:
        self.rows = rows
        self.squares = csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
        self.word_means, self.word_squares = rows.mean(axis=0), self.squares.sum(axis=0)
        basis = rng.standard_normal((rows.shape[0], DIRECTIONS), np.float32)
        for _ in range(POWER_STEPS):
            basis = np.linalg.qr(_centred(rows @ (rows.T @ _centred(basis))))[0]
        projections = rows.T @ _centred(basis)
        variances, rotation = np.linalg.eigh(projections.T @ projections)
        self.directions = basis @ rotation
        excess = ((variances - CHANCE_VARIANCE).clip(0) / rows.shape[0] / TOPIC_SHARE) ** 4
        self.damping = excess / (1 + excess)
        # A strong direction that is no topic counts only as much as the weakest of them.
        self.changes = variances.min() * (1 - self.damping) - variances

    def _along(self, factors: Scores, values: Scores) -> Scores:
        return self.directions @ (factors[:, None] * (self.directions.T @ values))

    def without_topics(self, values: Scores) -> Scores:
        return values - self._along(self.damping, values)

    def votes(self, probabilities: Scores) -> Scores:
        """For each text, the other texts' probabilities, weighted by their similarity to it."""
        centred = self.without_topics(_centred(probabilities))
        by_word = self.rows.T @ centred
        z_scores = by_word.max(axis=1).clip(0) / (np.sqrt(self.word_squares) * centred.std() + 1e-9)
        kept = 1 / (1 + (z_scores / NAME_Z_SCORE) ** 8)
        changes = self.changes * np.average(kept, weights=self.word_squares)
        of_all = _centred(self.rows @ (by_word * kept[:, None])) + self._along(changes, centred)
        to_mean = self.rows @ (kept * self.word_means)
        to_itself = self.squares @ kept - 2 * to_mean + to_mean.mean()
        to_itself += self.directions**2 @ changes
        return self.without_topics(of_all - to_itself[:, None] * centred)


def _decisiveness(scores: Scores) -> float:
    """How far the best L1 stands out. The more a source of scores knows, the further it does."""
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return float((best - second).mean() / (np.sqrt(scores.var(axis=1).mean()) + 1e-9) + 1e-9)


def _improved(similarities: Similarities, scores: Scores, expected: Shares) -> Scores:
    def votes_from(current: Scores) -> Scores:
        shifted = current + shifts(current, expected, np.full(8, TEMPERATURE))
        return _standardised(similarities.votes(softmax(shifted / TEMPERATURE)))

    votes, (texts, l1s) = votes_from(scores), scores.shape
    # A model that is already good on this corpus has little to learn from the votes.
    weight = min(_decisiveness(votes) / _decisiveness(scores), 1) ** 6
    weight *= min(texts / l1s / AMPLE_FOR_EACH_L1, 1)
    votes = votes_from(_standardised(scores + weight * votes))
    return _standardised(scores + weight * votes)


def self_train(
    settings: LinearSettings, examples: Examples, scores: Scores, expected: Shares, seed: int
) -> Scores:
    """Better scores on the scale of the old ones; their intercepts are still to be moved."""
    rng, improved = np.random.default_rng(seed), _standardised(scores)
    if not improved.any():
        return scores
    for part in np.array_split(rng.permutation(len(scores)), -(-len(scores) // MOST_TEXTS)):
        rows = fit_vectorizer(settings, examples[part]).transform(examples[part])
        if rows.nnz:
            improved[part] = _improved(Similarities(rows, rng), improved[part], expected)
    return improved * _centred(scores).std()
