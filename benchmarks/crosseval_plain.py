"""The usual script: Brooke & Hirst's model with spaCy and scikit-learn, on each ordered pair.

python benchmarks/crosseval_plain.py A.jsonl B.jsonl ...     ($SPACY_MODEL may name the model)
"""

import json
import os
import sys
from collections import Counter
from itertools import permutations

import numpy as np
import spacy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

LEXICAL = {"ADJ", "ADV", "NOUN", "NUM", "PROPN", "VERB"}


def features(parsed):
    tokens = [token for token in parsed if not token.is_space]
    streams = {
        ("word", 2): [token.text for token in tokens],
        ("mixed", 3): [token.tag_ if token.pos_ in LEXICAL else token.text for token in tokens],
    }
    found = [f"{token.dep_}({token.head.text}, {token.text})" for token in tokens]
    for (kind, longest), stream in streams.items():
        for n in range(1, longest + 1):
            grams = zip(*(stream[skip:] for skip in range(n)), strict=False)
            found += [f"{kind} {' '.join(gram)}" for gram in grams]
    return found


def evened(margins):
    margins = margins - margins.mean(axis=0)
    for step in np.linspace(0.5, 0.001, 300) * margins.std():
        shares = np.eye(margins.shape[1])[margins.argmax(axis=1)].mean(axis=0)
        margins -= step * (shares - shares.mean())
    return margins


def main(paths):
    parser = spacy.load(
        os.environ.get("SPACY_MODEL", "en_core_web_sm"), exclude=["ner", "lemmatizer"]
    )
    corpora = {}
    for path in paths:
        with open(path, encoding="utf-8") as file:  # noqa: PTH123
            rows = [json.loads(line) for line in file]
        parsed = parser.pipe((row["text"] for row in rows), batch_size=32)
        corpora[path] = [(features(doc), row["l1"]) for doc, row in zip(parsed, rows, strict=True)]
    for pair in permutations(corpora, 2):
        first, second = (Counter(l1 for _, l1 in corpora[path]) for path in pair)
        l1s = {l1 for l1, count in (first & second).items() if count >= 30}
        train, test = (zip(*(r for r in corpora[p] if r[1] in l1s), strict=True) for p in pair)
        words = CountVectorizer(analyzer=list, binary=True, min_df=2)
        model = make_pipeline(words, Normalizer(), LinearSVC(random_state=0)).fit(*train)
        texts, truth = test
        margins = model.decision_function(texts)
        right = [
            np.mean(model.classes_[m.argmax(axis=1)] == truth) for m in (margins, evened(margins))
        ]
        print(*pair, *(f"{100 * share:.1f}" for share in right))


if __name__ == "__main__":
    main(sys.argv[1:])
