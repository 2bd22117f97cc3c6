import re
from pathlib import Path

import numpy as np
import pytest

from corpora.store.connection import Store
from nlitool.analysis.explanation.of_text import explain_text
from nlitool.models.training import train
from tests.learners import corpus, load

HABITS = {"French": "am agree", "German": "since years", "Korean": "many homeworks"}
TEXT = "They have said that it was with my friend since years, and many people have this."
KINDS = {
    "linear": (),
    "pairs": ("classifier.scheme=one-against-one", "classifier.loss=svm"),
    "features": ("ensemble.members=features",),
    "forest": ("ensemble.members=features", "ensemble.meta=forest"),
    "corpora": ("ensemble.members=corpora", "ensemble.inputs=margins"),
    "sub-models": ("training.sub_models=prompt",),
}


@pytest.fixture
def texts(cli):
    """Three in four texts of each L1 have its habit, and nothing else tells them apart."""
    found = {}
    for name in "ab":
        rows = corpus(name, signal=0, words=30, prompt=lambda n: f"P{n % 2}")
        for number, row in enumerate(rows):
            habit = f" {HABITS[row['l1']]} " if number % 4 else " "
            row["text"] = row["text"].replace(" the ", " ").replace(" ", habit, 1)
            found[name, row["id"]] = row
        load(cli, name, rows)
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_planted_habits_mark_their_l1s_and_decide_a_text(cli, texts, kind):
    cli("train", "-o", "model", *(part for each in KINDS[kind] for part in ("--set", each)))
    found = cli("explain", "model", "--top", 6, "--examples", 2, "--json").json
    for l1, marks in found["l1s"].items():
        # A habit also has skeletons, such as "since _s", which may rank among its words.
        words = [mark["feature"] for mark in marks if mark["group"] == "word"]
        assert set(words[:3]) == {HABITS[l1], *HABITS[l1].split()}
        [whole] = [mark for mark in marks if mark["feature"] == HABITS[l1]]
        assert (whole["own"], whole["others"], whole["group"]) == (75, 0, "word")
        rows = [texts[example["corpus"], example["id"]] for example in whole["examples"]]
        assert len({row["author"] for row in rows}) == 2
        for example, row in zip(whole["examples"], rows, strict=True):
            assert f"►{HABITS[l1]}" in example["context"]
            assert re.sub("►|…", "", example["context"]).strip() in row["text"]
    is_ensemble = "ensemble" in "".join(KINDS[kind])
    assert sum(found["members"].values()) == pytest.approx(100 * is_ensemble, abs=0.1)

    Path("essay.txt").write_text(TEXT)
    [predicted] = cli("predict", "model", "essay.txt").lines
    Path("nli.db").unlink()
    decision = cli("explain", "model", "--file", "essay.txt", "--json").json
    assert decision["l1"] == predicted["l1"] == "German"
    assert decision["probabilities"] == pytest.approx(predicted["probabilities"], abs=1e-5)
    assert decision["reasons"][0]["feature"] in "since years"
    assert len(decision["votes"]) == {"features": 4, "forest": 4, "corpora": 2}.get(kind, 0)
    assert "Why German" in cli("explain", "model", "--text", TEXT).out


def test_the_parts_of_a_decision_add_up_to_its_lead(texts):
    with Store() as store:
        model = train(store, settings={"classifier.intercept": True})
    decision = explain_text(model, TEXT, top=1000, features="word,character")
    first, second = (decision.probabilities[l1] for l1 in (decision.l1, decision.runner_up))
    words = sum(reason.weight for reason in decision.reasons if reason.group == "word")
    assert words == pytest.approx(decision.parts["word"], abs=0.5)
    assert "(intercept)" in decision.parts
    assert np.sign(sum(decision.parts.values())) == np.sign(first - second) == 1


def test_training_on_the_spot_and_choosing_groups_and_corpora(cli, texts):
    assert re.search(r"What marks Korean\n.*\n.*\n(many|homeworks)", cli("explain", "a").out)
    found = cli("explain", "a", "--features", "Character", "--examples", 0, "--json").json
    assert found["l1s"]["German"][0]["feature"].replace("␣", " ") in " since years "
    assert not found["l1s"]["German"][0]["examples"]
    cli("train", "a", "-o", "model")
    for named, expected in (((), "a"), (("b",), "b")):
        marks = cli("explain", "model", *named, "--json").json["l1s"]["French"]
        assert {mark["examples"][0]["corpus"] for mark in marks} == {expected}


def test_parsed_features_and_measures_have_names(cli):
    load(cli, "a", corpus("a", 8, signal=0.3, words=15))
    cli("train", "--recipe", "bykh2013-1", "-o", "model", "--jobs", 1)
    found = cli("explain", "model", "--features", "complexity,pos_dependency", "--json").json
    assert len(found["members"]) == 16
    marks = [mark for of_l1 in found["l1s"].values() for mark in of_l1]
    arcs = [mark["feature"] for mark in marks if mark["group"] == "pos_dependency"]
    assert 0 < len(arcs) < len(marks)
    assert all(re.fullmatch(r"\w+\(\S+, \S+\)", arc) for arc in arcs)


def test_a_text_in_which_a_measure_is_zero_does_not_have_it(cli):
    rows = corpus("a", 8, signal=0, words=15)
    for row in rows:
        row["text"] += ". This is the best and the biggest one." if row["l1"] == "French" else "."
    load(cli, "a", rows)
    Path("r.toml").write_text("[features.complexity]")
    found = cli("explain", "--recipe", "r.toml", "--min-texts", 1, "--top", 100, "--json").json
    [superlatives] = [mark for mark in found["l1s"]["French"] if mark["feature"] == "JJS per word"]
    assert superlatives["own"] == 100 and superlatives["others"] < 50


def test_mistakes(cli, texts):
    cli("train", "-o", "model")
    load(cli, "far", corpus("far", 2, l1s=("Thai", "French")))
    for arguments, status, message in [
        (["model", "far"], 1, "at least two of its L1s"),
        (["model", "--features", "wrod"], 2, "Did you mean word?"),
        (["model", "--text", " "], 2, "is empty"),
        (["model", "--text", "a", "--file", "a.jsonl"], 2, "not both"),
        (["model", "--recipe", "brooke2013"], 2, "has its own recipe"),
        (["a", "--recipe", "finetune", "--set", "finetune.model=."], 2, "Only linear models"),
        (["model", "--top", 5000], 2, "less than or equal to 1000"),
        (["a.jsonl"], 1, "not an nlitool model"),
        (["modle"], 1, "no corpus 'modle'"),
    ]:
        assert message in cli("explain", *arguments, status=status).err
    assert "is too short" in cli("explain", "model", "--text", "They have it").out
    assert cli("explain", "model", "--text", "¤", "--json").json["reasons"] == []


def test_a_function_word_is_shown_as_a_word_in_any_letter_case(cli):
    rows = corpus("a", signal=0, words=30)
    for number, row in enumerate(rows):
        if row["l1"] == "French":
            row["text"] = ("Whilst " if number % 2 else "whilst ") + row["text"]
    load(cli, "a", rows)
    marks = cli("explain", "--json").json["l1s"]["French"]
    [first, *_] = [mark for mark in marks if mark["feature"] == "whilst"]
    assert (first["group"], first["own"]) == ("word", 100)
