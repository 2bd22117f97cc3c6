"""The linear engine behind the `System` protocol."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from corpora.document import ENGLISH, Document
from corpora.errors import NliError
from nlitool.features.extraction import Extraction, Extractor, versions
from nlitool.features.matrix import Matrix, build_matrix
from nlitool.features.prepare import Preparation
from nlitool.systems.held_out import labels_of
from nlitool.systems.linear.background import bundled_background
from nlitool.systems.linear.classifier import LinearClassifier
from nlitool.systems.linear.ensemble import AnyClassifier, Routed, Stack, fit_classifier
from nlitool.systems.linear.examples import Examples, TrainingSet
from nlitool.systems.linear.saving import check_fits, pack, unpack
from nlitool.systems.linear.self_training import FEWEST_TEXTS, self_train, word_settings
from nlitool.systems.linear.settings import SECTIONS, LinearSettings, read_settings
from nlitool.systems.linear.top_features import Feature, describe_features, top_features
from nlitool.systems.system import BaseFitted, BaseSystem, Resources, Scores, State, Traits


@dataclass
class FeatureSource:
    """Gives documents as examples: from the matrix that it holds if they are in it, or else anew.

    One that `keeps_last` holds the matrix that it built last, since self-training reads a batch
    again after it was scored.
    """

    extractor: Extractor = field(default_factory=Extractor)
    keeps_last: bool = False
    held: tuple[Matrix, dict[str, int]] | None = None
    """A matrix, and its row for each text."""

    def build(
        self, documents: Sequence[Document], extractions: list[Extraction]
    ) -> tuple[Matrix, dict[str, int]]:
        distinct = {document.text: document for document in documents}
        matrix = build_matrix(list(distinct.values()), extractions, self.extractor)
        return matrix, {text: row for row, text in enumerate(distinct)}

    def examples(self, documents: Sequence[Document], extractions: list[Extraction]) -> Examples:
        held = self.held
        if not (
            held
            and set(extractions) <= set(held[0].extractions)
            and all(document.text in held[1] for document in documents)
        ):
            held = self.build(documents, extractions)
            if self.keeps_last:
                self.held = held
        matrix, row_of = held
        rows = np.array([row_of[document.text] for document in documents], np.int64)
        return Examples.of(matrix, documents, rows)


@dataclass(frozen=True)
class LinearSystem(BaseSystem):
    TABLES: ClassVar = ["features", "weighting", *SECTIONS]

    linear: LinearSettings
    source: FeatureSource = field(default_factory=FeatureSource, compare=False, repr=False)
    test_documents: Sequence[Document] = field(default=(), compare=False, repr=False)

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], preparation: Preparation) -> Self:
        return cls(read_settings(tables, preparation.parser))

    @property
    def traits(self) -> Traits:
        is_ensemble = self.linear.ensemble.members != "none"
        return Traits(
            # Trees from a file cannot be matched with masked texts.
            masked_by_default=not self.linear.reads_trees,
            ignores_corpus=self.linear.classifier.controls_for("corpus") and not is_ensemble,
            needs_test_texts=self.linear.training.discard > 0,
            is_ensemble=is_ensemble,
        )

    def settings(self) -> dict[str, Any]:
        return self.linear.tables()

    def versions(self, language: str) -> dict[str, str]:
        return versions(self.linear.extractions(), language)

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> list[Self]:
        """One matrix serves every pair, fold and variant."""
        extractions = [each for system in systems for each in system.linear.extractions()]
        background = [each for system in systems for each in system._background(training)]
        documents = [*training, *tested, *background]
        held = FeatureSource(resources.extractor).build(documents, extractions)
        source = FeatureSource(Extractor(resources.workers.local), held=held)
        return [replace(system, source=source) for system in systems]

    def _background(self, training: Sequence[Document]) -> list[Document]:
        """The bundled texts are English, and no file has their trees."""
        is_english = all(each.language == ENGLISH for each in training)
        is_usable = is_english and not self.linear.reads_trees
        return bundled_background() if self.linear.training.bundled_background and is_usable else []

    def for_test_texts(self, documents: Sequence[Document]) -> Self:
        return replace(self, test_documents=documents) if self.traits.needs_test_texts else self

    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> "FittedLinear":
        test, background = self.test_documents, self._background(documents)
        examples = self.source.examples([*documents, *test, *background], self.linear.extractions())
        part = np.repeat([0, 1, 2], [len(documents), len(test), len(background)])
        training = TrainingSet(
            examples=examples[part == 0],
            labels=labels_of(documents, l1s),
            l1_count=len(l1s),
            seed=seed,
            test_examples=examples[part == 1] if test else None,
            background=examples[part == 2] if background else None,
            workers=self.source.extractor.workers,
        )
        classifier = fit_classifier(self.linear, training)
        if isinstance(classifier, LinearClassifier) and not len(classifier.vectorizer.keys):
            raise NliError(
                "No feature is in enough texts, so the model would know nothing. Train on more "
                "texts, or set weighting.cutoff to 1."
            )
        return FittedLinear(self.linear, classifier, self.source)

    def top_features(self, fitted: "FittedLinear", count: int) -> list[list[Feature]]:
        classifier = fitted.classifier
        return top_features(classifier, count) if isinstance(classifier, LinearClassifier) else []

    def feature_names(
        self, features: list[Feature], documents: Sequence[Document], resources: Resources
    ) -> list[str]:
        found = describe_features(self.linear, features, documents, resources.extractor)
        return list(dict.fromkeys(found[each].name for each in features if each in found))

    def state_of(self, fitted: "FittedLinear") -> State:
        return pack(fitted.classifier)

    def restore(self, state: State, l1s: Sequence[str]) -> "FittedLinear":
        fitted = FittedLinear(self.linear, unpack(state, self.linear.parser), FeatureSource())
        check_fits(fitted.classifier, self.linear, len(l1s))
        return fitted


@dataclass(frozen=True)
class FittedLinear(BaseFitted):
    settings: LinearSettings
    classifier: AnyClassifier
    source: FeatureSource = field(repr=False)

    @property
    def general(self) -> LinearClassifier | Stack:
        """Of a classifier with sub-models, the one that was trained on all texts."""
        return self.classifier.general if isinstance(self.classifier, Routed) else self.classifier

    @property
    def background_share(self) -> float:
        """How much of its mean scores on a user's background to subtract, after the bundled one."""
        return 0.25 if self.settings.training.bundled_background else 0.5

    def scores(self, documents: Sequence[Document]) -> Scores:
        examples = self.source.examples(documents, self.settings.group_extractions())
        return self.classifier.scores(examples)

    def self_train(
        self, documents: Sequence[Document], scores: Scores, expected: Scores, seed: int
    ) -> Scores:
        if len(documents) < FEWEST_TEXTS:
            return scores
        settings = word_settings(self.settings.parser)
        examples = self.source.examples(documents, settings.group_extractions())
        return self_train(settings, examples, scores, expected, seed)

    def write_arff(self, l1s: Sequence[str], path: str | os.PathLike[str]) -> None:
        if isinstance(self.general, Stack):
            self.general.write_arff(l1s, path)

    def using(self, resources: Resources) -> Self:
        return replace(self, source=FeatureSource(resources.extractor, keeps_last=True))
