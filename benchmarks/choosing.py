"""Choose the settings of `default` or `accurate` by leaving one corpus out.

    python -m benchmarks.choosing [default | accurate] [--store FILE]

For each family of corpora, a search sees only the pairs in which that family takes no part. It
starts from the first value of each setting in CHOICES, takes the settings in turn, and keeps the
value with the best mean of four scores: plain and adapted, with and without masked names. What it
chose is then scored on the development pairs that test on the family which it has not seen.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import nlitool
from benchmarks.accuracy import OTHER_PAIRS, family, prepared, stage_accuracies, texts_of
from benchmarks.data import PAIRS
from corpora.store.annotations import AnnotationCache
from nlitool.parallel import Workers
from nlitool.report.table import Table
from nlitool.systems.system import Resources, blinded, share_work

CHOICES = {
    "default": {
        "training.bundled_background": [False, True],
        "classifier.control_for": [["corpus"], ["corpus", "length"]],
        "features.skeleton.weight": [1e-9, 0.7, 1.0],
        "features.word_rate.weight": [0.7, 0.5, 1.0],
        "features.character.longest": [5, 4],
        "features.word.separate": [False, True],
        "classifier.C": [0.5, 0.2, 1.5],
    },
    "accurate": {
        "features.neuron.separate": [False, True],
        "features.neuron.weight": [1.0, 0.6, 1.4, 2.0],
    },
}
SEEDS = range(3)  # one seed moves a mean about as far as most settings do
FAMILIES = ["fce", "lang8", "pelic", "reddit"]
COLUMNS = ["Plain", "Adapted", "Masked, plain", "Masked, adapted"]


class Search:
    """A candidate is a tuple with the place of each setting's value in its list of choices."""

    def __init__(self, name, resources):
        self.name, self.choices, self.workers = name, CHOICES[name], resources.workers
        texts = {pair: texts_of(pair)[:2] for pair in PAIRS + OTHER_PAIRS}
        variants = [{key: value} for key, values in self.choices.items() for value in values]
        systems = [nlitool.load_recipe(name, variant).system for variant in variants]
        self.recipe, self.conditions = nlitool.load_recipe(name), []
        for recipe in (self.recipe, self.recipe.masked()):
            sets = {
                pair: [prepared(recipe, rows, resources) for rows in parts]
                for pair, parts in texts.items()
            }
            everything = [blinded(d) for parts in sets.values() for part in parts for d in part]
            self.conditions.append((sets, share_work(systems, everything, [], resources)[0]))
        self.accuracies = cache(self._accuracies)

    def settings(self, candidate):
        places = zip(self.choices.items(), candidate, strict=True)
        return {key: values[place] for (key, values), place in places}

    def _accuracies(self, candidate, pair):
        linear = nlitool.load_recipe(self.name, self.settings(candidate)).system.linear
        found = []
        for sets, system in self.conditions:
            arguments = self.recipe, replace(system, linear=linear), *sets[pair]
            runs = [stage_accuracies(*arguments, seed=seed) for seed in SEEDS]
            found += [
                float(np.mean([run[stage] for run in runs])) for stage in ("plain", "adapted")
            ]
        return found

    def best_without(self, left_out):
        pairs = [p for p in PAIRS + OTHER_PAIRS if left_out not in map(family, p.split("--"))]

        def mean(candidate):
            return np.mean(list(self.workers.imap(lambda p: self.accuracies(candidate, p), pairs)))

        best = (0,) * len(self.choices)
        for number, values in enumerate(self.choices.values()):
            tried = [(*best[:number], place, *best[number + 1 :]) for place in range(len(values))]
            best = max(tried, key=mean)
        return best


def tables(search):
    chosen = {left_out: search.best_without(left_out) for left_out in FAMILIES}
    rows = [
        [key, *(str(search.settings(chosen[f])[key]) for f in FAMILIES)] for key in search.choices
    ]
    yield Table("The values chosen", ["Setting", *(f"Without {f}" for f in FAMILIES)], rows)
    rows = [
        [pair.replace("--", " → "), *search.accuracies(chosen[family(pair.split("--")[1])], pair)]
        for pair in PAIRS
    ]
    mean = ["Mean", *np.mean([row[1:] for row in rows], axis=0).tolist()]
    yield Table(
        "Accuracy with settings that never saw the test corpus", ["Pair", *COLUMNS], [*rows, mean]
    )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("recipe", nargs="?", default="default", choices=CHOICES)
    parser.add_argument("--store", type=Path)
    given, workers = parser.parse_args(), Workers()
    with tempfile.TemporaryDirectory() as folder, workers.limiting_threads():
        store = nlitool.open_store(given.store or Path(folder, "nli.db"), create=True)
        for table in tables(Search(given.recipe, Resources(workers, AnnotationCache(store)))):
            print(table.render("markdown"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
