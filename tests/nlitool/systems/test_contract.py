"""What every kind of system promises. A new kind needs a recipe here."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from corpora.document import Document
from nlitool.systems.recipes.loading import load_recipe
from nlitool.systems.recipes.recipe import SYSTEMS, check_recipe
from nlitool.systems.system import Resources, System, blinded, share_work
from tests import learners
from tests.chat_server import serving

L1S = ["Korean", "French", "German"]
CODE = """
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

pipeline = make_pipeline(CountVectorizer(), LinearSVC())
"""
RECIPES = {
    "linear": 'based_on = "default"',
    "chat": 'based_on = "chat"\nchat = { url = "URL", model = "stand-in", examples = 1 }',
    "finetune": 'based_on = "finetune"\n'
    'finetune = { model = "tiny", learning_rate = 0.01, epochs = 4, held_out = 0.25 }',
    "python": 'system = "python"\npython.object = "mine.py:pipeline"',
    "combination": 'system = "combination"\ncombination = { method = "stack", folds = 2 }\n'
    'members = { a.based_on = "linear.toml", b.based_on = "chat.toml" }',
}


def documents(name, each):
    rows = learners.corpus(name, each, signal=0.5, words=20)
    return [Document.create(name, r["id"], r["text"], r["l1"], author=r["author"]) for r in rows]


TRAINING, LABELLED = documents("train", 30), documents("test", 6)
TEST = [blinded(document) for document in LABELLED]


@pytest.fixture
def recipes():
    Path("mine.py").write_text(CODE)
    with serving() as server:
        for kind, text in RECIPES.items():
            Path(f"{kind}.toml").write_text(text.replace("URL", server.url))
        yield


def through_json(state):
    """As a model file keeps it: JSON, with arrays and bytes beside it."""
    kept = []

    def keep(value):
        assert isinstance(value, np.ndarray | bytes)
        kept.append(value)
        return {"kept": len(kept) - 1}

    return json.loads(
        json.dumps(state, default=keep),
        object_hook=lambda table: kept[table["kept"]] if "kept" in table else table,
    )


@pytest.mark.parametrize("kind", SYSTEMS)
def test_the_contract(recipes, kind, request):
    if kind == "finetune":
        from tests.nlitool.systems.test_finetune import save_tiny_model, torch

        request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
        torch.set_num_threads(1)
        save_tiny_model()
    recipe = load_recipe(f"{kind}.toml")
    system, identity = recipe.system, json.dumps(recipe.system.identity())
    assert isinstance(system, System)
    training = [replace(document) for document in TRAINING]

    fitted = system.fit(training, L1S, 0)
    scores = fitted.scores(TEST)
    assert scores.shape == (len(TEST), len(L1S))
    right = [
        L1S[column] == each.l1 for column, each in zip(scores.argmax(1), LABELLED, strict=True)
    ]
    assert np.mean(right) > 0.8, "the columns follow the L1s as they were given"
    assert json.dumps(system.identity()) == identity, "fitting leaves the system as it was"
    assert training == TRAINING, "and the documents too"

    same = pytest.approx(scores, abs=0.01)
    assert fitted.scores(TEST[::-1])[::-1] == same
    assert np.vstack([fitted.scores(TEST[:1]), fitted.scores(TEST[1:])]) == same
    assert fitted.scores([Document("", "", "")]).shape == (1, len(L1S))

    [shared] = share_work([system], list(map(blinded, TRAINING)), TEST, Resources())
    assert shared.fit(TRAINING, L1S, 0).scores(TEST) == same

    settings = json.loads(json.dumps(recipe.settings()))
    reread = check_recipe(kind, settings, "settings", may_run_code=kind == "python")
    assert reread.hash == recipe.hash
    assert system.traits.runs_own_code == (kind == "python")
    if not system.traits.runs_own_code:
        restored = reread.system.restore(through_json(system.state_of(fitted)), L1S)
        assert restored.using(Resources()).scores(TEST) == same
