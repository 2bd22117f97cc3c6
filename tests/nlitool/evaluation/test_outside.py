"""Exported splits, predictions that were made elsewhere, and experiment files."""

import json
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import nlitool
from tests.learners import L1S, corpus, load


def read(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def pipeline():
    return make_pipeline(CountVectorizer(), MultinomialNB())


def predicted_elsewhere(folder):
    """Each test text's id, L1 and probabilities, by a model that never saw the store."""
    train, test = read(f"{folder}/train.jsonl"), read(f"{folder}/test.jsonl")
    model = pipeline().fit([row["text"] for row in train], [row["l1"] for row in train])
    texts = [row["text"] for row in test]
    ids = [row["id"] for row in test]
    return list(zip(ids, model.predict(texts), model.predict_proba(texts), strict=True))


def write(lines, header="id,l1"):
    Path("p.csv").write_text("\n".join([header, *lines]) + "\n")


@pytest.fixture
def exported(cli):
    load(cli, "a")
    load(cli, "b", corpus("b", (40, 50, 60)))
    cli("crosseval", "--export-splits", "splits")
    return predicted_elsewhere("splits/a--b")


def score(cli, folder="splits/a--b"):
    return cli("score", folder, "p.csv", "--name", "mine", "--json").json["results"][0]


def test_an_export_trains_nothing_and_reveals_no_label(cli, exported):
    assert sorted(path.name for path in Path("splits").iterdir()) == ["a--b", "b--a"]
    assert cli("runs", "--json").json["runs"] == []
    test = read("splits/a--b/test.jsonl")
    assert {tuple(row) for row in test} == {("id", "text")}
    assert not any(l1 in row["id"] for row in test for l1 in L1S)
    labels = {row["text"]: row["l1"] for row in corpus("b", (40, 50, 60))}
    in_order = [labels[row["text"]] for row in test]
    assert len(set(in_order[:20])) == 3


def test_outside_predictions_score_as_the_same_system_does_inside(cli, exported):
    with nlitool.open_store() as store:
        [inside] = nlitool.crosseval(store, train="a", recipe=pipeline()).scores
    write(f"{id},{l1.upper()}" for id, l1, _ in exported[::-1])
    labels = score(cli)
    assert (labels["recipe"], labels["accuracy"]) == ("mine", inside.accuracy)
    assert labels["accuracy_adapted"] is None
    write(
        (";".join([id, *map(str, shares)]) for id, _, shares in exported), "ID;fr;p_German;Korean"
    )
    scores = score(cli)
    assert (scores["run"], scores["accuracy_adapted"]) == (3, inside.accuracy_adapted)
    assert cli("compare", 1, 2, "--json").json["difference"] == 0
    assert {s["column"] for s in cli("runs", 1, 2, 3, "--json").json["standings"]} == {0}


def test_an_l1_outside_the_set_counts_as_wrong_and_is_reported(cli, exported):
    write(f"{id},{'Thai' if n else ''}" for n, (id, _, _) in enumerate(exported))
    found = score(cli)
    assert (found["accuracy"], found["abstentions"]) == (0, 120)
    assert "Thai (119)" in found["warnings"][-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "1 of 120 test texts are missing"),
        (lambda lines: lines + lines[:1], "line 122: the id"),
        (lambda lines: ["b-French-1,French", *lines], "line 2: the id 'b-french-1' is unknown"),
    ],
)
def test_missing_repeated_and_unknown_ids_are_errors(cli, exported, change, message):
    write(change([f"{id},{l1}" for id, l1, _ in exported]))
    assert message in cli("score", "splits/a--b", "p.csv", status=1).err


def test_a_changed_store_or_a_wrong_folder_is_refused(cli, exported):
    write(f"{id},{l1}" for id, l1, _ in exported)
    assert "several pairs" in cli("score", "splits", "p.csv", status=1).err
    load(cli, "b", corpus("more"))
    assert "export the splits again" in cli("score", "splits/a--b", "p.csv", status=1).err


def test_folds_are_scored_alone_or_together(cli):
    load(cli, "a")
    cli("evaluate", "a", "--folds=3", "--export-splits=folds")
    by_fold = [predicted_elsewhere(f"folds/a--a--fold-{n}") for n in (1, 2, 3)]
    write(f"{id},{l1}" for id, l1, _ in by_fold[1])
    one_fold = score(cli, "folds/a--a--fold-2")
    assert one_fold["texts"] == len(by_fold[1])
    assert "this scores 1 of the 3 folds" in one_fold["warnings"][-1]
    write(f"{id},{l1}" for fold in by_fold for id, l1, _ in fold)
    with nlitool.open_store() as store:
        [inside] = nlitool.evaluate(store, "a", folds=3, recipe=pipeline()).scores
    assert score(cli, "folds")["confusion"] == inside.measures["plain"].confusion


