"""Several recipes as one system, whose scores are a weighted sum of theirs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from annotated_types import Interval

from corpora.document import Document
from corpora.errors import NliError
from corpora.sampling import cap, writer_folds
from nlitool.features.extraction import Extractor
from nlitool.features.prepare import Preparation, prepare_documents, prepare_texts
from nlitool.systems.adaptation import softmax
from nlitool.systems.held_out import labels_of
from nlitool.systems.recipes.recipe import Recipe, read_recipe
from nlitool.systems.settings import Mistake, as_table, read_section, read_value
from nlitool.systems.system import (
    BaseFitted,
    BaseSystem,
    Labels,
    Resources,
    Scores,
    State,
    Traits,
    blinded,
    scored_rows,
    share_work,
)

MOST_MEMBERS = 50
MOST_HELD_OUT = {"average": 200, "stack": 2000}
"""A few numbers are learnt from these texts, and a chat model is paid for each of them."""
SMALLEST_WEIGHT = 0.001
Weight = Annotated[float, Interval(ge=SMALLEST_WEIGHT, le=1000)]


@dataclass(frozen=True)
class Combining:
    """The `[combination]` table of a recipe."""

    method: Literal["average", "stack"] = "average"
    folds: Annotated[int, Interval(ge=2, le=100)] = 5


@dataclass(frozen=True)
class Preparer:
    """Prepares texts as a member's recipe says, after the combination's own preparation."""

    extractor: Extractor = field(default_factory=Extractor)
    prepared: dict[Preparation, dict[str, str]] = field(default_factory=dict)
    """The texts that `share_work` has prepared, by their originals."""

    def __call__(self, documents: Sequence[Document], preparation: Preparation) -> list[Document]:
        prepared = self.prepared.get(preparation, {})
        if all(document.text in prepared for document in documents):
            return [replace(document, text=prepared[document.text]) for document in documents]
        return prepare_documents(documents, preparation, self.extractor)


@dataclass(frozen=True)
class CombinationSystem(BaseSystem):
    TABLES: ClassVar = ["combination", "members"]

    combining: Combining
    members: Sequence[Recipe]
    weights: Sequence[float]
    prepare: Preparer = field(default_factory=Preparer)

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], preparation: Preparation) -> Self:
        combining = read_section(tables, "combination", Combining)
        listed = sorted(as_table("members", tables.get("members", {})).items())
        weighted = [_member(name, table) for name, table in listed if table is not False]
        if not 2 <= len(weighted) <= MOST_MEMBERS:
            raise Mistake(f"give from 2 to {MOST_MEMBERS} members, such as [members.first].")
        members, weights = zip(*weighted, strict=True)
        if combining.method == "stack" and set(weights) != {1}:
            raise Mistake("a stack learns the weights of its members. Take `weight` out.")
        return cls(combining, members, weights)

    @property
    def traits(self) -> Traits:
        traits = [member.system.traits for member in self.members]
        limits = [each.most_parallel_jobs for each in traits if each.most_parallel_jobs]
        is_stack = self.combining.method == "stack"
        return Traits(
            needs_training=is_stack or any(each.needs_training for each in traits),
            most_parallel_jobs=min(limits, default=None),
            sends_texts=any(each.sends_texts for each in traits),
            runs_own_code=any(each.runs_own_code for each in traits),
        )

    def settings(self) -> dict[str, Any]:
        members = {
            each.name: {**each.system.settings(), "prepare": asdict(each.prepare), "weight": weight}
            for each, weight in zip(self.members, self.weights, strict=True)
        }
        return {"system": "combination", "combination": asdict(self.combining), "members": members}

    def versions(self, language: str) -> dict[str, object]:
        return {
            f"{member.name}.{key}": version
            for member in self.members
            for key, version in member.system.versions(language).items()
        }

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> list[Self]:
        """Members that prepare texts alike share their work, also across a sweep."""
        held_out = max(MOST_HELD_OUT[each.combining.method] for each in systems)
        tested = [*tested, *training[:held_out]]
        members = [member for system in systems for member in system.members]
        distinct = {document.text: document for document in [*training, *tested]}
        prepare, ready = Preparer(Extractor(resources.workers.local)), {}
        for preparation in dict.fromkeys(member.prepare for member in members):
            texts = prepare_texts(list(distinct.values()), preparation, resources.extractor)
            prepare.prepared[preparation] = dict(zip(distinct, texts, strict=True))
            alike = [member for member in members if member.prepare == preparation]
            prepared = prepare(training, preparation), prepare(tested, preparation)
            shared = share_work([member.system for member in alike], *prepared, resources)
            for member, system in zip(alike, shared, strict=True):
                ready[id(member)] = replace(member, system=system)
        return [
            replace(system, members=[ready[id(each)] for each in system.members], prepare=prepare)
            for system in systems
        ]

    def for_test_texts(self, documents: Sequence[Document]) -> Self:
        members = [
            replace(each, system=each.system.for_test_texts(self.prepare(documents, each.prepare)))
            for each in self.members
        ]
        return replace(self, members=members)

    def fit(
        self, documents: Sequence[Document], l1s: Sequence[str], seed: int
    ) -> "FittedCombination":
        if not self.traits.needs_training:
            return self._average(documents, l1s, seed)
        margins, labels = self._held_out_margins(documents, l1s, seed)
        # A linear model's scores differ by tenths, and a chat model's by tens.
        spreads = np.array([_spread(each) for each in margins])
        fitted = self._average(documents, l1s, seed)
        if self.combining.method == "average":
            return replace(fitted, weights=fitted.weights / spreads)
        weights, intercepts = _stack(np.nan_to_num(margins) / spreads[:, None, None], labels)
        return replace(fitted, weights=weights / spreads, intercepts=intercepts)

    def _average(
        self, documents: Sequence[Document], l1s: Sequence[str], seed: int
    ) -> "FittedCombination":
        """The members fitted, with the weights that the recipe gives them."""
        members = [
            (member.prepare, member.system.fit(self.prepare(documents, member.prepare), l1s, seed))
            for member in self.members
        ]
        weights = np.array(self.weights) / np.sum(self.weights)
        return FittedCombination(members, weights, np.zeros(len(l1s)), self.prepare)

    def _held_out_margins(
        self, documents: Sequence[Document], l1s: Sequence[str], seed: int
    ) -> tuple[Scores, Labels]:
        """Members by texts by L1s, each text scored by a training that had none of its writer's."""
        margins, scored = [], []
        for training, held_out in self._folds(documents, len(l1s), seed):
            margins.append(self._average(training, l1s, seed).margins(list(map(blinded, held_out))))
            scored += held_out
        return np.concatenate(margins, axis=1), labels_of(scored, l1s)

    def _folds(
        self, documents: Sequence[Document], l1_count: int, seed: int
    ) -> Iterator[tuple[list[Document], list[Document]]]:
        """The texts to train on and to score. An average needs one fold, and a stack takes all."""
        l1s, writers = [each.l1 for each in documents], [each.author for each in documents]
        folds = np.array(writer_folds(l1s, writers, [1] * self.combining.folds, seed))
        if len(used := np.unique(folds)) < 2:
            raise NliError("A combination needs training texts by several writers.")
        used = used if self.combining.method == "stack" else used[-1:]
        most_of_each_l1 = max(1, MOST_HELD_OUT[self.combining.method] // len(used) // l1_count)
        for fold in used:
            held_out = list(compress(documents, folds == fold))
            rows = cap([document.l1 for document in held_out], most_of_each_l1, seed)
            yield list(compress(documents, folds != fold)), [held_out[row] for row in rows]

    def state_of(self, fitted: "FittedCombination") -> State:
        pairs = zip(self.members, fitted.members, strict=True)
        states = [member.system.state_of(trained) for member, (_, trained) in pairs]
        return {"members": states, "weights": fitted.weights, "intercepts": fitted.intercepts}

    def restore(self, state: State, l1s: Sequence[str]) -> "FittedCombination":
        members = [
            (member.prepare, member.system.restore(member_state, l1s))
            for member, member_state in zip(self.members, state["members"], strict=True)
        ]
        weights = np.asarray(state["weights"], float).reshape(len(members))
        intercepts = np.asarray(state["intercepts"], float).reshape(len(l1s))
        return FittedCombination(members, weights, intercepts, self.prepare)


@dataclass(frozen=True)
class FittedCombination(BaseFitted):
    members: Sequence[tuple[Preparation, BaseFitted]]
    weights: Scores
    intercepts: Scores
    prepare: Preparer

    def margins(self, documents: Sequence[Document]) -> Scores:
        """Each member's scores, around a mean of 0 for each text."""
        scores = (fitted.scores(self.prepare(documents, how)) for how, fitted in self.members)
        return np.array([each - each.mean(axis=1, keepdims=True) for each in scores])

    def scores(self, documents: Sequence[Document]) -> Scores:
        """A member that abstains leaves the text to the others."""
        margins = self.margins(documents)
        scores = np.tensordot(self.weights, np.nan_to_num(margins), 1) + self.intercepts
        return np.where(np.isnan(margins).all(axis=0), np.nan, scores)

    def self_train(
        self, documents: Sequence[Document], scores: Scores, expected: Scores, seed: int
    ) -> Scores:
        """The first member that can self-train does so, starting from the combined scores."""
        is_scored, improved = scored_rows(scores), scores.copy()
        for preparation, fitted in self.members:
            texts = self.prepare(list(compress(documents, is_scored)), preparation)
            if (found := fitted.self_train(texts, scores[is_scored], expected, seed)) is not None:
                improved[is_scored] = found
                break
        return improved

    def using(self, resources: Resources) -> Self:
        members = [(preparation, fitted.using(resources)) for preparation, fitted in self.members]
        return replace(self, members=members, prepare=Preparer(resources.extractor))


def _member(name: str, table: Any) -> tuple[Recipe, float]:
    """The recipe and the weight that a member's table gives."""
    where = f"members.{name}"
    tables = dict(as_table(where, table))
    weight = read_value(f"{where}.weight", tables.pop("weight", 1.0), Weight)
    if not tables.keys() & {"system", "features"}:
        raise Mistake(f'[{where}] needs a recipe, such as based_on = "default".')
    if "sweep" in tables:
        raise Mistake(f"[{where}] has a sweep. Move it to the combination's own [sweep].")
    try:
        recipe = read_recipe(name, tables)
    except Mistake as mistake:
        raise Mistake(f"in [{where}], {mistake}") from None
    if recipe.prepare.plant_hints:
        raise Mistake(f"[{where}] plants hints. Only the combination's own [prepare] can do that.")
    return recipe, weight


def _spread(margins: Scores) -> float:
    answered = margins[~np.isnan(margins)]
    return float(answered.std()) if answered.any() else 1.0


def _stack(margins: Scores, labels: Labels) -> tuple[Scores, Scores]:
    """Logistic regression with a weight for each member and an intercept for each L1.

    A weight for each pair of L1s would learn the confusions of the training corpus, which another
    corpus does not share. Each L1 counts alike.
    """
    from scipy.optimize import minimize

    members, texts, l1s = margins.shape
    truth = np.eye(l1s)[labels]
    counts_as = (texts / l1s / np.bincount(labels)[labels])[:, None]

    def loss_and_gradient(parameters: Scores) -> tuple[float, Scores]:
        weights, intercepts = parameters[:members], parameters[members:]
        probabilities = softmax(np.tensordot(weights, margins, 1) + intercepts)
        loss = -(counts_as * truth * np.log(probabilities + 1e-300)).sum()
        errors = counts_as * (probabilities - truth)
        gradient = np.r_[np.tensordot(margins, errors, 2), errors.sum(axis=0)]
        return loss + parameters @ parameters / 2, gradient + parameters

    bounds = [(SMALLEST_WEIGHT, None)] * members + [(None, None)] * l1s
    start = np.r_[np.ones(members), np.zeros(l1s)]
    parameters = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return parameters[:members], parameters[members:]
