import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.errors import UsageError
from nlitool.systems.adaptation import Prior, shifts
from tests import learners


@given(st.integers(0, 2**32), st.lists(st.integers(0, 9), min_size=2, max_size=8).filter(any))
def test_shifts_bring_the_expected_shares(seed, parts):
    rng, expected = np.random.default_rng(seed), np.array(parts) / sum(parts)
    scores = (rng.normal(size=(500, len(parts))) + rng.normal(0, 3, len(parts))) * rng.uniform(
        0.01, 9
    )
    answers = (scores + shifts(scores, expected)).argmax(axis=1)
    assert np.bincount(answers, minlength=len(parts)) / 500 == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("prior", "shares"),
    [
        ("uniform", [1 / 3] * 3),
        ("fr=0.5", [0.5, 0.25, 0.25]),
        ("FRENCH = 80%, ger=20%", [0.8, 0.2, 0]),
        ("fr=2,de=1,ko=1", [0.5, 0.25, 0.25]),
    ],
)
def test_prior_spellings(prior, shares):
    assert Prior.parse(prior).shares(learners.L1S) == pytest.approx(shares)


@pytest.mark.parametrize(
    "prior", ["fr", "fr=much", "fr=-1", "fr=nan", "Frnch=1", "Thai=1", "fr=50"]
)
def test_bad_priors_are_refused(prior):
    with pytest.raises(UsageError):
        Prior.parse(prior).check(learners.L1S)
        Prior.parse(prior).shares(learners.L1S)


@pytest.mark.parametrize(("topics", "least_gain"), [([None], 5), ([1, 2, 3, 4], 0)])
def test_self_training_gains_and_topics_do_not_mislead_it(cli, topics, least_gain):
    rng = random.Random(0)
    rows = learners.corpus("b", 200)
    for row in rows:
        row["text"] = learners.text(rng, row["l1"], 0.04, 100, rng.choice(topics))
    learners.load(cli, "a", learners.corpus("a", 30, signal=0.02))
    learners.load(cli, "b", rows)
    [score] = cli("crosseval", "--train", "a", "--json").json["results"]
    assert score["accuracy_adapted"] >= score["accuracy_bias"] + least_gain
