"""`default` learns L1s, and not corpora, lengths, genres or names."""

import random
from dataclasses import replace

import numpy as np
import pytest

from corpora.document import Document
from nlitool.features.batch import Batch
from nlitool.features.skeleton import skeleton_ngrams
from nlitool.systems.adaptation import with_shares
from nlitool.systems.recipes.loading import load_recipe
from tests import learners

FRENCH, GERMAN, KOREAN, THAI = L1S = ("French", "German", "Korean", "Thai")
UNCONTROLLED = {"classifier.control_for": []}


def texts(corpus, l1s, each=30, signal=0.1, words=60, seed=0):
    """Each corpus has a jargon, and is a family of its own."""
    rng = random.Random(f"{corpus}{seed}")
    return [
        Document(corpus, "", learners.text(rng, l1, signal, words, topic=corpus), l1)
        for l1 in l1s
        for _ in range(each)
    ]


def predictions(training, test, settings=None):
    l1s = sorted({document.l1 for document in training})
    fitted = load_recipe("default", settings).system.fit(training, l1s, 0)
    return np.array(l1s)[fitted.scores(test).argmax(axis=1)]


def accuracy(training, test, settings=None):
    return np.mean(predictions(training, test, settings) == [document.l1 for document in test])


@pytest.mark.parametrize(
    "corpora",
    [
        {"blogs": [FRENCH, GERMAN], "exams": L1S},
        {"blogs": [FRENCH, GERMAN], "exams": [KOREAN, THAI]},
        {"blogs": [FRENCH], "exams": L1S},
        {"blogs": [FRENCH], "exams": [GERMAN, KOREAN, THAI]},
    ],
)
def test_l1s_that_only_the_exams_supply_are_found_in_blogs(corpora):
    training = [each for name, l1s in corpora.items() for each in texts(name, l1s)]
    test = texts("blogs", [KOREAN, THAI], seed=1)
    assert accuracy(training, test) > 0.8
    assert accuracy(training, test, UNCONTROLLED) < 0.65


def test_an_l1_with_a_corpus_of_its_own_is_still_predicted():
    training = texts("blogs", [FRENCH]) + texts("exams", [GERMAN, KOREAN])
    assert accuracy(training, texts("blogs", [FRENCH], seed=1)) > 0.6


@pytest.mark.parametrize("family", ["", "news"])
def test_corpora_of_one_l1_each_are_compared_with_each_other(family):
    training = [
        replace(each, corpus=each.l1, family=family) for each in texts("news", [FRENCH, GERMAN])
    ]
    training += texts("exams", [KOREAN, THAI]) if family else []
    assert accuracy(training, texts("other", [FRENCH, GERMAN])) > 0.75


def test_only_a_controlled_regression_claims_to_ignore_the_corpus():
    changes = [{}, UNCONTROLLED, {"classifier.loss": "svm"}, {"ensemble.members": "features"}]
    claims = [load_recipe("default", each).system.traits.ignores_corpus for each in changes]
    assert claims == [True, False, False, False]
    assert not load_recipe("brooke2013").system.traits.ignores_corpus


def test_long_texts_do_not_go_to_the_l1_that_wrote_longer_ones():
    training = texts("a", [FRENCH], words=30) + texts("a", [GERMAN], words=200)
    training += texts("a", [FRENCH], 10, words=200) + texts("a", [GERMAN], 10, words=30)
    test = texts("a", [FRENCH], 60, signal=0.015, words=300, seed=1)
    assert accuracy(training, test) > accuracy(training, test, UNCONTROLLED) + 0.2


def test_the_background_weakens_the_push_of_a_genres_formula():
    formula = (
        " Dear Sir or Madam, I am writing to ask for information. I would be grateful if you could"
        " help me. I look forward to hearing from you. Yours faithfully,"
    )
    training, test = texts("a", [FRENCH, GERMAN]), texts("a", [GERMAN], signal=0, seed=1)
    for document in training[:3] + test:
        document.text += formula

    def push_to_french(has_background):
        system = load_recipe("default", {"training.bundled_background": has_background}).system
        return system.fit(training, [FRENCH, GERMAN], 0).scores(test)[:, 0].mean()

    assert 0 < push_to_french(True) < 0.8 * push_to_french(False)


def test_self_training_does_not_lock_on_to_names():
    """A name gives most test texts away, and the model has never seen it."""
    rng, test = np.random.default_rng(0), texts("b", L1S, 500, signal=0, words=30)
    for number, document in enumerate(test):
        document.text += f" {document.l1}ia" if number % 4 else ""
    labels, even = np.repeat(range(4), 500), np.full(4, 0.25)
    scores = rng.normal(size=(2000, 4)) + 0.6 * np.eye(4)[labels]
    fitted = load_recipe().system.fit(texts("a", L1S, 3), L1S, 0)
    before, after = (
        np.mean(with_shares(each, even).argmax(axis=1) == labels)
        for each in (scores, fitted.self_train(test, scores, even, 0))
    )
    assert after < before + 0.1


def test_self_training_leaves_good_scores_alone():
    rng, test = np.random.default_rng(0), texts("b", L1S, 100, signal=0)
    labels, even = np.repeat(range(4), 100), np.full(4, 0.25)
    scores = rng.normal(size=(400, 4)) + 3.5 * np.eye(4)[labels]
    fitted = load_recipe().system.fit(texts("a", L1S, 3), L1S, 0)
    improved = fitted.self_train(test, scores, even, 0)
    assert np.mean(improved.argmax(axis=1) == labels) > 0.96


@pytest.mark.parametrize(
    ("language", "text", "skeleton"),
    [
        ("English", "The cats don't really like sleeping.", "The _s don ' t _ly like _ing ."),
        ("English", "I WAS bored, Ed said", "I WAS _ed , _ _"),
        ("German", "Ich sehe die Autos.", "Ich _ die _ ."),
    ],
)
def test_a_skeleton_keeps_function_words_marks_and_endings(language, text, skeleton):
    found = skeleton_ngrams(Batch([text], language=language), longest=1)
    keys = found.occurrences().keys
    names = [found.describe(place).name for place in range(len(keys))]
    assert names == skeleton.split()
    assert len(set(keys.tolist())) == len(set(names))
