"""Turning any system's scores into probabilities that hold on another corpus.

The constants are checked by `python -m benchmarks.calibration`.
"""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveFloat

from nlitool.systems.adaptation import RULED_OUT, softmax
from nlitool.systems.held_out import HeldOut
from nlitool.systems.system import Rows, Scores, scored_rows

COARSE_FACTORS, FINE_FACTORS = np.geomspace(0.02, 50, 41), np.geomspace(0.5, 2, 71)
"""By these the temperature is tried higher and lower, from the usual spread of a text's scores."""
LENGTH_POWERS = np.linspace(-0.6, 0.4, 11)
USUAL_LENGTH_POWER, LENGTH_POWER_DEVIATION = 0.1, 0.15
"""The prior, which decides where the training texts are all about equally long."""
MOST_LENGTH_RATIO = 4
LABEL_NOISE = 0.08
"""Even a system that is flawless on its own corpus errs on another."""
WIDEST_SPREAD = 1.5
"""Scores that lie much further apart than usual come of an odd text, not of better evidence."""
NOVELTY = 0.75
"""How fast the temperature rises with a text's excess of rare words."""
ADAPTED_GAIN = 1.3
"""Adapting to a batch undoes part of the harm that a new corpus does, so scores mean more."""


@dataclass(frozen=True)
class Calibration:
    """By default, the scores are taken for log probabilities.

    Attributes:
        length_power: Above 0 if the same scores mean more for a longer text, and below 0 for a
            system whose scores grow with the text's length.
    """

    temperature: PositiveFloat = 1.0
    widest_spread: float | None = None
    usual_tokens: PositiveFloat = 1.0
    length_power: float = 0.0
    adapted_gain: PositiveFloat = 1.0

    @classmethod
    def fit(cls, held_out: HeldOut) -> "Calibration":
        """The one that best fits held-out writers, with each L1 counting alike."""
        answered = scored_rows(held_out.scores)
        if not answered.any():
            return cls()
        scores = held_out.scores[answered].astype(float)
        labels, tokens = held_out.labels[answered], held_out.tokens[answered]
        texts, classes = scores.shape
        noise = LABEL_NOISE + 1 / (texts + 1)
        targets = (1 - noise) * np.eye(classes)[labels] + noise / classes
        targets *= texts / len(set(labels)) / np.bincount(labels)[labels, None]

        def log_posterior(candidate: Calibration) -> float:
            likelihood = (targets * np.log(candidate.probabilities(scores, tokens) + 1e-12)).sum()
            deviations = (candidate.length_power - USUAL_LENGTH_POWER) / LENGTH_POWER_DEVIATION
            return float(likelihood - deviations**2 / 2)

        spread = float(np.median(_spread(scores))) or 1.0
        usual_tokens = float(np.median(tokens)) or 1.0
        best = cls(spread, WIDEST_SPREAD * spread, usual_tokens, USUAL_LENGTH_POWER, ADAPTED_GAIN)

        def best_with(name: str, values: Scores) -> Calibration:
            return max((replace(best, **{name: v}) for v in values.tolist()), key=log_posterior)

        best = best_with("temperature", best.temperature * COARSE_FACTORS)
        best = best_with("length_power", LENGTH_POWERS)
        return best_with("temperature", best.temperature * FINE_FACTORS)

    def probabilities(self, scores: Scores, tokens: Rows, novelty: Scores | float = 0) -> Scores:
        lengths = (tokens / self.usual_tokens).clip(1 / MOST_LENGTH_RATIO, MOST_LENGTH_RATIO)
        temperatures = self.temperature * np.exp(NOVELTY * novelty) / lengths**self.length_power
        if self.widest_spread:
            temperatures *= np.hypot(1, _spread(scores) / self.widest_spread)
        return softmax(scores / temperatures[:, None])


def _spread(scores: Scores) -> Scores:
    """The standard deviation of each text's scores, but for L1s that are ruled out."""
    spread: Scores = scores.std(axis=1, where=~(scores < RULED_OUT / 2))
    return spread
