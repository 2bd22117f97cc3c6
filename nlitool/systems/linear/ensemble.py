"""Classifiers that consist of others: ensembles, and sub-models for prompts or levels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError
from corpora.files.destination import replacing
from corpora.sampling import numbered, writer_folds
from nlitool.systems.linear.classifier import LinearClassifier, fit_linear
from nlitool.systems.linear.examples import Examples, TrainingSet
from nlitool.systems.linear.meta import Forest, Polynomial, fit_meta
from nlitool.systems.linear.settings import LinearSettings
from nlitool.systems.system import Labels, Scores


@dataclass
class Stack:
    """A meta-classifier over one classifier for each feature group, or for each corpus."""

    members: list[LinearClassifier]
    meta: Polynomial | Forest
    _meta_training_set: tuple[Scores, Labels] = field(init=False, repr=False)

    def scores(self, examples: Examples) -> Scores:
        return self.meta.scores(np.hstack(self.inputs(examples)))

    def inputs(self, examples: Examples) -> list[Scores]:
        return [_meta_inputs(member, examples) for member in self.members]

    def write_arff(self, l1s: Sequence[str], path: str | os.PathLike[str]) -> None:
        """Write what the meta-classifier was trained on, in Weka's format."""
        names = ["".join(letter if letter.isalnum() else "_" for letter in l1) for l1 in l1s]
        members = range(1, len(self.members) + 1)
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
            file.write("@relation nlitool\n\n")
            file.writelines(f"@attribute member{n}_{l1} numeric\n" for n in members for l1 in names)
            file.write(f"@attribute l1 {{{','.join(names)}}}\n\n@data\n")
            for inputs, label in zip(*self._meta_training_set, strict=True):
                file.write(",".join(f"{value:.6g}" for value in inputs) + f",{names[label]}\n")


@dataclass
class Routed:
    """A sub-model for each prompt or level. Texts of any other go to the general model."""

    settings: LinearSettings
    general: LinearClassifier | Stack
    special: dict[str, LinearClassifier | Stack]

    def scores(self, examples: Examples) -> Scores:
        scores, routes = self.general.scores(examples), _routes(self.settings, examples)
        for route, model in self.special.items():
            if (is_routed := routes == route).any():
                scores[is_routed] = model.scores(examples[is_routed])
        return scores


AnyClassifier = LinearClassifier | Stack | Routed


def _meta_inputs(member: LinearClassifier, examples: Examples) -> Scores:
    margins, kind = member.scores(examples), member.settings.ensemble.inputs
    if kind == "decisions":
        return np.eye(member.l1_count)[margins.argmax(axis=1)]
    if kind == "probabilities":  # as LIBLINEAR makes them
        odds = 1 / (1 + np.exp(-margins.astype(float).clip(-50, 50)))
        return odds / odds.sum(axis=1, keepdims=True)
    return margins


def _folds(training: TrainingSet, count: int) -> list[NDArray[np.bool_]]:
    """Which texts each fold holds out. A writer is in one fold, unless there is no other."""
    writers = numbered(document.author for document in training.examples.documents)
    if len(set(writers)) == 1:
        writers = list(range(len(writers)))
    folds = np.array(writer_folds(training.labels.tolist(), writers, [1] * count, training.seed))
    if len(set(folds)) < 2 or len(set(training.labels)) < 2:
        raise NliError("An ensemble needs several writers of each of two L1s. Train on more texts.")
    return [folds == fold for fold in np.unique(folds)]


def _fit_stack(settings: LinearSettings, training: TrainingSet) -> Stack:
    """No input of the meta-classifier comes from a member that was trained on that text."""
    variants = [replace(settings, groups=(group,)) for group in settings.groups]
    other_corpora: list[TrainingSet] = []
    if settings.ensemble.members == "corpora":
        corpora = np.array(numbered(document.corpus for document in training.examples.documents))
        variants = [settings]
        training, *other_corpora = (training[corpora == corpus] for corpus in np.unique(corpora))
    folds = _folds(training, settings.ensemble.folds)

    def fit_member(variant: LinearSettings) -> tuple[LinearClassifier, Scores]:
        inputs = np.empty((len(training.labels), training.l1_count))
        for held_out in folds:
            member = fit_linear(variant, training[~held_out])
            inputs[held_out] = _meta_inputs(member, training.examples[held_out])
        return fit_linear(variant, training), inputs

    fitted = list(training.workers.local.imap(fit_member, variants))
    for corpus in other_corpora:
        member = fit_linear(settings, corpus)
        fitted.append((member, _meta_inputs(member, training.examples)))
    inputs, labels = np.hstack([inputs for _, inputs in fitted]), training.labels
    kind, balanced = settings.ensemble.meta, settings.classifier.balanced
    meta = fit_meta(kind, inputs, labels, training.l1_count, balanced, training.seed)
    stack = Stack([member for member, _ in fitted], meta)
    stack._meta_training_set = inputs, labels
    return stack


def _routes(settings: LinearSettings, examples: Examples) -> NDArray[Any]:
    together = [value.casefold() for value in settings.training.together]
    attribute = settings.training.sub_models
    values = ((getattr(document, attribute) or "").casefold() for document in examples.documents)
    return np.array([together[0] if value in together else value for value in values], object)


def fit_classifier(settings: LinearSettings, training: TrainingSet) -> AnyClassifier:
    fit = fit_linear if settings.ensemble.members == "none" else _fit_stack
    if (attribute := settings.training.sub_models) == "none":
        return fit(settings, training)
    routes = _routes(settings, training.examples)
    if not any(routes):
        raise NliError(
            f"The recipe trains a sub-model for each {attribute}, and the training texts have "
            'none. Set training.sub_models = "none".'
        )
    parts = {route: training[routes == route] for route in sorted(set(routes) - {""})}
    special = {r: fit(settings, part) for r, part in parts.items() if len(set(part.labels)) > 1}
    return Routed(settings, fit(settings, training), special)
