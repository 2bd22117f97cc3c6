"""Why one text got its predicted L1 and not the next most likely."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corpora.document import Document
from corpora.errors import UsageError
from nlitool.analysis.explanation.inspection import Inspection, Top
from nlitool.features.extraction import Extractor
from nlitool.models.model import Model
from nlitool.models.model_file import load_model
from nlitool.models.predicting import predict
from nlitool.parallel import Workers
from nlitool.result import Result
from nlitool.systems.linear.classifier import LinearClassifier
from nlitool.systems.system import Scores


@dataclass(frozen=True)
class Reason:
    """`weight` is above 0 for the predicted L1, and below 0 for the runner-up."""

    feature: str
    group: str
    weight: float
    context: str | None


@dataclass(frozen=True)
class TextExplanation(Result):
    """Weights are on one scale, on which the strongest of the `reasons` has 100.

    Attributes:
        parts: The weight of each whole feature group, or of each member of an ensemble.
        votes: The L1 that each member predicts by itself.
        doubt: Why `predict` distrusts the prediction, if it does.
    """

    l1: str
    runner_up: str
    probabilities: dict[str, float]
    reasons: list[Reason]
    parts: dict[str, float]
    votes: dict[str, str]
    doubt: str | None
    signature: str


def explain_text(
    model: Model | str | os.PathLike[str],
    text: str,
    *,
    top: Top = 10,
    features: str | Sequence[str] = (),
) -> TextExplanation:
    """The features that decided between the two likeliest L1s of a text. See `explain`."""
    model = model if isinstance(model, Model) else load_model(model)
    if not (document := Document.create("", "", text, None)).text:
        raise UsageError("The text to explain is empty.")
    inspection = Inspection(model, [document], features, Extractor(Workers(1)))
    [prediction] = predict(model, [text], always=True)
    classifier, members = inspection.classifier, inspection.members
    probabilities = prediction.probabilities
    l1, runner_up, *_ = sorted(probabilities, key=lambda name: -probabilities[name])

    def lead(scores: Scores) -> Scores:
        return scores[..., model.l1s.index(l1)] - scores[..., model.l1s.index(runner_up)]

    weights: Scores = np.zeros(len(inspection.matrix.keys))
    for member in members:
        columns, coefficients, values = inspection.terms(member, np.zeros(1, np.int64))
        weights[columns] += lead(coefficients) * values[:, 0]
    votes = {}
    if isinstance(classifier, LinearClassifier):
        names = [group.name for group in inspection.settings.groups]
        sums = np.bincount(inspection.matrix.origins, weights, len(names))
        parts = dict(zip(names, sums, strict=True))
        if intercept := lead(classifier.by_l1(classifier.intercepts)):
            parts["(intercept)"] = intercept
    else:
        parts = {member.name: lead(member.effect)[0] for member in members}
        votes = {member.name: model.l1s[member.scores.argmax()] for member in members}
    weights = inspection.pooled(weights)
    chosen = np.r_[inspection.top(weights, top), inspection.top(-weights, (top + 1) // 2)[::-1]]
    largest = np.abs(weights[chosen]).max(initial=0) or 1
    reasons = [
        Reason(found.name, found.group, 100 * float(weights[column] / largest), found.context)
        for column, found in zip(chosen, inspection.occurrences(0, chosen), strict=True)
    ]
    return TextExplanation(
        l1=l1,
        runner_up=runner_up,
        probabilities=probabilities,
        reasons=reasons,
        parts={name: 100 * float(weight / largest) for name, weight in parts.items()},
        votes=votes,
        doubt=prediction.doubt,
        signature=model.signature,
    )
