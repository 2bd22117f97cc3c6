"""A trained recipe that scores new texts."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import ConfigDict, with_config

from corpora.document import ENGLISH, Document
from corpora.errors import NliError, UsageError
from corpora.files.text import check_length
from corpora.sampling import cap
from nlitool.features.prepare import prepare_documents
from nlitool.models.calibration import Calibration
from nlitool.models.novelty import Novelty, WordProfile
from nlitool.systems.adaptation import (
    FEWEST_FOR_EACH_L1,
    Shares,
    adapt,
    background_means,
    is_too_small,
)
from nlitool.systems.held_out import HeldOut, split_writers, tokens_of
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import BaseFitted, Resources, Scores, best_labels, blinded, share_work

log = logging.getLogger("nlitool")

MOST_FOR_SECOND_TRAINING, MOST_HELD_OUT = 10_000, 1_000


@with_config(ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))
@dataclass
class Model:
    """What `train` returns and `load_model` reads. pydantic checks a file against these types.

    Attributes:
        profile: What the training texts' words were like. A model of format 1 does not know.
        background: What is subtracted from each L1's score, if there were background texts.
        language: The language that the texts are written in.
        corpora: The names of the corpora that it was trained on.
        versions: Those of what the system builds on, such as a parser, at the time of training.
    """

    recipe: Recipe
    l1s: list[str]
    fitted: BaseFitted
    calibration: Calibration = field(default_factory=Calibration)
    profile: WordProfile | None = None
    background: Scores | None = None
    language: str = ENGLISH
    corpora: list[str] = field(default_factory=list)
    versions: dict[str, Any] = field(default_factory=dict)
    signature: str = ""

    def scores(
        self, documents: Sequence[Document], resources: Resources, expected: Shares | None = None
    ) -> Scores:
        """With `expected` shares, the scores are adapted to their batch unless it is tiny."""
        prepared = _unlabelled(documents, self.recipe, resources)
        fitted = self.fitted.using(resources)
        scores = fitted.scores(prepared)
        if self.background is not None:
            scores = scores - self.background
        if expected is None:
            return scores
        if is_too_small(len(documents), expected):
            log.warning(
                f"Not adapted: that takes {FEWEST_FOR_EACH_L1} texts for each expected L1, and the "
                f"batch has {len(documents)} that can be judged."
            )
            return scores
        adapted = adapt(self.recipe.adaptation, fitted, prepared, scores, expected, 0)["adapted"]
        changed = (best_labels(adapted) != best_labels(scores)).sum()
        log.warning(f"Adaptation changed {changed:,} of {len(documents):,} predictions.")
        return self.calibration.adapted_gain * adapted

    def novelty(self, documents: Sequence[Document]) -> Novelty:
        if self.profile is None or not documents:
            return Novelty(np.zeros(len(documents)), np.zeros(len(documents), bool))
        return self.profile.novelty([document.text for document in documents], self.language)

    def probabilities(
        self, scores: Scores, documents: Sequence[Document], novelty: Scores
    ) -> Scores:
        return self.calibration.probabilities(scores, tokens_of(documents), novelty)


def _unlabelled(
    documents: Sequence[Document], recipe: Recipe, resources: Resources
) -> list[Document]:
    return list(map(blinded, prepare_documents(documents, recipe.prepare, resources.extractor)))


def as_documents(texts: Iterable[str | Document], language: str | None) -> Iterator[Document]:
    """With a `language`, documents are taken to be in it, whatever they say themselves."""
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str | Document):
            raise UsageError(f"Text {number} is {text!r:.40}, and not a string or a Document.")
        check_length(text if isinstance(text, str) else text.text, f"Text {number}")
        document = Document.create("", str(number), text, None) if isinstance(text, str) else text
        is_other = language and language != document.language
        yield replace(document, language=str(language)) if is_other else document


def train_model(
    recipe: Recipe,
    documents: Sequence[Document],
    l1s: list[str],
    seed: int,
    resources: Resources,
    background: Sequence[Document] = (),
) -> Model:
    """Fit a recipe to labelled documents, and calibrate it on writers held out of a second fit."""
    if recipe.prepare.plant_hints:
        raise NliError(
            "prepare.plant_hints needs each text's true L1, so it serves only to evaluate a "
            "system. Use `nlitool crosseval`, or leave the setting out."
        )
    prepared = prepare_documents(documents, recipe.prepare, resources.extractor)
    unlabelled_background = _unlabelled(background, recipe, resources)
    is_trained = recipe.system.traits.needs_training
    kept, held_out = _calibration_split(prepared, seed) if is_trained else ([], [])
    tested = [*map(blinded, held_out), *unlabelled_background]
    [system] = share_work([recipe.system], list(map(blinded, prepared)), tested, resources)

    fitted = system.fit(prepared, l1s, seed)
    model = Model(recipe, l1s, fitted.using(Resources()), language=documents[0].language)
    if not recipe.system.traits.pins_versions:
        model.versions = dict(recipe.system.versions(model.language))
    if background:
        model.background = background_means(fitted, unlabelled_background)
    if is_trained:
        model.profile = WordProfile.of([document.text for document in documents], model.language)
    if fitted.held_out:
        model.calibration = Calibration.fit(fitted.held_out)
    elif is_trained:
        scores = system.fit(kept, l1s, seed).scores(tested[: len(held_out)])
        model.calibration = Calibration.fit(HeldOut.of(held_out, l1s, scores))
    return model


def _calibration_split(
    documents: list[Document], seed: int
) -> tuple[list[Document], list[Document]]:
    def sample(documents: list[Document], most: int) -> list[Document]:
        if len(documents) <= most:
            return documents
        l1s = [document.l1 for document in documents]
        return [documents[row] for row in cap(l1s, -(-most // len(set(l1s))), seed)]

    kept, held_out = split_writers(sample(documents, MOST_FOR_SECOND_TRAINING), 4, seed)
    return kept, sample(held_out, MOST_HELD_OUT)
