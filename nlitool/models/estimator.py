"""A recipe as a scikit-learn classifier of texts."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from corpora.document import Document
from corpora.store.annotations import AnnotationCache
from corpora.store.connection import Store
from nlitool.models.model import as_documents, train_model
from nlitool.parallel import Workers
from nlitool.systems.recipes.loading import AnyRecipe, dotted, load_recipe
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import ABSTAINED, Resources, Scores, best_labels

Texts = Iterable[str | Document]


class RecipeClassifier(ClassifierMixin, BaseEstimator):
    """Each setting of the recipe is a parameter too, such as `classifier__C`.

    Args:
        recipe: A recipe's name or file, or a `System`.
        settings: Changes to it, such as `{"classifier.C": 2}`.
        prior: Adapt each batch to these shares of the labels, or to "uniform" ones. Without it, no
            prediction depends on the other texts.
        db: A store in which to keep annotations, so that a search parses each text once.
        n_jobs: Cores to use; by default all.
    """

    def __init__(
        self,
        recipe: AnyRecipe = "default",
        settings: Mapping[str, Any] | None = None,
        *,
        prior: Mapping[Any, float] | Literal["uniform"] | None = None,
        db: str | os.PathLike[str] | None = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.prior = prior
        self.db = db
        self.n_jobs = n_jobs
        self.random_state = random_state

    def load_recipe(self) -> Recipe:
        return load_recipe(self.recipe, self.settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        settings = dotted(self.load_recipe().settings()) if deep else {}
        return super().get_params(False) | {k.replace(".", "__"): v for k, v in settings.items()}

    def set_params(self, **params: Any) -> Self:
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        if changes := {k.replace("__", "."): _plain(v) for k, v in params.items() if "__" in k}:
            settings = {**(self.settings or {}), **changes}
            load_recipe(self.recipe, settings)  # refuses a wrong setting now, not in each fold
            self.settings = settings
        return self

    def fit(self, X: Texts, y: Iterable[Hashable]) -> Self:
        """Give `Document`s where writers, prompts or levels matter to the recipe."""
        recipe, documents, labels = self.load_recipe(), _documents(X), list(map(_plain, y))
        classes = _sorted(dict.fromkeys(labels))
        if len(classes) < 2 or len(labels) != len(documents):
            raise ValueError(
                "Training needs a label for each text, and two classes. There are "
                f"{len(documents)} texts, {len(labels)} labels and {len(classes)} classes."
            )
        names = {label: str(label) for label in classes}
        if len(set(names.values())) < len(classes):  # as with the labels 1 and "1"
            names = {label: f"{place}: {label}" for place, label in enumerate(classes)}
        documents = [
            replace(document, l1=names[label])
            for document, label in zip(documents, labels, strict=True)
        ]
        with self._resources() as resources:
            seed = self.random_state or 0
            self.model_ = train_model(recipe, documents, list(names.values()), seed, resources)
        is_plain = len(set(map(type, classes))) == 1 and np.isscalar(classes[0])
        self.classes_ = np.array(classes) if is_plain else np.fromiter(classes, object)
        return self

    def predict(self, X: Texts) -> NDArray[Any]:
        scores = self._scores(X)
        return self.classes_[scores.argmax(axis=1)]

    def predict_proba(self, X: Texts) -> Scores:
        documents = self._in_model_language(X)
        novelty = self.model_.novelty(documents)
        return self.model_.probabilities(self._scores(documents), documents, novelty.excess)

    def decision_function(self, X: Texts) -> Scores:
        """A column for each class; for two classes, one value that is above 0 for the second."""
        scores = self._scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def score(self, X: Texts, y: Iterable[Hashable], sample_weight: Any = None) -> float:
        """Accuracy, also for labels such as tuples. An abstention counts as wrong."""
        predicted = best_labels(self._scores(X, abstention=np.nan))
        right = [
            column != ABSTAINED and self.classes_[column] == label
            for column, label in zip(predicted, y, strict=True)
        ]
        return float(np.average(right, weights=sample_weight))

    def _in_model_language(self, texts: Texts) -> list[Document]:
        check_is_fitted(self)
        return _documents(texts, self.model_.language)

    def _scores(self, texts: Texts, abstention: float = 0.0) -> Scores:
        """scikit-learn knows no abstaining, so by default that gives each class the same score."""
        if not (documents := self._in_model_language(texts)):
            return np.empty((0, len(self.classes_)))
        with self._resources() as resources:
            expected = None if self.prior is None else self._shares()
            scores = self.model_.scores(documents, resources, expected)
        return np.where((best_labels(scores) == ABSTAINED)[:, None], abstention, scores)

    def _shares(self) -> Scores:
        classes = self.classes_.tolist()
        named = dict.fromkeys(classes, 1.0) if self.prior == "uniform" else self.prior
        if isinstance(named, Mapping) and named.keys() == set(classes):
            shares = np.array([named[label] for label in classes], float)
            if shares.min() >= 0 and 0 < shares.sum() < np.inf:
                return shares / shares.sum()
        raise ValueError(f'prior must be "uniform", or give a share to each of {classes}.')

    @contextmanager
    def _resources(self) -> Iterator[Resources]:
        workers = Workers(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None)
        if self.db is None:
            yield Resources(workers)
            return
        with Store(self.db, create=True) as store:
            yield Resources(workers, AnnotationCache(store))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _sorted(labels: Iterable[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=repr)


def _documents(texts: Texts, language: str | None = None) -> list[Document]:
    is_column = not isinstance(texts, str) and getattr(texts, "ndim", 1) == 1
    items = list(texts) if is_column else []
    if not is_column or not all(isinstance(item, str | Document) for item in items):
        raise ValueError("X must be a list, or one column, of strings or Documents with no gaps.")
    return list(as_documents(items, language))
