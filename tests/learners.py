"""Made-up corpora in which each L1 favours a few words."""

import json
import random
from functools import cache
from pathlib import Path

L1S = ("French", "German", "Korean")


@cache
def _words(name, count):
    rng = random.Random(name)
    return ["".join(rng.choices("abcdefghiklmnoprstuw", k=rng.randint(3, 7))) for _ in range(count)]


ENGLISH = "the and of to that it with this have my was they".split()  # noqa: SIM905
SHARED = _words("shared", 300)


def text(rng, l1, signal, words=60, topic=None):
    """`signal` is the share of words that come from the L1's own; a `topic` brings a fifth."""
    pools = [_words(l1, 25), _words(f"topic {topic}", 15), ENGLISH, SHARED]
    weights = [signal, 0.2 * (topic is not None), 0.4, 0.4]
    return " ".join(rng.choice(pool) for pool in rng.choices(pools, weights, k=words))


def corpus(name, each=40, signal=0.04, l1s=L1S, words=60, **columns):
    """Each writer has two texts. `columns` are functions of a text's number within its L1."""
    rng, sizes = random.Random(name), each if isinstance(each, tuple) else [each] * len(l1s)
    return [
        {"id": f"{name}-{l1}-{n}", "l1": l1, "author": f"{name}-{l1}-{n // 2}"}
        | {"text": text(rng, l1, signal, words)}
        | {column: value(n) for column, value in columns.items()}
        for l1, size in zip(l1s, sizes, strict=True)
        for n in range(size)
    ]


def write(name, rows):
    path = Path(f"{name}.jsonl")
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def load(cli, name, rows=None, *options):
    rows = corpus(name) if rows is None else rows
    cli("import", "table", write(name, rows), "--corpus", name, *options)
    return rows
