"""Training a model on corpora in the store."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from corpora.document import ENGLISH
from corpora.errors import NliError, UsageError
from corpora.files.destination import OutputKind, begins_with, check_writable
from corpora.options import Option, Seed
from corpora.progress import Progress, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from nlitool.evaluation.cautions import corpus_confound
from nlitool.evaluation.evaluating import resources_for
from nlitool.evaluation.options import BACKGROUND, Agreement
from nlitool.evaluation.pool import Part, Pool, find_parts
from nlitool.evaluation.signature import background_facts, sign
from nlitool.models.model import Model, train_model
from nlitool.models.model_file import MODEL, savable_system, save_model
from nlitool.parallel import Workers
from nlitool.systems.recipes.loading import AnyRecipe, load_recipe
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Rows

log = logging.getLogger("nlitool")

USUAL_MIN_TEXTS = 30
MIN_TEXTS = Option(
    f"Leave out L1s with fewer texts than this. The default is {USUAL_MIN_TEXTS}, unless that "
    "would leave fewer than two L1s.",
    minimum=1,
)
ARFF = OutputKind("an ARFF file", begins_with(rb"@relation nlitool"))


def train(
    store: Store,
    corpora: str | Sequence[str] = (),
    selection: Selection | None = None,
    *,
    recipe: AnyRecipe = "default",
    settings: Mapping[str, Any] | None = None,
    background: Annotated[str | Sequence[str], BACKGROUND] = (),
    output: str | os.PathLike[str] | None = None,
    arff: Annotated[
        str | os.PathLike[str] | None,
        Option("Also write an ensemble's inputs for Weka.", "FILE", typed_as=Path),
    ] = None,
    min_texts: Annotated[int | None, MIN_TEXTS] = None,
    seed: Seed = 0,
    yes: Agreement = False,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Model:
    """Train a recipe on all labelled texts of some corpora (by default all) or `name:split`s.

    Args:
        recipe: A recipe's name or file, a `Recipe`, a `System` or a scikit-learn classifier.
        settings: Changes to the recipe, such as `{"training.join": 0}`.
        output: Also save the model there.
        yes: Agree to send texts to a chat model, or give a function that asks.
    """
    recipe = load_recipe(recipe, settings)
    _check_outputs(recipe, output, arff)
    background_parts = find_parts(store, background)
    parts = find_parts(store, corpora or _all_corpora_but(store, background_parts))
    _check_language([*parts, *background_parts])
    pool = Pool.load(store, parts, selection, background)
    rows = pool.rows(parts)
    counts = Counter(document.l1 for document in pool.documents_at(rows) if document.l1)
    min_texts = _usual_min_texts(counts) if min_texts is None else min_texts
    l1s = _l1s_with_enough(counts, min_texts, pool.selection)
    rows = rows[np.isin(pool.labels[rows], [pool.l1s.index(l1) for l1 in l1s])]
    documents, background_rows = pool.documents_at(rows), _background(pool, rows)
    if confound := corpus_confound(recipe.system, documents):
        log.warning(confound)
    if recipe.system.traits.needs_test_texts:
        log.warning("training.discard needs the test texts, so `train` keeps all texts.")

    left_out = {"min_texts": min_texts} if len(l1s) < len(counts) else {}
    language = documents[0].language
    signature = sign(
        recipe,
        train=[f"{part}#{pool.fingerprint(part)}" for part in parts],
        **({} if language == ENGLISH else {"language": language}),
        **background_facts(pool, background_rows),
        selection=pool.selection.settings() | left_out,
        seed=seed,
    )
    unlabelled = [pool.documents[row] for rows in background_rows.values() for row in rows]
    resources = resources_for(store, workers, progress, yes)
    with resources.workers.limiting_threads():
        model = train_model(recipe, documents, l1s, seed, resources, unlabelled)
    model.signature, model.corpora = signature, list(map(str, parts))
    log.info(f"Trained {recipe.name} on {len(documents):,} texts of {', '.join(l1s)}.")
    if output:
        save_model(model, output)
    if arff:
        ensemble: Any = model.fitted
        ensemble.write_arff(l1s, arff)
    return model


def _check_outputs(recipe: Recipe, output: Any, arff: Any) -> None:
    """Refuse now what could only fail after the training."""
    check_writable(output, kind=MODEL)
    check_writable(arff, kind=ARFF)
    if output:
        savable_system(recipe)
    if arff and not recipe.system.traits.is_ensemble:
        raise UsageError(
            '`arff=` needs an ensemble. Set ensemble.members to "corpora" or to "features".'
        )


def _all_corpora_but(store: Store, background: Sequence[Part]) -> list[str]:
    taken = {part.corpus.name for part in background}
    return [corpus.name for corpus in find_corpora(store) if corpus.name not in taken]


def _check_language(parts: Sequence[Part]) -> None:
    corpus_in = {part.corpus.language: part.corpus.name for part in parts}
    if len(corpus_in) > 1:
        each = " and ".join(f"{name} is in {language}" for language, name in corpus_in.items())
        raise UsageError(f"A model knows one language, but {each}. Name corpora of one language.")


def _usual_min_texts(counts: Counter[str]) -> int:
    if sum(count >= USUAL_MIN_TEXTS for count in counts.values()) >= 2 or len(counts) < 2:
        return USUAL_MIN_TEXTS
    log.warning(
        f"Fewer than two L1s have {USUAL_MIN_TEXTS} texts, so all L1s are kept. A model of so few "
        "texts will often be wrong."
    )
    return 1


def _l1s_with_enough(counts: Counter[str], min_texts: int, selection: Selection) -> list[str]:
    if len(counts) < 2:
        found = f"only {min(counts)}" if counts else "no labelled text"
        cause = "your filters leave" if selection.settings() else "these corpora have"
        raise NliError(
            f"Training needs texts of two L1s, and {cause} {found}. `nlitool stats` shows what "
            "the store has."
        )
    l1s = sorted(l1 for l1, count in counts.items() if count >= min_texts)
    if len(l1s) < 2:
        second, count = counts.most_common(2)[1]
        raise NliError(
            f"Training needs two L1s with at least {min_texts} texts each, and the second "
            f"commonest, {second}, has {count}. Lower `min_texts=`."
        )
    if too_rare := sorted(counts.keys() - l1s):
        log.warning(f"Left out, with fewer than {min_texts} texts: {', '.join(too_rare)}.")
    return l1s


def _background(pool: Pool, training_rows: Rows) -> dict[Part, Rows]:
    usable = pool.background_rows(training_rows)
    if unusable := [str(part) for part in pool.background if part not in usable]:
        raise UsageError(
            f"The texts or writers of {', '.join(unusable)} are those of the training set. Give "
            "`background=` other corpora."
        )
    return usable
