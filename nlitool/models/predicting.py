"""A model's predictions for new texts."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from corpora.batches import batches
from corpora.document import ENGLISH, Document
from corpora.errors import UsageError
from corpora.l1 import parse_l1s, require_l1
from corpora.languages import is_in_language
from corpora.options import Option
from corpora.progress import Progress, silent
from corpora.store.connection import Store
from nlitool.evaluation.evaluating import resources_for
from nlitool.evaluation.options import ADAPTATION, PRIOR, Agreement
from nlitool.features.word import find_words
from nlitool.models.model import Model, as_documents
from nlitool.models.model_file import load_model
from nlitool.parallel import Workers
from nlitool.systems.adaptation import Prior, PriorSource, Shares
from nlitool.systems.recipes.loading import (
    AnyRecipe,
    RecipeSource,
    load_recipe,
    parse_settings,
    recipe_names,
)
from nlitool.systems.system import ABSTAINED, Resources, best_labels

log = logging.getLogger("nlitool")

FEWEST_TOKENS = 10
BATCH_CHARACTERS = 4_000_000
TOO_SHORT, UNLIKE, NO_ANSWER = "too short", "unlike the training texts", "no answer"

UNTRAINED = "With a recipe in place of a model"
L1S = Option("The L1s to choose from, or a set such as toefl11.", "LIST", UNTRAINED, typed_as=str)
LANGUAGE = Option("The language of the texts, if it is not English.", "NAME", UNTRAINED)
SETTINGS = Option(
    "Change a setting, as in chat.model=llama3.",
    "KEY=VALUE",
    UNTRAINED,
    flags=("--set",),
    typed_as=list[str],
    parse=parse_settings,
)


@dataclass(frozen=True)
class Prediction:
    """The likeliest L1 of a text, or None where `doubt` gives a reason not to guess.

    Attributes:
        doubt: "too short", "not English" (or the model's language), "unlike the training texts",
            or "no answer" where the system abstained.
        file: The file that the text was read from, if any.
    """

    id: str
    l1: str | None
    probabilities: dict[str, float]
    doubt: str | None = None
    file: str | None = None


def predict(
    model: Model | AnyRecipe,
    texts: str | Iterable[str | Document],
    *,
    adapt: Annotated[
        bool,
        Option("Adapt the predictions to the whole batch. This needs a prior.", group=ADAPTATION),
    ] = False,
    prior: Annotated[PriorSource, PRIOR] = None,
    always: Annotated[bool, Option("Guess even for texts that are in doubt.")] = False,
    l1s: Annotated[str | Sequence[str], L1S] = (),
    language: Annotated[str | None, LANGUAGE] = None,
    settings: Annotated[Mapping[str, Any] | None, SETTINGS] = None,
    store: Store | None = None,
    yes: Agreement = False,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Iterator[Prediction]:
    """Yield a prediction for each text, in order. A plain string's id is its position from 1.

    Args:
        model: What `train` returned, its file, or a recipe that needs no training, such as "chat".
        settings: Changes to a recipe, such as `{"chat.model": "llama3"}`.
        store: Where a system that sends texts to a server keeps the replies.
        yes: Agree to send texts to a chat model, or give a function that asks.
    """
    model = as_model(model, l1s, language, settings)
    expected = _expected_shares(model, adapt, prior)
    _warn_of_other_versions(model)
    documents = as_documents([texts] if isinstance(texts, str) else texts, model.language)
    sends_texts = model.recipe.system.traits.sends_texts
    resources = resources_for(store if sends_texts else None, workers, progress, yes)
    parts: Iterable[list[Document]]
    if adapt or sends_texts:
        parts = [list(documents)]
    else:
        parts = batches(documents, BATCH_CHARACTERS, lambda document: len(document.text) + 100)
    return (
        prediction
        for batch in parts
        for prediction in _predictions(model, batch, expected, always, resources)
    )


def as_model(
    source: Model | AnyRecipe,
    l1s: str | Sequence[str] = (),
    language: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Model:
    if isinstance(source, Model) or (isinstance(source, str | os.PathLike) and _is_file(source)):
        model = source if isinstance(source, Model) else load_model(source)
        if l1s or language or settings:
            raise UsageError(
                "A trained model has its own L1s, language and settings. Give `l1s=`, "
                "`language=` and `settings=` when you train it, not when you predict."
            )
        return model
    recipe = load_recipe(source, settings)
    if recipe.system.traits.needs_training:
        raise UsageError(
            f"The recipe {recipe.name} learns from labelled texts. Make a model of it with "
            "`nlitool train`, and predict with that."
        )
    names = sorted({l1.name for l1 in parse_l1s(l1s)})
    if len(names) < 2:
        raise UsageError('Name at least two L1s to choose from, or a set, as in `l1s="toefl11"`.')
    language = require_l1(language or ENGLISH).name
    return Model(recipe, names, recipe.system.fit([], names, 0), language=language)


def _is_file(source: RecipeSource) -> bool:
    """Whether a name is meant as that of a model file, and not of a recipe."""
    path = Path(source)
    is_bundled = str(path).lower() in recipe_names() and not path.is_file()
    return not is_bundled and path.suffix.lower() != ".toml"


def _expected_shares(model: Model, adapt: bool, prior: PriorSource) -> Shares | None:
    expected = Prior.parse(prior)
    expected.check(model.l1s)
    if expected.given and not adapt:
        raise UsageError("`prior=` tells adaptation what to expect. Add `adapt=True`.")
    if adapt and not expected.given:
        raise UsageError(
            "Adaptation needs the shares of the L1s in the batch. Give them with `prior=`, or "
            'add `prior="uniform"` if they are equal.'
        )
    return expected.shares(model.l1s) if adapt else None


def _warn_of_other_versions(model: Model) -> None:
    current = model.recipe.system.versions(model.language) if model.versions else {}
    for name, version in model.versions.items():
        if current.get(name, version) != version:
            log.warning(
                f"The model was trained with the {name} {version}; this is {current[name]}."
            )


def doubt_about(document: Document) -> str | None:
    is_short = document.tokens < FEWEST_TOKENS
    if is_short and document.text.isascii():
        return TOO_SHORT
    if not is_in_language(document.text, document.language):
        return f"not {document.language}"
    if is_short and document.language != ENGLISH:
        # In a script without spaces this counts letters, and about two of those make a word.
        is_short = len(find_words([document.text], document.language).symbols) < 2 * FEWEST_TOKENS
    return TOO_SHORT if is_short else None


def _predictions(
    model: Model, batch: list[Document], expected: Shares | None, always: bool, resources: Resources
) -> Iterator[Prediction]:
    novelty = model.novelty(batch)
    doubts = [
        doubt_about(document) or (UNLIKE if is_unlike else None)
        for document, is_unlike in zip(batch, novelty.is_unlike.tolist(), strict=True)
    ]
    is_judged = np.array([always or not doubt for doubt in doubts], bool)
    probabilities = np.full((len(batch), len(model.l1s)), np.nan)
    if judged := list(compress(batch, is_judged)):
        with resources.workers.limiting_threads():
            scores = model.scores(judged, resources, expected)
        probabilities[is_judged] = model.probabilities(scores, judged, novelty.excess[is_judged])
    labels = best_labels(probabilities).tolist()
    for document, doubt, label, row in zip(batch, doubts, labels, probabilities, strict=True):
        file = document.metadata.get("file")
        if label == ABSTAINED:
            yield Prediction(document.id, None, {}, doubt or NO_ANSWER, file)
        else:
            by_l1 = dict(zip(model.l1s, row.tolist(), strict=True))
            yield Prediction(document.id, model.l1s[label], by_l1, doubt, file)
