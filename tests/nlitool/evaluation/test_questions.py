"""Controls, breakdowns, learning curves and the table of predictions."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest

import nlitool
from nlitool.evaluation import pool
from tests import learners
from tests.learners import L1S, corpus, load

PLACES = dict(zip(L1S, ("France", "Germany", "Korea"), strict=True))


def results(cli, *options):
    return cli("crosseval", "--train=a", "--test=b", *options, "--json").json["results"]


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def named(cli):
    """Corpora in which nothing but a name tells the L1."""
    for name in "ab":
        rows = corpus(name, 60, signal=0, words=20)
        load(cli, name, [row | {"text": f"{row['text']} in {PLACES[row['l1']]}"} for row in rows])


@pytest.fixture
def graded(cli):
    """Long texts of the level high tell their L1, and short ones of the level low do not."""
    load(cli, "a", corpus("a", signal=0.2))
    rows, rng = corpus("b", 80), random.Random(0)
    for n, row in enumerate(rows):
        is_high = n % 2
        row["text"] = learners.text(rng, row["l1"], 0.2 * is_high, 20 + 60 * is_high + n % 19)
        row |= {"proficiency": "high" if is_high else "low", "prompt": f"P{n % 4 * 5}"}
        row["school"] = "=north" if is_high else "south"
    load(cli, "b", rows)
    return rows


def test_the_masked_score_stands_beside_the_plain_one_in_one_run(cli, named):
    [quick], [score] = results(cli, "--no-masked"), results(cli)
    assert quick["accuracy_masked"] is None
    assert score["accuracy"] == quick["accuracy"] > 90
    assert score["accuracy_masked"] < 45
    assert (score["run"], score["signature"]) == (quick["run"], quick["signature"])
    [masked] = results(cli, "--masked")
    assert masked["accuracy"] == masked["accuracy_masked"] == score["accuracy_masked"]
    assert masked["accuracy_adapted"] == score["accuracy_masked_adapted"]
    assert cli("compare", "1:masked", "1:plain", "--json").json["p_value"] < 1e-6
    assert cli("compare", "1:plain", 2, "--json").json["second"]["stage"] == "plain"


class PlaceReader:
    """Goes by the last place that a text names, and abstains where there is none."""

    needs_training = False

    def identity(self):
        return {"reads": "places"}

    def fit(self, documents, l1s, seed):
        assert not documents
        return self

    def scores(self, documents):
        assert not any(d.l1 or d.id or d.author or d.metadata or d.corpus for d in documents)
        found = np.array([[d.text.rfind(place) for place in PLACES.values()] for d in documents])
        return np.where(found.max(axis=1, keepdims=True) < 0, np.nan, found)


def test_controls_apply_to_any_system_and_abstentions_count_as_wrong(named):
    with nlitool.open_store() as store:
        [score] = nlitool.crosseval(store, train="a", recipe=PlaceReader(), controls=True).scores
    stages = ("plain", "masked", "content_masked", "hinted")
    assert [score.accuracy_at(stage) for stage in stages] == [100, 0, 0, 0]
    assert [score.measures[stage].abstentions for stage in stages] == [0, 180, 180, 0]
    assert score.to_json()["survives_hinted"] == pytest.approx(-50)


@pytest.mark.parametrize(
    ("key", "groups"), [("proficiency", ["low", "high"]), ("School", ["south", "=north"])]
)
def test_a_breakdown_shows_where_a_system_works(cli, graded, key, groups):
    [score] = results(cli, "--by", key, "--no-masked")
    by = {subset["group"]: subset for subset in score["by"]}
    assert [by[group]["texts"] for group in groups] == [120, 120]
    assert by[groups[0]]["accuracy"] < 50 < 95 < by[groups[1]]["accuracy"]
    assert np.mean([subset["accuracy"] for subset in by.values()]) == pytest.approx(
        score["accuracy"]
    )
    assert cli("runs", 1, "--by", key, "--json").json["runs"][0]["by"] == score["by"]


def test_groups_come_in_their_natural_order(cli, graded):
    [score] = results(cli, "--by", "length", "--no-masked")
    bounds = [int(n) for subset in score["by"] for n in subset["group"].split("–")]
    assert bounds == sorted(bounds) and (bounds[0], bounds[-1], len(bounds)) == (20, 98, 10)

    def groups(key):
        return cli("runs", 1, "--by", key, "--json").json["runs"][0]["by"]

    assert [subset["group"] for subset in groups("prompt")] == ["P0", "P5", "P10", "P15"]
    assert [subset["accuracy"] for subset in groups("l1")] == pytest.approx(score["recall"])
    assert "Did you mean school?" in cli("runs", 1, "--by", "shool", status=2).err


@pytest.mark.parametrize("option", ["--test-proficiency=HIGH", "--test-min-tokens=50"])
def test_a_filter_can_apply_to_the_test_set_alone(cli, graded, option):
    [score] = results(cli, option, "--no-masked")
    assert (score["training_texts"], score["texts"], score["accuracy"] > 95) == (120, 120, True)
    [folded] = cli("evaluate", "b", "--folds=2", option, "--no-masked", "--json").json["results"]
    assert (folded["texts"], folded["training_texts"]) == (120, 120)


def test_an_error_names_the_filter_that_emptied_a_set(cli, graded):
    error = cli("crosseval", "--train=a", "--proficiency=high", status=1).err
    assert "no labelled training text of a passes --proficiency" in error
    assert "--min-texts" not in error
    assert "passes --test-prompt" in cli("crosseval", "--train=a", "--test-prompt=Q", status=1).err


def test_pooling_a_writers_texts_makes_one_better_prediction(cli):
    load(cli, "a")
    rows = corpus("b", (160, 160, 200), signal=0.02)
    load(cli, "b", [row | {"author": f"writer {n // 8}"} for n, row in enumerate(rows)])
    [by_text] = results(cli, "--no-masked")
    [pooled] = results(cli, "--per-writer", "--no-masked", "--predictions=p.csv")
    assert pooled["texts"] == 60
    assert pooled["accuracy"] > by_text["accuracy"] + 15
    assert {row["length"] for row in rows_of("p.csv")} == {"480"}
    assert "judges writers" in cli("compare", 1, 2, status=1).err


def test_a_learning_curve_rises_on_one_test_set(cli):
    load(cli, "a", corpus("a", 100))
    load(cli, "b")
    curve = results(cli, "--train-sizes=12,90,999,2000", "--no-masked")
    assert [score["training_texts"] for score in curve] == [12, 90, 300]
    assert curve[0]["accuracy"] + 10 < curve[1]["accuracy"] < curve[2]["accuracy"]
    assert cli("compare", 1, 3, "--json").json["texts"] == 120


def test_a_learning_curve_looks_for_overlaps_once_and_can_be_reproduced(cli, monkeypatch):
    load(cli, "a")
    load(cli, "b")
    searches, overlapping = [], pool.overlapping
    monkeypatch.setattr(pool, "overlapping", lambda *sets: searches.append(1) or overlapping(*sets))
    with nlitool.open_store() as store:
        curve = nlitool.crosseval(store, train="a", test="b", train_sizes="12,30,60", masked=False)
    assert len(curve.scores) == 3 and len(searches) == 1
    cli("runs", 2, "--experiment", "e.toml")
    figure, _ = cli("reproduce", "e.toml", "--json").json["figures"][:2]
    assert figure["same"] and figure["training_texts"] == 30 and not figure["changed"]


def test_a_learning_curve_has_a_mean_only_where_every_pair_has_a_point(cli):
    load(cli, "a", corpus("a", 60))
    load(cli, "b")
    found = cli("crosseval", "--train-sizes=60,120,150", "--no-masked", "--json").json
    assert [score["training_texts"] for score in found["results"]] == [60, 120, 150, 60, 120]
    assert [mean["train_size"] for mean in found["means"]] == [60, 120]


def test_writers_are_not_broken_down_by_what_differs_among_their_texts(cli, graded):
    [score] = results(cli, "--per-writer", "--no-masked", "--by=length")
    assert "Texts counts writers" in score["warnings"][0]
    for command in (["crosseval", "--per-writer"], ["runs", 1]):
        assert "texts differ in prompt" in cli(*command, "--by=prompt", status=2).err


def test_a_background_in_another_language_is_refused(cli):
    load(cli, "a")
    load(cli, "b")
    rows = [{"l1": "French", "text": f"Ich habe das Buch {n} nicht gelesen."} for n in range(9)]
    load(cli, "c", rows, "--language=German")
    error = cli("crosseval", "a", "b", "--background=c", status=1).err
    assert "c is in German and b is in English" in error


def test_predictions_carry_what_is_known_of_each_text(cli, graded):
    results(cli, "--predictions", "p.csv")
    known = {row["id"]: row for row in graded}
    for row in (written := rows_of("p.csv")):
        source, shares = known[row["id"]], [float(row[f"p_{l1}"]) for l1 in L1S]
        assert (row["prompt"], row["proficiency"]) == (source["prompt"], source["proficiency"])
        assert int(row["length"]) == len(source["text"].split())
        assert (L1S[np.argmax(shares)], sum(shares)) == (row["plain"], pytest.approx(1, abs=1e-4))
    assert len({row["writer"] for row in written}) == 120
    cli("runs", 1, "--predictions", "again.csv")
    assert rows_of("again.csv") == written


def test_no_output_replaces_a_users_table(cli):
    load(cli, "a")
    Path("mine.csv").write_text("l1,text\nKorean,Hello\n")
    for option in ("--predictions", "--submission"):
        assert "would be lost" in cli("evaluate", "a", option, "mine.csv", status=2).err
    assert Path("mine.csv").read_text() == "l1,text\nKorean,Hello\n"
