"""The top features of each L1: those that add most to its score on texts of that L1."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from corpora.document import Document
from corpora.errors import NliError
from corpora.options import Option
from corpora.progress import Progress, silent
from corpora.sampling import cap
from corpora.selection import Selection, corpus_and_splits
from corpora.store.annotations import AnnotationCache
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from nlitool.analysis.explanation.inspection import Inspection, Top
from nlitool.evaluation.pool import Pool, find_parts
from nlitool.features.extraction import Extractor
from nlitool.models.model import Model
from nlitool.models.model_file import load_model
from nlitool.parallel import Workers
from nlitool.result import Result
from nlitool.systems.linear.vectorizer import unweighted
from nlitool.systems.system import Rows, Scores

MOST_TEXTS_OF_AN_L1 = 1000
FEATURES = Option(
    "The feature groups to show. By default, all but character n-grams.", "LIST", typed_as=str
)


@dataclass(frozen=True)
class Example:
    corpus: str
    id: str
    context: str | None


@dataclass(frozen=True)
class TopFeature:
    """`own` and `others` are the percentages of this L1's texts, and of the rest, that have it."""

    feature: str
    group: str
    weight: float
    own: float
    others: float
    examples: list[Example]


@dataclass(frozen=True)
class ModelExplanation(Result):
    """`members` has, for an ensemble, each member's percentage of the influence on the scores."""

    l1s: dict[str, list[TopFeature]]
    members: dict[str, float]
    texts: int
    signature: str


def explain(
    store: Store,
    model: Model | str | os.PathLike[str],
    corpora: str | Sequence[str] = (),
    selection: Selection | None = None,
    *,
    top: Top = 10,
    examples: Annotated[
        int, Option("How many examples to show for each feature.", minimum=0, maximum=20)
    ] = 1,
    features: Annotated[str | Sequence[str], FEATURES] = (),
    workers: Workers | None = None,
    progress: Progress = silent,
) -> ModelExplanation:
    """The features that mark each L1 of a model, with examples from the store.

    Args:
        model: What `train` returned, or its file.
        corpora: Where to look for the features; by default where the model was trained, else
            everywhere. Naming another corpus shows which features carry over to it.
    """
    model = model if isinstance(model, Model) else load_model(model)
    documents = _texts_of_its_l1s(model, store, corpora, selection)
    extractor = Extractor(workers or Workers(), AnnotationCache(store), progress)
    inspection = Inspection(model, documents, features, extractor)

    present = [l1 for l1 in model.l1s if l1 in {document.l1 for document in documents}]
    labels = np.array([present.index(document.l1 or "") for document in documents])
    weights = np.zeros((len(inspection.matrix.keys), len(present)), np.float32)
    for member in inspection.members:
        columns, coefficients, means = inspection.terms(member, labels)
        excess = (means - means.mean(axis=1, keepdims=True)).clip(0)
        weights[columns] += coefficients[:, list(map(model.l1s.index, present))] * excess
    weights = inspection.pooled(weights)
    tops = [inspection.top(of_l1, top) for of_l1 in weights.T]
    texts_with = _texts_with(inspection, np.unique(np.concatenate(tops)))
    marks = {}
    for label, l1 in enumerate(present):
        candidates = {column: texts_with[column] for column in tops[label].tolist()}
        is_of_l1 = labels == label
        marks[l1] = _top_features(inspection, candidates, is_of_l1, weights[:, label], examples)

    effects = {member.name: member.effect.std() for member in inspection.members if member.name}
    total = sum(effects.values()) or 1
    ranked = sorted(effects, key=lambda name: -effects[name])
    influence = {name: float(100 * effects[name] / total) for name in ranked}
    return ModelExplanation(marks, influence, len(documents), model.signature)


def _texts_of_its_l1s(
    model: Model, store: Store, corpora: str | Sequence[str], selection: Selection | None
) -> list[Document]:
    names = [corpus.name for corpus in find_corpora(store)]
    # A model of format 1 names its corpora only in its signature.
    trained = model.corpora or re.findall(r"(?:\|train:|\+)([^#|]+)#[0-9a-f]+", model.signature)
    still_stored = [part for part in trained if corpus_and_splits(part, names)[0] in names]
    parts = find_parts(store, corpora or still_stored or names)
    pool = Pool.load(store, parts, selection)
    documents = [each for each in pool.documents_at(pool.rows(parts)) if each.l1 in model.l1s]
    l1s = [document.l1 for document in documents]
    if len(set(l1s)) < 2:
        raise NliError(
            "A model holds no words, so its features are looked up in texts of at least two of its "
            f"L1s ({', '.join(model.l1s)}). Name a corpus that has them."
        )
    return [documents[row] for row in cap(l1s, MOST_TEXTS_OF_AN_L1, seed=0)]


def _texts_with(inspection: Inspection, columns: Rows) -> dict[int, Rows]:
    """For each column, the texts in which its value is not 0."""
    settings, matrix = inspection.settings, inspection.matrix
    has = np.zeros((len(inspection.documents), len(columns)), bool)
    for group in np.unique(matrix.origins[columns]):
        vectorizer = unweighted(settings, settings.groups[group], matrix)
        batches = vectorizer.transform_in_batches(inspection.examples)
        has |= np.vstack([rows[:, columns].toarray() != 0 for rows in batches])
    return dict(zip(columns.tolist(), map(np.flatnonzero, has.T), strict=True))


def _top_features(
    inspection: Inspection,
    candidates: dict[int, Rows],
    is_of_l1: NDArray[np.bool_],
    weights: Scores,
    examples: int,
) -> list[TopFeature]:
    """`candidates` has the top columns of one L1, each with the texts of any L1 that have it."""
    documents, l1_texts = inspection.documents, int(is_of_l1.sum())
    texts_with = {
        column: texts[is_of_l1[texts]].tolist()
        for column, texts in candidates.items()
        if is_of_l1[texts].any()
    }
    quoted, columns_in = {}, defaultdict(list)
    for column, having in texts_with.items():
        by_writer = {documents[text].author or text: text for text in having}
        quoted[column] = list(by_writer.values())[: max(examples, 1)]
        for text in quoted[column]:
            columns_in[text].append(column)
    found = {
        (text, column): occurrence
        for text, columns in columns_in.items()
        for column, occurrence in zip(columns, inspection.occurrences(text, columns), strict=True)
    }
    largest = weights[list(texts_with)].max(initial=0)
    return [
        TopFeature(
            feature=found[quoted[column][0], column].name,
            group=found[quoted[column][0], column].group,
            weight=100 * float(weights[column] / largest),
            own=100 * len(having) / l1_texts,
            others=100 * (len(candidates[column]) - len(having)) / (len(documents) - l1_texts),
            examples=[
                Example(documents[text].corpus, documents[text].id, found[text, column].context)
                for text in quoted[column][:examples]
            ],
        )
        for column, having in texts_with.items()
    ]
