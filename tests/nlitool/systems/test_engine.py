"""The fast code against plain scikit-learn."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from corpora.document import Document
from nlitool.features import encoder
from nlitool.systems.linear import rows as weighting
from nlitool.systems.linear import solver
from nlitool.systems.linear.classifier import fit_linear, likeness, select_like_test_texts
from nlitool.systems.linear.examples import TrainingSet
from nlitool.systems.linear.meta import fit_meta
from nlitool.systems.linear.system import FeatureSource
from nlitool.systems.linear.vectorizer import WHITENING_FLOOR, fit_vectorizer, unweighted
from nlitool.systems.recipes import loading
from tests import learners

TRAIN, TEST = learners.corpus("a", (30, 50, 20)), learners.corpus("b", 10)
TEXTS = [[row["text"] for row in rows] for rows in (TRAIN, TEST)]
LABELS = np.array([learners.L1S.index(row["l1"]) for row in TRAIN])
PAPER_STYLE = {
    "features": {"character": False, "word_rate": False, "skeleton": False},
    "weighting.idf": False,
    "classifier": {"C": 1, "balanced": False, "intercept": True, "unit_length": "text"},
}


def load_recipe(*source):
    return loading.load_recipe(*source).system.linear


def word_ngrams(text):
    words = re.findall(r"\w+|[^\w\s]", text.replace("İ", "I").lower())
    return [tuple(words[i : i + n]) for n in (1, 2) for i in range(len(words) - n + 1)]


def character_ngrams(text):
    return [text[i : i + n] for n in range(1, 5) for i in range(len(text) - n + 1)]


def examples(recipe, texts):
    documents = [Document("c", "", text, tokens=len(text.split())) for text in texts]
    return FeatureSource().examples(documents, recipe.extractions())


def margins(*changes):
    settings = {key: value for change in changes for key, value in change.items()}
    recipe = load_recipe("default", settings | {"classifier.tolerance": 1e-5})
    training = TrainingSet(examples(recipe, TEXTS[0]), LABELS, 3)
    return fit_linear(recipe, training).scores(examples(recipe, TEXTS[1]))


@pytest.mark.parametrize("batch_entries", [weighting.BATCH_ENTRIES, 5000])
def test_default_equals_tfidf_with_balanced_ridge(batch_entries, monkeypatch):
    monkeypatch.setattr(weighting, "BATCH_ENTRIES", batch_entries)
    monkeypatch.setattr(solver, "MOST_ENTRIES_KEPT", batch_entries)
    groups = [
        TfidfVectorizer(analyzer=analyzer, binary=True, min_df=2).fit(TEXTS[0])
        for analyzer in (word_ngrams, character_ngrams)
    ]
    rates = TfidfVectorizer(analyzer=word_ngrams, use_idf=False, sublinear_tf=True, min_df=2)
    rates.fit(TEXTS[0])
    words, characters = groups
    wanted = 0
    for part in ([(1, words)], [(1, characters), (0.5, rates)]):
        train, test = (
            sparse.hstack([weight * group.transform(texts) for weight, group in part]).tocsr()
            for texts in TEXTS
        )
        ridge = Ridge(1 / (2 * load_recipe().classifier.C), fit_intercept=False, tol=1e-9)
        ridge.fit(train, 2 * np.eye(3)[LABELS] - 2 / 3, compute_sample_weight("balanced", LABELS))
        wanted += ridge.predict(test)
    found = margins({"features.skeleton": False, "classifier.control_for": []})
    assert found == pytest.approx(wanted, abs=1e-3)


def test_the_size_of_a_batch_changes_no_score(monkeypatch):
    recipe = load_recipe("default", PAPER_STYLE | {"classifier.loss": "svm"})
    training = TrainingSet(examples(recipe, TEXTS[0]), LABELS, 3)
    whole = fit_linear(recipe, training).coefficients
    monkeypatch.setattr(weighting, "BATCH_ENTRIES", 1000)
    monkeypatch.setattr(solver, "MOST_ENTRIES_KEPT", 0)
    assert np.array_equal(fit_linear(recipe, training).coefficients, whole)


def test_separate_groups_add_their_scores_and_intercepts():
    both = {"features": {"word_rate": False, "skeleton": False}, "classifier.intercept": True}
    alone = [margins(both, {f"features.{name}": False}) for name in ("word", "character")]
    assert margins(both) == pytest.approx(sum(alone), abs=1e-3)


def test_groups_that_are_scaled_together_are_fitted_together():
    together = {"classifier.unit_length": "text"}
    assert np.array_equal(margins(together), margins(together, {"features.word.separate": False}))


@pytest.mark.parametrize(
    ("settings", "plain"),
    [
        ({"classifier.loss": "svm"}, LinearSVC(tol=1e-8)),
        ({"classifier.loss": "svm", "weighting.values": "count"}, LinearSVC(tol=1e-8)),
        (
            {"classifier.loss": "logistic"},
            OneVsRestClassifier(LogisticRegression(solver="liblinear", tol=1e-8)),
        ),
        (
            {"classifier.loss": "svm", "classifier.scheme": "one-against-one"},
            OneVsOneClassifier(LinearSVC(tol=1e-8)),
        ),
    ],
)
def test_margins_equal_liblinears(settings, plain):
    words = CountVectorizer(
        analyzer=word_ngrams, binary="weighting.values" not in settings, min_df=2
    )
    train, test = normalize(words.fit_transform(TEXTS[0])), normalize(words.transform(TEXTS[1]))
    wanted = plain.fit(train, LABELS).decision_function(test)
    assert margins(PAPER_STYLE, settings) == pytest.approx(wanted, abs=1e-3)


@given(st.lists(st.text("ab İß_9 .,\n\u00a0é猫😀", max_size=30), min_size=2, max_size=6))
def test_joined_rows_hold_the_ngrams_of_their_texts(texts):
    plain = {"idf": False, "cutoff": 1}
    prepare = {"drop_non_latin": False, "collapse_spaces": False}
    settings = {"weighting": plain, "prepare": prepare, "classifier.unit_length": "none"}
    recipe = load_recipe(
        "default", settings | {"features": {"word_rate": False, "skeleton": False}}
    )
    groups = [[0, 1], *([n] for n in range(len(texts)))]
    joined = examples(recipe, texts).joined(groups)
    rows = fit_vectorizer(recipe, joined).transform(joined).toarray()
    ngrams = [{*word_ngrams(text), *character_ngrams(text)} for text in texts]
    sets = [set().union(*(ngrams[n] for n in group)) for group in groups]
    assert (rows @ rows.T).tolist() == [[len(a & b) for b in sets] for a in sets]


@pytest.fixture
def letter_encoder(monkeypatch):
    """In place of a network, a text's vector holds the roots of its letters' counts."""

    def encode(self, texts):
        return [letter_vector(text).tobytes() for text in texts]

    monkeypatch.setattr(encoder, "PACKAGES", ())
    monkeypatch.setattr(encoder, "find_gpu", lambda: None)
    monkeypatch.setattr(encoder, "model_revision", lambda model: "letters")
    monkeypatch.setattr(encoder.Encoder, "encode", encode)


def letter_vector(text):
    return np.sqrt([text.count(letter) for letter in "aeiourstn"]).astype("<f2")


@pytest.mark.parametrize("is_separate", [False, True])
def test_dense_vectors_are_fitted_as_ridge_fits_them(letter_encoder, is_separate):
    changes = {"features.neuron": {"weight": 0.8, "separate": is_separate}}
    changes |= {"features.word.separate": False, "classifier.control_for": []}
    recipe = load_recipe("default", changes)
    train, test = (examples(recipe, texts) for texts in TEXTS)
    vectorizer = fit_vectorizer(recipe, train)
    is_vector = np.array([group.type == "neuron" for group in recipe.groups])[vectorizer.groups]
    train, test = (vectorizer.transform(each).toarray() for each in (train, test))
    assert np.linalg.norm(test[:, is_vector], axis=1) == pytest.approx(0.8, abs=1e-5)
    wanted = 0
    for columns in [is_vector, ~is_vector] if is_separate else [slice(None)]:
        ridge = Ridge(1 / (2 * recipe.classifier.C), fit_intercept=False)
        targets = 2 * np.eye(3)[LABELS] - 2 / 3
        ridge.fit(train[:, columns], targets, compute_sample_weight("balanced", LABELS))
        wanted += ridge.predict(test[:, columns])
    assert margins(changes) == pytest.approx(wanted, abs=1e-3)


def test_joined_texts_have_the_mean_of_their_vectors(letter_encoder):
    recipe = load_recipe("accurate")
    [group] = [group for group in recipe.groups if group.type == "neuron"]
    joined = examples(recipe, TEXTS[1]).joined([[0, 3], [2]])
    found = unweighted(recipe, group, joined.matrix).weighted_rows(joined).vectors
    first, _, third, fourth = (letter_vector(text).astype(float) for text in TEXTS[1][:4])
    assert found == pytest.approx(np.array([(first + fourth) / 2, third]))


def test_every_finite_half_precision_number_is_read_exactly():
    bits = np.arange(1 << 16, dtype=np.uint16)
    bits = bits[np.isfinite(bits.view(np.float16))]
    found, ones = np.empty((1, len(bits)), np.float32), np.ones(len(bits), np.float32)
    weighting._fill_vectors(bits[None], np.array([0]), np.array([0, 1]), ones, 0 * ones, found)
    assert np.array_equal(found[0], bits.view(np.float16))


def test_the_main_directions_of_the_vectors_are_damped_to_the_floor(letter_encoder):
    recipe = load_recipe("accurate")
    training = examples(recipe, TEXTS[0])
    vectorizer = fit_vectorizer(recipe, training)
    damping, vectorizer.damping = vectorizer.damping, None
    standardised = vectorizer.weighted_rows(training).vectors
    before = np.linalg.svd(standardised, compute_uv=False) ** 2
    after = np.linalg.svd(standardised - standardised @ damping.T @ damping, compute_uv=False) ** 2
    floor = WHITENING_FLOOR * before.sum()
    assert after == pytest.approx(before * floor / (before + floor), rel=1e-2)


def test_i_agree_is_worth_1378():
    recipe = load_recipe("default", {"training.discard": 0.5})
    tested = ["I agree , I do"] * 325 + ["I think"] * (1053 - 325)
    both = examples(recipe, ["I agree", "I I I", "no", "think", *tested])
    trained, test = both[np.arange(4)], both[np.arange(4, len(both))]
    assert likeness(recipe, trained, test).tolist() == [1378, 1053, 0, 728]
    training = TrainingSet(trained, np.array([0, 0, 1, 1]), 2, test_examples=test)
    kept = select_like_test_texts(recipe, training).examples.documents
    assert [document.text for document in kept] == ["I agree", "think"]


@pytest.mark.parametrize(("l1_count", "scheme"), [(40, "one-against-all"), (7, "one-against-one")])
def test_more_l1s_than_the_processor_has_lanes(l1_count, scheme):
    l1s = [f"L{number}" for number in range(l1_count)]
    rows = learners.corpus("a", 3, signal=0.2, l1s=l1s, words=20)
    texts, labels = [row["text"] for row in rows], np.arange(len(rows)) // 3
    changes = {"classifier.loss": "svm", "classifier.scheme": scheme, "classifier.tolerance": 1e-5}
    recipe = load_recipe("default", PAPER_STYLE | changes)
    trained = examples(recipe, texts)
    found = fit_linear(recipe, TrainingSet(trained, labels, l1_count)).scores(trained)
    words = CountVectorizer(analyzer=word_ngrams, binary=True, min_df=2).fit_transform(texts)
    plain = LinearSVC(tol=1e-8, max_iter=10_000)
    plain = plain if scheme == "one-against-all" else OneVsOneClassifier(plain)
    wanted = plain.fit(normalize(words), labels).decision_function(normalize(words))
    assert found == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("seen", [[0, 1, 2], [0, 2]])
@pytest.mark.parametrize(
    ("kind", "plain"),
    [
        ("logistic", LogisticRegression(max_iter=1000)),
        ("svm", LinearSVC(random_state=0)),
        ("naive_bayes", GaussianNB(var_smoothing=1e-3)),
        ("tree", DecisionTreeClassifier(min_samples_leaf=2, random_state=0)),
        ("forest", RandomForestClassifier(random_state=0)),
    ],
)
def test_meta_classifiers_answer_as_scikit_learns(kind, plain, seen):
    rng = np.random.default_rng(0)
    labels = rng.choice(seen, 90)
    inputs, new = rng.normal(size=(90, 3)) + np.eye(3)[labels], rng.normal(size=(50, 3))
    answers = fit_meta(kind, inputs, labels, 3, False, 0).scores(new).argmax(axis=1)
    assert answers.tolist() == plain.fit(inputs, labels, np.ones(90)).predict(new).tolist()
