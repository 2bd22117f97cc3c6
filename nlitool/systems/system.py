"""The interface between a way of guessing L1s and all that trains, scores and applies it.

A user's system needs only the protocols `System` and `Fitted`. Inside nlitool, every system is a
`BaseSystem`, which has a default for each further step.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from corpora.document import ENGLISH, Document
from corpora.errors import NliError
from corpora.progress import Progress, silent
from nlitool.features.annotate.cache import Cache
from nlitool.features.extraction import Extractor
from nlitool.parallel import Workers

if TYPE_CHECKING:
    from nlitool.systems.held_out import HeldOut

Rows = NDArray[np.int64]
Labels = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]
"""A row for each text and a column for each L1. The highest wins, and a row of NaN abstains."""
State = dict[str, Any]
"""Nested dictionaries and lists of JSON values, NumPy arrays and the bytes of safetensors."""

ABSTAINED = -1
FAR = 10.0
"""How far beyond all others an infinite score, such as the logarithm of 0, is put."""


class Fitted(Protocol):
    """A system after training."""

    def scores(self, documents: Sequence[Document]) -> Scores:
        """A row for each document, and a column for each of the `l1s` that `fit` was given.

        The documents carry no L1, and no id, writer or metadata that could give it away.
        """


@runtime_checkable
class System(Protocol):
    """Anything that guesses L1s. `crosseval`, `evaluate` and `train` take one as their `recipe`."""

    def identity(self) -> Mapping[str, object]:
        """JSON values that differ wherever two systems could predict differently."""

    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> Fitted:
        """Learn from documents whose `l1` is one of `l1s`. The system itself must not change."""


AnySystem = TypeVar("AnySystem", bound=System)


@dataclass(frozen=True)
class Resources:
    """What a system may use. The cache belongs to the calling thread.

    Attributes:
        confirm: Puts a question to the user, and says whether they agreed.
    """

    workers: Workers = field(default_factory=Workers)
    cache: Cache | None = None
    progress: Progress = silent
    confirm: Callable[[str], bool] = lambda question: False

    @property
    def extractor(self) -> Extractor:
        return Extractor(self.workers, self.cache, self.progress)


@dataclass(frozen=True)
class Traits:
    """What those who run a system must know about it.

    Attributes:
        needs_training: It learns from a training set.
        most_parallel_jobs: No more of its folds run at once, and none goes to a cluster. With 1,
            it runs in the calling thread, so it can use the cache.
        masked_by_default: It is cheap enough to be scored with names masked too.
        ignores_corpus: It does not learn which corpus a training text is from.
        needs_test_texts: `for_test_texts` changes what it learns.
        sends_texts: Texts leave the machine, so its replies are worth keeping.
        pins_versions: A saved model loads the very versions that it was trained with.
        is_ensemble: Its fitted form has `write_arff`.
        runs_own_code: It has a user's code, which no model file may name, and which may read
            files that have changed while its settings have not.
    """

    needs_training: bool = True
    most_parallel_jobs: int | None = None
    masked_by_default: bool = False
    ignores_corpus: bool = False
    needs_test_texts: bool = False
    sends_texts: bool = False
    pins_versions: bool = False
    is_ensemble: bool = False
    runs_own_code: bool = False


class BaseFitted(ABC):
    held_out: "HeldOut | None" = None
    """The scores of writers whom it held out itself, which saves `train` a second training."""

    @abstractmethod
    def scores(self, documents: Sequence[Document]) -> Scores: ...

    def using(self, resources: Resources) -> Self:
        """A copy that scores new texts with these resources, in place of those of `share_work`."""
        return self

    def self_train(
        self, documents: Sequence[Document], scores: Scores, expected: Scores, seed: int
    ) -> Scores | None:
        """A batch's scores, improved from the unlabelled batch itself; None if it cannot."""
        return None


class BaseSystem(ABC):
    @property
    def traits(self) -> Traits:
        return Traits()

    @abstractmethod
    def settings(self) -> Mapping[str, Any]:
        """Every setting, in the shape of a recipe file."""

    def versions(self, language: str) -> Mapping[str, object]:
        """Those of what it builds on, such as a parser, for texts in this language."""
        return {}

    def identity(self) -> Mapping[str, object]:
        return {**self.settings(), **self.versions(ENGLISH)}

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> Sequence[Self]:
        """Do some work once for all folds and variants, and give the systems to fit instead.

        No document has a label. `tested` has a document once for each time that it is to be scored.
        """
        return systems

    def for_test_texts(self, documents: Sequence[Document]) -> Self:
        """A copy that chooses its training texts by their likeness to these unlabelled ones."""
        return self

    @abstractmethod
    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> BaseFitted: ...

    def top_features(self, fitted: Any, count: int) -> Sequence[Any]:
        """The features that weigh most for each L1, in a form that is cheap to send back."""
        return []

    def feature_names(
        self, features: Any, documents: Sequence[Document], resources: Resources
    ) -> list[str]:
        """The names of one L1's top features, looked up in its training texts."""
        return []

    def state_of(self, fitted: Any) -> State:
        """What a model file keeps of a fitted system, and `restore` makes one from."""
        raise NotImplementedError

    def restore(self, state: State, l1s: Sequence[str]) -> BaseFitted:
        raise NotImplementedError


def share_work(
    systems: Sequence[AnySystem],
    training: Sequence[Document],
    tested: Sequence[Document],
    resources: Resources,
) -> list[AnySystem]:
    """Let the systems of each class do their shared work together. A user's class may have none."""
    ready = dict(enumerate(systems))
    for kind in dict.fromkeys(map(type, systems)):
        if share := getattr(kind, "share_work", None):
            alike = {place: system for place, system in enumerate(systems) if type(system) is kind}
            shared = share(list(alike.values()), training, tested, resources)
            ready.update(zip(alike, shared, strict=True))
    return list(ready.values())


def blinded(document: Document) -> Document:
    """The document as a system may see it at test time."""
    return Document(
        corpus="",
        id="",
        text=document.text,
        prompt=document.prompt,
        proficiency=document.proficiency,
        tokens=document.tokens,
        text_hash=document.text_hash,
        language=document.language,
    )


def scored_rows(scores: Scores) -> NDArray[np.bool_]:
    """For each text, whether the system scored it and did not abstain."""
    return np.asarray(~np.isnan(scores).any(axis=1))


def best_labels(scores: Scores) -> Labels:
    """The column of each row's highest score, or `ABSTAINED`."""
    return np.where(scored_rows(scores), scores.argmax(axis=1), ABSTAINED)


def checked_scores(scores: object, texts: int, l1s: int) -> Scores:
    """What a system returned, as an array of the promised shape with no infinite value."""
    array = np.asarray(scores)
    if array.shape != (texts, l1s) or array.dtype.kind not in "biuf":
        raise NliError(
            f"A system's `scores` must give numbers for {texts} texts by {l1s} L1s, and gave an "
            f"array of the shape {array.shape} and the type {array.dtype}."
        )
    array = array if array.dtype.kind == "f" else array.astype(float)
    if not np.isinf(array).any():
        return array
    finite = array[np.isfinite(array)]
    return array.clip(finite.min(initial=0) - FAR, finite.max(initial=0) + FAR)