def test_a_colleague_reproduces_an_experiment_under_other_names(cli):
    for name in "ab":
        load(cli, name, corpus(name, (40, 50, 60)))
        load(cli, f"their-{name}", corpus(name, (40, 50, 60))[::-1], "--db", "theirs.db")
    cli("crosseval", "--train=a", "--seed=3", "--l1s=fr,ko", "--set=classifier.C=2")
    cli("evaluate", "b", "--folds=2", "--prior=uniform", "--no-masked")
    cli("runs", 1, 2, "--experiment", "e.toml")
    found = cli("reproduce", "e.toml", "--db", "theirs.db", "--json").json
    assert found["same"] and len(found["figures"]) == 9
    assert not any(figure["changed"] for figure in found["figures"])

    load(cli, "a", corpus("more"))
    found = cli("reproduce", "e.toml", "--json", status=1).json
    plain = [figure for figure in found["figures"] if figure["table"] == "plain"]
    assert [figure["same"] for figure in plain] == [False, True]
    assert "train" in plain[0]["changed"]


OWN_CODE = """
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

works = make_pipeline(CountVectorizer(), MultinomialNB())
fails = make_pipeline(CountVectorizer(analyzer=lambda text: 1 / 0), MultinomialNB())


def opening(text):
    import os

    return text[: int(os.environ["LENGTH"])]


reads = make_pipeline(CountVectorizer(preprocessor=opening), MultinomialNB())
"""


def own_recipe(name):
    Path("mine.py").write_text(OWN_CODE)
    Path("mine.toml").write_text(
        f"system = 'python'\npython.object = '{Path.cwd() / 'mine.py'}:{name}'"
    )
    return "--recipe=mine.toml"


def test_a_fault_in_a_recipes_code_names_its_line(cli):
    load(cli, "a")
    error = cli("evaluate", "a", own_recipe("fails"), status=1).err
    assert "ZeroDivisionError" in error and "mine.py, line 7" in error


def test_a_sweep_of_own_code_is_run_anew(cli, monkeypatch):
    load(cli, "a")
    sweep = [own_recipe("reads"), "--set=sweep.python.arguments.multinomialnb__alpha=[1, 2]"]
    accuracies = []
    for length in ("10", "1000"):
        monkeypatch.setenv("LENGTH", length)
        found = cli("evaluate", "a", "--folds=2", *sweep, "--json").json["results"]
        accuracies.append(found[0]["accuracy"])
    assert accuracies[0] < accuracies[1]


def test_an_experiments_code_is_looked_for_beside_it(cli):
    load(cli, "a")
    cli("evaluate", "a", "--folds=2", own_recipe("works"))
    Path("sent").mkdir()
    cli("runs", 1, "--experiment", "sent/e.toml")
    assert str(Path.cwd()) not in Path("sent/e.toml").read_text()
    Path("mine.py").rename("sent/mine.py")
    assert cli("reproduce", "sent/e.toml", "--yes", "--json").json["same"]


def test_an_experiment_runs_no_code_unasked(cli):
    load(cli, "a")
    cli("evaluate", "a", "--folds=2", "--no-masked")
    cli("runs", 1, "--experiment", "e.toml")
    text = Path("e.toml").read_text().partition("[runs.settings")[0]
    Path("e.toml").write_text(text + '[runs.settings]\nsystem = "Python"\npython.object = "x:y"\n')
    assert "--yes" in cli("reproduce", "e.toml", status=1).err
    Path("e.toml").write_text("title = 3")
    assert "no experiment file" in cli("reproduce", "e.toml", status=1).err


def test_a_colon_in_a_corpus_name_does_not_start_a_split(cli):
    for name in ("icle", "icle:2002", "icle:2009"):
        load(cli, name, [row | {"id": n} for n, row in enumerate(corpus(name.replace(":", "")))])
    for name in ("icle:2002", "icle:2009"):
        cli("evaluate", name, "--folds=2", "--no-masked")
    assert "share no test text" in cli("compare", 1, 2, status=1).err
    cli("runs", 1, "--experiment", "e.toml")
    found = cli("reproduce", "e.toml", "--json").json
    assert found["same"] and [each["corpus"] for each in found["corpora"]] == ["icle:2002"]

    cli("remove", "icle", "--yes")
    assert len(cli("runs", "--json").json["runs"]) == 2
    cli("train", "icle:2002", "-o", "m.model")
    assert cli("explain", "m.model", "--json").json["texts"] == found["corpora"][0]["documents"]
