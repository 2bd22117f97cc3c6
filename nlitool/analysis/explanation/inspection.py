"""A linear model applied to some texts: its features' weights there, their names and contexts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, cast

import numpy as np

from corpora.document import Document
from corpora.errors import UsageError, suggestion
from corpora.options import Option
from corpora.sampling import numbered
from corpora.selection import Names, split_names
from nlitool.features.extraction import Extractor
from nlitool.features.keys import SEED
from nlitool.features.prepare import prepare_documents
from nlitool.models.model import Model
from nlitool.systems.linear.classifier import LinearClassifier
from nlitool.systems.linear.ensemble import Stack
from nlitool.systems.linear.examples import Examples
from nlitool.systems.linear.settings import LinearSettings
from nlitool.systems.linear.system import FeatureSource, FittedLinear, LinearSystem
from nlitool.systems.linear.top_features import Feature, describe_features, readable_groups
from nlitool.systems.linear.vectorizer import identify
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Labels, Rows, Scores

Top = Annotated[int, Option("How many features to show for each L1.", minimum=1, maximum=1000)]
BEFORE, AFTER = 30, 45
"""The characters of context around the start of a feature."""


class Occurrence(NamedTuple):
    """A feature in one text. It has no context if it has no place there, as a measure has none."""

    group: str
    name: str
    context: str | None


@dataclass(frozen=True)
class Member:
    """One linear classifier of an ensemble. A model that is no ensemble has one, without a name.

    Attributes:
        effect: What the final scores lose when this member gives every L1 the same score.
        slope: How far the final scores move for each unit of the member's scores.
    """

    name: str
    classifier: LinearClassifier
    scores: Scores
    effect: Scores
    slope: float


class Inspection:
    """A feature is a column of the texts' matrix here, whichever member uses it."""

    def __init__(
        self, model: Model, documents: Sequence[Document], groups: Names, extractor: Extractor
    ) -> None:
        """Only the features of `groups` are shown; by default, all but runs of characters."""
        check_linear(model.recipe)
        fitted = cast("FittedLinear", model.fitted)
        self.model, self.extractor = model, extractor
        self.settings, self.classifier = fitted.settings, fitted.general
        shown = _shown_groups(self.settings, split_names(groups))
        self.documents = prepare_documents(documents, model.recipe.prepare, extractor)
        extractions = self.settings.group_extractions()
        self.examples = FeatureSource(extractor).examples(self.documents, extractions)
        self.matrix = self.examples.matrix
        # Skeletons go last, so that `pooled` shows a function word as a word.
        shown.sort(key=lambda group: self.settings.groups[group].type == "skeleton")
        self.shown = np.concatenate(
            [np.flatnonzero(self.matrix.origins == group) for group in shown]
        )
        self.members = _members(self.classifier, self.examples)

    def terms(self, member: Member, labels: Labels) -> tuple[Rows, Scores, Scores]:
        """The columns that a member uses, their coefficients, and their means for each label."""
        classifier, vectorizer = member.classifier, member.classifier.vectorizer
        column_map = vectorizer.column_map(self.matrix)
        columns = np.flatnonzero(column_map >= 0)
        features = column_map[columns]
        means = np.zeros((len(columns), labels.max() + 1), np.float32)
        for label in np.unique(labels):
            texts = self.examples[labels == label]
            for rows in vectorizer.transform_in_batches(texts):
                means[:, label] += rows.sum(axis=0)[features] / len(texts)
        coefficients = _centred(classifier.by_l1(classifier.coefficients[features]))
        return columns, coefficients * member.slope, means

    def pooled(self, weights: Scores) -> Scores:
        """Shown groups that weigh one feature in different ways count as the first of them."""
        groups, keys = identify(self.settings, self.matrix, self.shown)
        kinds = numbered(
            # A skeleton without gaps has the key of the same words.
            "word" if each.type in ("word", "skeleton") else (each.type, each.options)
            for each in self.matrix.extractions
        )
        keys ^= np.array(kinds, np.uint64)[groups] * SEED
        _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
        pooled = weights.copy()
        pooled[self.shown] = 0
        np.add.at(pooled, self.shown[firsts][same], weights[self.shown])
        return pooled

    def top(self, weights: Scores, count: int) -> Rows:
        """The shown columns with the largest weights above 0."""
        columns = self.shown[weights[self.shown] > 0]
        return columns[np.argsort(-weights[columns], kind="stable")[:count]]

    def occurrences(self, text: int, columns: Iterable[int]) -> list[Occurrence]:
        """Of columns that the text has."""
        groups, keys = identify(self.settings, self.matrix, np.fromiter(columns, np.int64))
        features = list(map(Feature, groups.tolist(), keys.tolist()))
        document = self.documents[text]
        found = describe_features(self.settings, features, [document], self.extractor)
        return [
            Occurrence(
                self.settings.groups[feature.group].name,
                found[feature].name,
                _context(document.text, found[feature].position),
            )
            for feature in features
        ]


def check_linear(recipe: Recipe) -> None:
    if not isinstance(recipe.system, LinearSystem):
        raise UsageError(f"Only linear models can be explained, and {recipe.name} is not one.")


def _centred(scores: Scores) -> Scores:
    return scores - scores.mean(axis=1, keepdims=True)


def _members(classifier: LinearClassifier | Stack, examples: Examples) -> list[Member]:
    if isinstance(classifier, LinearClassifier):
        scores = _centred(classifier.scores(examples))
        return [Member("", classifier, scores, scores, 1)]
    inputs, members = classifier.inputs(examples), []
    final_scores = classifier.meta.scores(np.hstack(inputs))
    for number, member in enumerate(classifier.members):
        without = list(inputs)
        without[number] = inputs[number] - _centred(inputs[number])
        effect = _centred(final_scores - classifier.meta.scores(np.hstack(without)))
        scores = _centred(member.scores(examples))
        by_features = member.settings.ensemble.members == "features"
        name = member.settings.groups[0].name if by_features else f"corpus {number + 1}"
        slope = float(effect.std() / (scores.std() or 1))
        members.append(Member(name, member, scores, effect, slope))
    return members


def _shown_groups(settings: LinearSettings, names: Sequence[str]) -> list[int]:
    known = [group.name for group in settings.groups]
    for name in names:
        if name.lower() not in known:
            raise UsageError(
                f"The recipe has no feature group {name!r}.{suggestion(name, known)} `features=` "
                f"takes: {', '.join(known)}."
            )
    named = sorted({known.index(name.lower()) for name in names})
    return named or readable_groups(settings) or list(range(len(known)))


def _context(text: str, place: int | None) -> str | None:
    if place is None:
        return None
    start, end = max(place - BEFORE, 0), place + AFTER
    before, after = text[start:place], text[place:end]
    if start:
        before = "… " + before.split(" ", 1)[-1]
    if end < len(text):
        after = after.rsplit(" ", 1)[0] + " …"
    return " ".join(f"{before}►{after}".split())
