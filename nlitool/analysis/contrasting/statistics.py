"""Comparing the rates of features in two groups of writers, in several corpora at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.special import ndtr, ndtri, stdtr, stdtrit

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

CONFIDENCE = 0.95
TINY = 1e-200
# The one-sided p value that each corpus must reach by itself. A feature that differs in one corpus
# only is let through by a single other corpus more easily than by several.
CONFIRMED_BY_TWO, CONFIRMED_BY_MORE = 0.025, 0.05


class Usage(NamedTuple):
    """A row for each writer: how often they use each feature, and how much they wrote."""

    counts: csc_array
    sizes: Values


class Difference(NamedTuple):
    """For each feature, how a group differs from the group that it is set against, in one corpus.

    Attributes:
        log_ratio, margin: The logarithm of the ratio of the rates, and half of its interval.
        z: The evidence for a difference of the rates, on the scale of the normal distribution.
    """

    rate: Values
    rate_against: Values
    log_ratio: Values
    margin: Values
    z: Values


def compare_rates(usage: Usage, group: Mask, against: Mask) -> Difference:
    """The errors come from the variation between writers, so a writer's habit counts once."""
    counts, sizes = usage
    squares = csc_array((counts.data**2, counts.indices, counts.indptr), counts.shape)

    def squared_residuals(rate: Values, weights: Values) -> Values:
        """The weighted sum over writers of (count - rate * size) ** 2."""
        products = (weights * sizes) @ counts
        return (weights @ squares - 2 * rate * products + rate**2 * (weights @ sizes**2)).clip(0)

    def estimate(writers: Mask) -> tuple[Values, Values]:
        """A group's rate, and its variance by the jackknife."""
        total = sizes[writers].sum()
        rate = writers.astype(float) @ counts / total
        weights = np.zeros(len(sizes))
        weights[writers] = 1 / (total - sizes[writers]) ** 2
        # A readability grade can be negative. It has no ratio then, and comes out as not reliable.
        return rate.clip(0), squared_residuals(rate, weights)

    rate, variance = estimate(group)
    rate_against, variance_against = estimate(against)
    size, size_against = sizes[group].sum(), sizes[against].sum()

    # The groups' own variances are too small where a rare feature happens to be absent from a
    # small group, and the pooled one where it happens to be present. The weaker result is safe.
    pooled_rate = (rate * size + rate_against * size_against) / (size + size_against)
    pooled = squared_residuals(pooled_rate, (group | against).astype(float)) / (size * size_against)
    # Rounding alone must not separate two groups whose writers all have one rate.
    pooled_t = (rate - rate_against) / np.maximum(np.sqrt(pooled), 1e-6 * pooled_rate + TINY)
    # The square root of a count is less skewed than the count.
    root_variance = (variance / (rate + TINY) + variance_against / (rate_against + TINY)) / 4
    separate_t = (np.sqrt(rate) - np.sqrt(rate_against)) / np.sqrt(root_variance + TINY)
    t = np.where(abs(separate_t) < abs(pooled_t), separate_t, pooled_t)
    freedom = min(group.sum(), against.sum()) - 1
    z = -np.sign(t) * ndtri(stdtr(freedom, -abs(t)).clip(TINY))

    log_rate, log_variance = _logarithm(rate, variance, size)
    log_against, log_variance_against = _logarithm(rate_against, variance_against, size_against)
    margin = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(log_variance + log_variance_against)
    return Difference(rate, rate_against, log_rate - log_against, margin, z)


def _logarithm(rate: Values, variance: Values, size: float) -> tuple[Values, Values]:
    """A feature that a group never uses counts as half an occurrence, with a variance of 2."""
    positive = np.where(rate > 0, rate, 0.5 / size)
    return np.log(positive), np.where(rate > 0, variance / positive**2, 2)


def two_sided_p(z: Values) -> Values:
    return 2 * ndtr(-abs(z))


def is_confirmed(z: Values) -> Mask:
    """Whether all corpora, which are the rows of `z`, show a difference in one direction."""
    needed = -ndtri(CONFIRMED_BY_TWO if len(z) <= 2 else CONFIRMED_BY_MORE)
    return (z >= needed).all(axis=0) | (z <= -needed).all(axis=0)


def combined_p(z: Values, related: Mask) -> Values:
    """Stouffer's method. Two corpora that are `related` are taken to repeat one another."""
    return two_sided_p(z.sum(axis=0) / np.sqrt(related.sum()))


def mean_ratio(log_ratios: Values, margins: Values, related: Mask) -> list[float]:
    """The geometric mean of some corpora's ratios, and the bounds of its interval."""
    margin = np.sqrt(margins @ related @ margins) / len(margins)
    return np.exp(log_ratios.mean() + np.array([0, -margin, margin])).tolist()


def smallest_p(z: Values) -> Values:
    """The p value of the corpus with the clearest difference, with Bonferroni's correction."""
    return (len(z) * two_sided_p(z).min(axis=0)).clip(max=1)


def q_values(p_values: Sequence[Values]) -> Values:
    """Benjamini and Hochberg's false discovery rates, over the features of all groups together."""
    from scipy.stats import false_discovery_control  # too slow to load for the help

    p = np.array(p_values)
    return false_discovery_control(p, axis=None).reshape(p.shape) if p.size else p
