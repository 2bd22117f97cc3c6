"""The features and the classifier of `default` in plain scikit-learn, on each ordered pair.

    python benchmarks/crosseval_plain.py A.jsonl B.jsonl ...

It uses every core, and neither masks nor adapts.
"""

import json
import re
import sys
from collections import Counter
from itertools import permutations
from pathlib import Path

from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import FeatureUnion, make_pipeline

from nlitool.features.function_words import FUNCTION_WORDS

FEWEST_TEXTS = 30
TOKEN = r"\w+|[^\w\s]"
ENDING = re.compile(r"(?:s|ed|ly|ing)?$")


def skeleton(text):
    return [
        word if len(word) == 1 or word.lower() in FUNCTION_WORDS else "_" + ENDING.search(word)[0]
        for word in re.findall(TOKEN, text)
    ]


def classifier(groups, weights=None):
    return make_pipeline(
        FeatureUnion(groups, transformer_weights=weights),
        RidgeClassifier(class_weight="balanced", fit_intercept=False, tol=0.12),
    )


def classifiers():
    words = {"token_pattern": TOKEN, "ngram_range": (1, 2), "min_df": 2}
    cased = {"lowercase": False, "min_df": 2}
    rates = {"sublinear_tf": True, "use_idf": False}
    gaps = {"tokenizer": skeleton, "token_pattern": None, "ngram_range": (1, 3)}
    groups = [
        ("rate", TfidfVectorizer(**rates, **words)),
        ("skeleton", TfidfVectorizer(**gaps, **rates, **cased)),
        ("character", TfidfVectorizer(binary=True, analyzer="char", ngram_range=(1, 4), **cased)),
    ]
    return [
        classifier([("word", TfidfVectorizer(binary=True, **words))]),
        classifier(groups, {"rate": 0.5}),
    ]


def score(*paths):
    corpora = [list(map(json.loads, Path(path).read_bytes().splitlines())) for path in paths]
    first, second = (Counter(row["l1"] for row in rows) for rows in corpora)
    l1s = {l1 for l1, count in (first & second).items() if count >= FEWEST_TEXTS}
    train, test = ([row for row in rows if row["l1"] in l1s] for rows in corpora)
    margins = 0
    for model in classifiers():
        model.fit([row["text"] for row in train], [row["l1"] for row in train])
        margins += model.decision_function([row["text"] for row in test])
    predicted = model.classes_[margins.argmax(axis=1) if margins.ndim > 1 else 1 * (margins > 0)]
    return *paths, f"{100 * balanced_accuracy_score([row['l1'] for row in test], predicted):.1f}"


if __name__ == "__main__":
    for line in Parallel(-1)(delayed(score)(*pair) for pair in permutations(sys.argv[1:], 2)):
        print(*line)
