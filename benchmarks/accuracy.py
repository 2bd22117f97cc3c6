"""Accuracy of recipes on the seven development pairs.

    python -m benchmarks.accuracy [RECIPE...] [--set KEY=VALUE] [--others] [--store FILE]

A pair's background consists of the plain corpora of neither of its families. --others takes seven
further pairs of the same corpora instead. No text is joined. A --store keeps the parser's and the
encoder's work for the next run.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import nlitool
from benchmarks.data import PAIRS, make_pair, read
from benchmarks.measure import DATA
from corpora.store.annotations import AnnotationCache
from nlitool.features.prepare import prepare_documents
from nlitool.parallel import Workers
from nlitool.report.table import Table
from nlitool.systems.adaptation import adapt, background_means
from nlitool.systems.recipes.loading import parse_settings
from nlitool.systems.system import Resources, blinded, share_work

OTHER_PAIRS = [
    "fce--pelic",
    "fce--reddit",
    "lang8pages--pelic",
    "lang8pages--reddit",
    "pelic--fce",
    "pelic--lang8csv",
    "reddit--lang8pages",
]
BACKGROUNDS = ["fce", "lang8csv", "natives", "pelic", "reddit"]
BACKGROUND_TEXTS = 300
COLUMNS = {
    "plain": "Plain",
    "background": "With a background",
    "bias": "Bias only",
    "adapted": "Adapted",
}


def corpus(name):
    return read(DATA / "plain" / f"{name}.jsonl")


def family(name):
    return "lang8" if name.startswith("lang8") else name


def texts_of(pair):
    """The rows of the training set, the test set and the background."""
    names = pair.split("--")
    if pair in PAIRS:
        train, test = (read(DATA / "pairs" / pair / f"{part}.jsonl") for part in ("train", "test"))
    else:
        train, test = make_pair(*map(corpus, names))
    others = [corpus(name) for name in BACKGROUNDS if family(name) not in map(family, names)]
    background = [row for rows in others for row in rows[:: len(rows) // BACKGROUND_TEXTS]]
    return train, test, background


def prepared(recipe, rows, resources):
    documents = [nlitool.Document.create("corpus", "", row["text"], None) for row in rows]
    documents = prepare_documents(documents, recipe.prepare, resources.extractor)
    return [replace(each, l1=row.get("l1")) for each, row in zip(documents, rows, strict=True)]


def stage_accuracies(recipe, system, train, test, background=(), seed=0):
    l1s, unlabelled = sorted({document.l1 for document in train}), list(map(blinded, test))
    fitted = system.fit(train, l1s, seed)
    plain, even = fitted.scores(unlabelled), np.full(len(l1s), 1 / len(l1s))
    stages = {"plain": plain} | adapt(recipe.adaptation, fitted, unlabelled, plain, even, seed)
    stages.setdefault("bias", stages["adapted"])
    if background:
        stages["background"] = plain - background_means(fitted, background)
    truth = [l1s.index(document.l1) for document in test]
    return {stage: 100 * float(np.mean(stages[stage].argmax(axis=1) == truth)) for stage in stages}


def accuracies(recipe, rows, resources):
    train, test, background = (prepared(recipe, part, resources) for part in rows)
    background = list(map(blinded, background))
    unlabelled = list(map(blinded, train)), [*map(blinded, test), *background]
    [system] = share_work([recipe.system], *unlabelled, resources)
    return stage_accuracies(recipe, system, train, test, background)


def table(recipe, pairs, resources):
    rows = []
    for pair in pairs:
        texts = texts_of(pair)
        found = [accuracies(each, texts, resources) for each in (recipe, recipe.masked())]
        rows.append(
            [
                pair.replace("--", " → "),
                len(texts[1]),
                *(each[stage] for each in found for stage in COLUMNS),
            ]
        )
    mean = ["Mean", None, *np.mean([row[2:] for row in rows], axis=0).tolist()]
    columns = [
        "Pair",
        "Texts",
        *COLUMNS.values(),
        *(f"Masked: {name.lower()}" for name in COLUMNS.values()),
    ]
    return Table(f"Accuracy of {recipe.name} in percent", columns, [*rows, mean])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("recipes", nargs="*", default=["default"])
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--others", action="store_true")
    parser.add_argument("--store", type=Path)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    settings, workers = {"training.join": 0} | parse_settings(given.set), Workers(given.jobs)
    with tempfile.TemporaryDirectory() as folder, workers.limiting_threads():
        store = nlitool.open_store(given.store or Path(folder, "nli.db"), create=True)
        resources = Resources(workers, AnnotationCache(store))
        for name in given.recipes:
            recipe = nlitool.load_recipe(name, settings)
            pairs = OTHER_PAIRS if given.others else PAIRS
            print(table(recipe, pairs, resources).render("markdown"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
