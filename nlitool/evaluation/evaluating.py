"""Scoring a recipe or any other system, across corpora and within one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from corpora.errors import NliError, UsageError
from corpora.options import takes_options
from corpora.progress import Progress, silent
from corpora.selection import Names, Selection
from corpora.store.annotations import AnnotationCache
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from nlitool.evaluation.breakdown import break_down, checked_key
from nlitool.evaluation.options import Agreement, CrossOptions, RunOptions, TaskOptions
from nlitool.evaluation.outside import export_splits
from nlitool.evaluation.pairs import Pair, cross_pairs, in_language_of, task_pair
from nlitool.evaluation.partition import NotScorable, Partition
from nlitool.evaluation.pool import Part, Pool, find_parts
from nlitool.evaluation.results import CONTROLS, Evaluation
from nlitool.evaluation.running import Runner
from nlitool.parallel import Workers
from nlitool.systems.adaptation import Prior
from nlitool.systems.recipes.loading import load_recipes
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Resources


@takes_options(CrossOptions)
def crosseval(
    store: Store,
    corpora: Names = (),
    selection: Selection | None = None,
    *,
    recipe: Any = "default",
    settings: Mapping[str, Any] | None = None,
    telling: int = 0,
    yes: Agreement = False,
    workers: Workers | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Evaluation:
    """Train on each corpus and test on each other.

    Args:
        corpora: Names, or `name:split+split`; by default every corpus in the store.
        recipe: A recipe's name or file, a `Recipe`, a `System`, or a scikit-learn classifier.
        settings: Changes to the recipe, such as `{"training.join": 0}`.
        telling: Name this many of each L1's top features.
        yes: Agree to send texts to a chat model, or give a function that asks.
    """
    chosen, recipes = CrossOptions(**options), load_recipes(recipe, settings)
    named, trained, tested = (find_parts(store, n) for n in (corpora, chosen.train, chosen.test))
    if trained and tested and (unused := [p for p in named if p not in trained + tested]):
        raise UsageError(
            f"{unused[0]} is neither trained nor tested on. Put commas between corpora, as in "
            '`train="a,b"`.'
        )
    named = [] if trained and tested else named or _all_corpora(store)
    adapt_on = _adapted_on(store, chosen)
    parts = [*named, *trained, *tested, *filter(None, [adapt_on])]
    pool = Pool.load(store, parts, selection, chosen.background)
    pairs = cross_pairs(pool, named, trained, tested, chosen)
    pairs = [replace(pair, adapt_on=adapt_on) for pair in pairs]
    resources = resources_for(store, workers, progress, yes)
    return _evaluate(Runner(store, pool, resources, top_features=telling), pairs, recipes, chosen)


@takes_options(TaskOptions)
def evaluate(
    store: Store,
    corpus: str,
    selection: Selection | None = None,
    *,
    recipe: Any = "default",
    settings: Mapping[str, Any] | None = None,
    telling: int = 0,
    yes: Agreement = False,
    workers: Workers | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Evaluation:
    """Score one corpus as the 2013 shared task did. Other arguments are as for `crosseval`.

    Args:
        corpus: Its split test, or else dev, is tested after training on train and dev, and
            `name:dev` chooses. With no such splits, the corpus is cut into 10 folds.
    """
    chosen, recipes = TaskOptions(**options), load_recipes(recipe, settings)
    if len(targets := find_parts(store, corpus)) != 1:
        raise UsageError("Name one corpus to evaluate. `nlitool crosseval` takes several.")
    target, adapt_on = targets[0], _adapted_on(store, chosen)
    others = []
    if chosen.setting != "closed":
        others = find_parts(store, chosen.train) or in_language_of(target, _all_corpora(store))
        others = [part for part in others if part.corpus != target.corpus]
    parts = [target, *others, *filter(None, [adapt_on])]
    pool = Pool.load(store, parts, selection, chosen.background)
    pair = replace(task_pair(pool, target, others, chosen, adapt_on), adapt_on=adapt_on)
    resources = resources_for(store, workers, progress, yes)
    runner = Runner(store, pool, resources, top_features=telling)
    return replace(_evaluate(runner, [pair], recipes, chosen), detailed=True)


def resources_for(
    store: Store | None, workers: Workers | None, progress: Progress, yes: Agreement
) -> Resources:
    confirm = yes if callable(yes) else lambda question: yes
    cache = AnnotationCache(store) if store else None
    return Resources(workers or Workers(), cache, progress, confirm)


def _all_corpora(store: Store) -> list[Part]:
    return [Part(corpus) for corpus in find_corpora(store)]


def _adapted_on(store: Store, options: RunOptions) -> Part | None:
    if len(parts := find_parts(store, options.adapt_on or ())) > 1:
        raise UsageError("`adapt_on=` takes one corpus, or splits of one: NAME:train+dev.")
    return next(iter(parts), None)


def _partitions(
    pool: Pool, pairs: Sequence[Pair], options: RunOptions
) -> tuple[list[Partition], list[str]]:
    """A partition for each pair and size of training set, and why any pair has none."""
    Prior.parse(options.prior).check(pool.l1s)
    partitions: list[Partition] = []
    skipped = []
    for pair in pairs:
        try:
            partitions += _learning_curve(pool, pair, options)
        except NotScorable as error:
            skipped.append(str(error))
    if not partitions:
        raise NotScorable("\n".join(skipped))
    if pool.background and not any(partition.background for partition in partitions):
        raise NliError(
            "The `background=` must be neither trained on nor of the test corpus's family. Name "
            "a corpus of another source."
        )
    return partitions, skipped


def _learning_curve(pool: Pool, pair: Pair, options: RunOptions) -> list[Partition]:
    """It ends with the first size that takes all training texts. Without sizes, it is one point."""
    whole = Partition(pool, pair, options)
    largest = max(len(fold.train) for fold in whole.folds)
    sizes = [size for smaller, size in pairwise([0, *options.sizes]) if smaller < largest]
    return [whole.sampled(size) for size in sizes] or [whole]


def _evaluate(
    runner: Runner, pairs: Sequence[Pair], recipes: Sequence[Recipe], options: RunOptions
) -> Evaluation:
    pool = runner.pool
    partitions, skipped = _partitions(pool, pairs, options)
    corpora = sorted({part.corpus.name for pair in pairs for part in pair.parts})
    if options.export_splits:
        export_splits(partitions, options, runner.resources)
        return Evaluation([], skipped, pool.selection, corpora)
    tested = pool.documents_at(pool.rows([partition.pair.test for partition in partitions]))
    key = options.by and checked_key(options.by, tested, options.per_writer)

    runner.resume = len(recipes) > 1
    if options.controls:
        runner.controls = CONTROLS
    elif options.masked is None:
        runner.controls = None
    if options.masked and not options.controls:
        twins = [twin for recipe in recipes for twin in (recipe.masked(), recipe)]
        both = runner.run(dict.fromkeys(partitions, twins))
        scores = both[::2]
        for score, unmasked in zip(scores, both[1::2], strict=True):
            score.unmasked = unmasked
    else:
        scores = runner.run(dict.fromkeys(partitions, recipes))
    if key:
        for score in scores:
            break_down(score, key)
    return Evaluation(scores, skipped, pool.selection, corpora)
