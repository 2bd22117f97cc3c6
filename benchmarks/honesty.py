"""On the four development pairs: shuffled labels, planted texts and writers, and odd batches.

python -m benchmarks.honesty
"""

import logging
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from random import Random
from statistics import mean

import nlitool
from benchmarks.data import PAIRS, read, write
from benchmarks.measure import DATA
from nlitool.report.table import Table

EVERYTHING = nlitool.Selection(include_flagged=True)


def stock(store, name, rows):
    write(Path(f"{name}.jsonl"), [row | {"id": n} for n, row in enumerate(rows)])
    nlitool.import_corpus(store, "table", f"{name}.jsonl", corpus=name)


def leaks(store, train, test, rng):
    """A fifth of the training texts is copied, and each writer of another fifth gets a new text."""
    chosen = rng.sample(train, 2 * len(train) // 5)
    copies, rest = chosen[::2], chosen[1::2]
    same_writers = [row | {"text": " ".join(row["text"].split()[::-1])} for row in rest]
    labels = rng.sample([row["l1"] for row in train], len(train))
    stock(store, "shuffled", [row | {"l1": l1} for row, l1 in zip(train, labels, strict=True)])
    stock(store, "planted", test + [row | {"author": None} for row in copies] + same_writers)
    stock(store, "test", test)
    for case, sides, guard in (
        ("As it is", ("train", "test"), True),
        ("Training labels shuffled", ("shuffled", "test"), True),
        ("Training texts and writers planted", ("train", "planted"), True),
        ("The same, with --no-guard", ("train", "planted"), False),
    ):
        sides = dict(zip(("train", "test"), sides, strict=True))
        [score] = nlitool.crosseval(store, (), EVERYTHING, **sides, guard=guard).scores
        yield case, (score.chance, score.accuracy, score.accuracy_adapted)


def batches(model, test, rng):
    for l1 in model.l1s:
        own, others = ([r for r in test if (r["l1"] == l1) == side] for side in (True, False))
        skewed = own + rng.sample(others, len(own) // 2)
        for case, rows, prior in (
            ("12 texts", rng.sample(test, 12), None),
            ("Two thirds of one L1", skewed, None),
            ("The same, with its --prior", skewed, {l1: 2 / 3}),
            ("One L1", own, None),
            ("The same, with --prior L1=1", own, {l1: 1}),
        ):
            texts = [row["text"] for row in rows]
            plain = [answer.l1 for answer in nlitool.predict(model, texts, always=True)]
            adapted = nlitool.predict(model, texts, always=True, adapt=True, prior=prior)
            answers = plain, [answer.l1 for answer in adapted]
            right = (mean(a == r["l1"] for a, r in zip(own, rows, strict=True)) for own in answers)
            yield case, (100 * (answers[0] == answers[1]), *(100 * share for share in right))


def show(title, columns, cases):
    rows = [
        (case, *(float(mean(c)) for c in zip(*own, strict=True))) for case, own in cases.items()
    ]
    print(Table(title, ["", *columns], rows).render("markdown"), end="\n\n")


def main():
    logging.getLogger("nlitool").setLevel(logging.ERROR)
    leak_cases, batch_cases, rng = defaultdict(list), defaultdict(list), Random(0)
    for pair in PAIRS:
        train, test = (read(DATA / "pairs" / pair / f"{side}.jsonl") for side in ("train", "test"))
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            store = nlitool.open_store("nli.db", create=True)
            stock(store, "train", train)
            for case, figures in leaks(store, train, test, rng):
                leak_cases[case].append(figures)
            for case, figures in batches(nlitool.train(store, "train", EVERYTHING), test, rng):
                batch_cases[case].append(figures)
    show("Leaks", ["Chance", "Plain", "Adapted"], leak_cases)
    show("Batches", ["Left as they were, %", "Plain", "With --adapt"], batch_cases)


if __name__ == "__main__":
    main()
