import json
from pathlib import Path

import pytest

import nlitool
from corpora.errors import NliError
from nlitool.systems.recipes.loading import load_recipe, load_recipes
from nlitool.systems.recipes.recipe import check_recipe
from tests import learners

CODE = """
from dataclasses import dataclass

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

def make(C=1.0):
    return make_pipeline(CountVectorizer(), LinearSVC(C=C))

pipeline = make()
number = 3

@dataclass
class Always:
    l1: str = "French"
    l1s: tuple = ()

    def identity(self):
        return {"l1": self.l1}

    def fit(self, documents, l1s, seed):
        return Always(self.l1, l1s)

    def scores(self, documents):
        import numpy
        return numpy.array([[float(l1 == self.l1) for l1 in self.l1s] for _ in documents])

def broken():
    return 1 / 0
"""


def recipe(name, more=""):
    """A recipe file that lies with its code in a folder other than the current one."""
    Path("study").mkdir(exist_ok=True)
    Path("study/code.py").write_text(CODE)
    Path("study/mine.toml").write_text(f'system = "python"\n[python]\nobject = "{name}"\n{more}')
    return "study/mine.toml"


def test_a_pipeline_runs_from_the_command_line_under_its_own_name(cli):
    for name in ("train", "test"):
        learners.load(cli, name, learners.corpus(name, signal=0.2))
    run = cli(
        "crosseval",
        "--train",
        "train",
        "--test",
        "test",
        "--recipe",
        recipe("code.py:make"),
        "--json",
    )
    [result] = run.json["results"]
    assert result["accuracy"] > 95
    assert "recipe:mine#" in result["signature"]


@pytest.mark.parametrize(
    ("name", "key"), [("code:make", "C"), ("code.py:pipeline", "linearsvc__C")]
)
def test_arguments_keep_their_case_and_can_be_swept(name, key):
    variants = load_recipes(recipe(name, f"[sweep]\npython.arguments.{key} = [2, 3]"))
    assert [each.system.system.estimator[-1].C for each in variants] == [2, 3]
    assert len({each.hash for each in variants}) == 2


def test_a_class_of_system_is_made_with_its_arguments():
    system = load_recipe(recipe("code.py:Always"), {"python.arguments.l1": "German"}).system
    assert system.fit([], ["French", "German"], 0).scores([None]).tolist() == [[0, 1]]


def test_the_hash_follows_the_code_and_not_its_folder():
    before = load_recipe(recipe("code.py:Always")).hash
    Path("study").rename("moved")
    assert load_recipe("moved/mine.toml").hash == before
    Path("moved/code.py").write_text(CODE.replace("l1 == self.l1", "l1 != self.l1"))
    assert load_recipe("moved/mine.toml").hash != before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("code.py", "must name a file and a thing in it"),
        ("absent.py:make", "absent.py, which is no file"),
        ("absent:make", "No module named 'absent'"),
        ("code.py:pipline", "Did you mean pipeline?"),
        ("code.py:number", "must give a System"),
        ("code.py:broken", f"code.py, line {len(CODE.splitlines())})"),
    ],
)
def test_mistakes_name_the_place(cli, name, message):
    error = cli("recipes", recipe(name), status=1).err
    assert "mine.toml" in error
    assert message in error


def test_the_settings_of_a_model_file_never_run_code():
    Path("marker.py").write_text("open('ran', 'w').close()")
    code = {"system": "Python", "python": {"object": "marker.py:anything"}}
    inner = {"system": "combination", "members": {"a": code, "b": code}}
    Path("code.toml").write_text('system = "python"\npython.object = "marker.py:anything"')
    linked = {"system": "combination", "members": {n: {"based_on": "code.toml"} for n in "ab"}}
    for settings in (code, inner, {"system": "combination", "Members": {"a": inner}}, linked):
        with pytest.raises(NliError, match=r"names Python code|needs a recipe"):
            check_recipe("any", json.loads(json.dumps(settings)), "some.model")
    assert not Path("ran").exists()


def test_a_model_of_own_code_is_not_saved(cli):
    learners.load(cli, "train")
    run = cli("train", "--recipe", recipe("code.py:make"), "-o", "mine.model", status=1)
    assert "cannot be saved" in run.err
    assert not Path("mine.model").exists()


def test_a_fault_while_predicting_names_its_line(cli):
    path = recipe("code.py:Faulty")
    faulty = "class Faulty(Always):\n needs_training = False\n def fit(self, *_): return 1 / 0"
    Path("study/code.py").write_text(CODE + faulty)
    Path("essay.txt").write_text("An essay.")
    error = cli("predict", path, "essay.txt", "--l1s", "fr,de", status=1).err
    assert "ZeroDivisionError" in error
    assert f"code.py, line {len(CODE.splitlines()) + 3})" in error


class Lengths:
    """Measures every text once, before any fold is fitted."""

    def __init__(self, calls, lengths=None):
        self.calls, self.lengths = calls, lengths

    def identity(self):
        return {}

    @classmethod
    def share_work(cls, systems, training, tested, resources):
        systems[0].calls.append({document.l1 for document in [*training, *tested]})
        return [cls(each.calls, {d.text: len(d.text) for d in tested}) for each in systems]

    def fit(self, documents, l1s, seed):
        return self

    def scores(self, documents):
        return [[self.lengths[document.text] % 3, 1, 0] for document in documents]


def test_a_users_system_shares_work_between_folds_without_labels(cli):
    learners.load(cli, "a")
    calls = []
    with nlitool.open_store() as store:
        [score] = nlitool.evaluate(store, "a", recipe=Lengths(calls), folds=3).scores
    assert calls == [{None}]
    assert set(score.predictions.predicted["plain"]) == {0, 1}
