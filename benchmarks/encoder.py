"""The encoder beside a plain batched transformers loop, and `accurate` again beside `default`.

python -m benchmarks.encoder [TEXTS] [--accuracy] [--store FILE]

The loop runs the same layers of the same model in float32, on 16 texts of like length at a time.
Both sides are timed after the model is loaded, on TEXTS texts (400) of FCE and Lang-8.
--accuracy compares the scores of `accurate` in 8 bits and in float32 instead, on the seven pairs.
A --store keeps the vectors for the next run.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

import nlitool
from benchmarks.accuracy import accuracies, texts_of
from benchmarks.data import PAIRS, read
from benchmarks.measure import DATA, NLITOOL, measure
from corpora.document import Document
from corpora.store.annotations import AnnotationCache
from nlitool.features.encoder import DEFAULT_ENCODER
from nlitool.features.extraction import Extraction, Extractor
from nlitool.report.table import Table
from nlitool.systems.system import Resources

CORPORA = ("fce", "lang8pages")
RERUN_CORPORA = ("fce", "lang8all", "pelic")
LAYERS = (4, 6, 8)


def plain_loop():
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    network = AutoModel.from_pretrained(DEFAULT_ENCODER, num_hidden_layers=LAYERS[-1]).eval()
    activations = []
    for layer in LAYERS:
        neurons = network.encoder.layer[layer - 1].intermediate
        neurons.register_forward_hook(lambda _, inputs, output: activations.append(output))

    @torch.inference_mode()
    def encode(texts):
        rows = []
        for first in range(0, len(texts), 16):
            batch = texts[first : first + 16]
            pieces = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            activations.clear()
            network(**pieces)
            mask = pieces["attention_mask"][..., None]
            means = [(each.relu() * mask).sum(1) / mask.sum(1) for each in activations]
            rows.append(torch.cat(means, 1).sqrt())
        return torch.cat(rows).numpy()

    return encode


def ours(texts):
    documents = [Document.create("", "", text, None) for text in texts]
    options = (("lower", LAYERS[0]), ("model", DEFAULT_ENCODER), ("upper", LAYERS[-1]))
    extraction = Extraction("neuron", options, "", counted=True)
    batches = Extractor().batches(documents, [extraction])
    return np.vstack([extraction.find(batch).rows for batch in batches])


def encoding_table(count):
    texts = [row["text"] for name in CORPORA for row in read(DATA / "plain" / f"{name}.jsonl")]
    texts = sorted(random.Random(0).sample(texts, count), key=len)
    rows, vectors = [], []
    for name, encode in [("transformers", plain_loop()), ("nlitool", ours)]:
        encode(texts[:1])
        wall, cpu = time.perf_counter(), time.process_time()
        vectors.append(encode(texts))
        rows.append([name, time.perf_counter() - wall, time.process_time() - cpu])
    exact, rough = (each - each.mean(axis=0) for each in vectors)
    error = np.linalg.norm(rough - exact) / np.linalg.norm(exact)
    note = f"The vectors differ by {error:.0%} of the spread between texts."
    return Table(f"Encoding {count} texts", ["", "Seconds", "CPU seconds"], rows, [note])


def rerun_table(store):
    rows, env = [], {"NLITOOL_DB": str(store)}
    for name in RERUN_CORPORA:
        file = DATA / "plain" / f"{name}.jsonl"
        measure(*NLITOOL, "import", "table", file, "--corpus", name, env=env)
    runs = {"accurate, first run": "accurate", "accurate, again": "accurate", "default": "default"}
    for name, recipe in runs.items():
        options = ("--recipe", recipe, "--no-masked")
        taken = measure(*NLITOOL, "crosseval", *RERUN_CORPORA, *options, env=env)
        rows.append([name, taken.seconds, taken.cpu_seconds, taken.peak_mb])
    return Table(f"crosseval {' '.join(RERUN_CORPORA)}", ["", "Seconds", "CPU seconds", "MB"], rows)


def accuracy_table(store):
    """The float32 path is the GPU's, run here on the processor."""
    resources = Resources(cache=AnnotationCache(nlitool.open_store(store, create=True)))
    recipe, rows = nlitool.load_recipe("accurate"), []
    for pair in PAIRS:
        rows.append([pair.replace("--", " → ")])
        for device in (None, "cpu"):
            with (
                patch("nlitool.features.encoder.find_gpu", return_value=device),
                patch("nlitool.features.encoder_network.find_gpu", return_value=device),
            ):
                found = accuracies(recipe, (*texts_of(pair)[:2], []), resources)
            rows[-1] += [found["plain"], found["adapted"]]
    mean = ["Mean", *np.mean([row[1:] for row in rows], axis=0).tolist()]
    columns = ["Pair", "int8, plain", "int8, adapted", "float32, plain", "float32, adapted"]
    return Table("Accuracy in percent", columns, [*rows, mean])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("texts", nargs="?", type=int, default=400)
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--store", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = given.store or Path(folder, "nli.db")
        if given.accuracy:
            print(accuracy_table(store).render("markdown"))
        else:
            print(rerun_table(store).render("markdown"))
            print(encoding_table(given.texts).render("markdown"))


if __name__ == "__main__":
    main()
