from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from corpora.document import Document
from corpora.errors import NliError
from nlitool.models.model_file import savable_system
from nlitool.systems.combination import CombinationSystem, Combining
from nlitool.systems.python import OwnSystem
from nlitool.systems.recipes.loading import load_recipe
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Resources, best_labels, blinded, share_work
from tests import learners
from tests.chat_server import serving

L1S = list(learners.L1S)
BOTH = """
system = "combination"
[members.words]
based_on = "default"
[members.model]
based_on = "chat"
"""


def documents(name):
    """Each text is its label, its writer and a number, which only the members below can read."""
    return [
        Document("", "", f"{label} {name}{label}-{n // 4} {n}", l1, author=f"{label}-{n // 4}")
        for label, l1 in enumerate(L1S)
        for n in range(80)
    ]


TRAINING, TEST = documents("train"), [blinded(document) for document in documents("test")]
LABELS = np.repeat(range(3), 80)


@dataclass
class Reader:
    """Sees the label through noise. It knows the writers that it was trained on by heart."""

    seed: int
    signal: float = 1.0
    scale: float = 1.0
    abstains_every: int = 0
    writers: set = field(default_factory=set)

    def identity(self):
        return {"seed": self.seed}

    def fit(self, documents, l1s, seed):
        writers = {document.text.split()[1] for document in documents}
        return Reader(self.seed, self.signal, self.scale, self.abstains_every, writers)

    def scores(self, documents):
        rows = []
        for document in documents:
            assert (document.l1, document.author) == (None, None)
            label, writer, number = document.text.split()
            row = np.random.default_rng([self.seed, *document.text.encode()]).normal(size=3)
            row[int(label)] += 10 if writer in self.writers else self.signal
            abstains = self.abstains_every and int(number) % self.abstains_every == 0
            rows.append(row * (np.nan if abstains else self.scale))
        return np.array(rows)


def combined(*systems, method="average", weights=(1, 1)):
    members = [Recipe(str(system.seed), OwnSystem(system)) for system in systems]
    return CombinationSystem(Combining(method), members, weights).fit(TRAINING, L1S, 0)


def accuracy(fitted):
    return (best_labels(fitted.scores(TEST)) == LABELS).mean()


@pytest.mark.parametrize("method", ["average", "stack"])
def test_two_members_beat_each_whatever_their_scales(method):
    members = Reader(1, scale=0.01), Reader(2, scale=100)
    assert accuracy(combined(*members, method=method)) > max(map(accuracy, members)) + 0.05


def test_a_weight_decides_how_much_a_member_counts():
    members = Reader(1, signal=3), Reader(2, signal=-3)
    assert accuracy(combined(*members, weights=(9, 1))) > 0.9
    assert accuracy(combined(*members, weights=(1, 9))) < 0.1


def test_a_stack_distrusts_a_member_that_only_remembers_writers():
    good, rote = combined(Reader(1, signal=2), Reader(2, signal=0), method="stack").weights
    assert rote < good / 5


def test_a_text_goes_unanswered_only_if_all_members_abstain():
    first, second = Reader(1, abstains_every=2), Reader(2, abstains_every=3)
    labels, numbers = best_labels(combined(first, second).scores(TEST)), np.tile(range(80), 3)
    assert ((labels == -1) == (numbers % 6 == 0)).all()
    left_to_second = numbers % 2 == 0
    assert (labels == best_labels(second.scores(TEST)))[left_to_second].all()


def test_a_score_does_not_depend_on_the_other_test_texts():
    fitted = combined(Reader(1), Reader(2), method="stack")
    assert fitted.scores(TEST[:1]) == pytest.approx(fitted.scores(TEST)[:1])


def test_each_member_prepares_texts_in_its_own_way():
    Path("both.toml").write_text(BOTH + "prepare.drop_non_latin = false")
    rows = learners.corpus("train", 10)
    training = [Document.create("", row["id"], row["text"], row["l1"]) for row in rows]
    test = [Document("", "", "my  friend 한국")]
    with serving() as server:
        settings = {f"members.model.{key}": value for key, value in server.settings.items()}
        system = load_recipe("both.toml", settings).system
        [system] = share_work([system], list(map(blinded, training)), test, Resources())
        fitted = system.fit(training, L1S, 0)
        fitted.scores(test)
    assert server.texts[-1] == "my  friend 한국"
    assert fitted.prepare(test, fitted.members[1][0])[0].text == "my friend"
    assert (system.traits.most_parallel_jobs, system.traits.sends_texts) == (1, True)


def test_default_with_chat_from_the_command_line(cli):
    learners.load(cli, "train", learners.corpus("train", 34, signal=0.02))
    learners.load(cli, "test", learners.corpus("test", 34, signal=0.05))
    Path("both.toml").write_text(BOTH + '[adaptation]\nmethod = "self_training"')
    pair = ["crosseval", "--train", "train", "--test", "test", "--json"]
    with serving() as server:
        options = [word.replace("chat.", "members.model.chat.") for word in server.options]
        [both] = cli(*pair, "--recipe", "both.toml", *options).json["results"]
    [alone] = cli(*pair).json["results"]
    assert both["accuracy"] > alone["accuracy"] + 10


def test_a_saved_combination_still_asks_its_chat_member(cli):
    learners.load(cli, "train", learners.corpus("train", 10, signal=0))
    Path("both.toml").write_text(BOTH + "weight = 5")
    Path("essay.txt").write_text(learners.corpus("new", 1, signal=0.5)[-1]["text"])
    with serving() as server:
        options = [word.replace("chat.", "members.model.chat.") for word in server.options]
        cli("train", "--recipe", "both.toml", *options, "-o", "both.model")
        [prediction] = cli("predict", "both.model", "essay.txt", "--always").lines
    assert prediction["l1"] == "Korean"
    assert server.texts[-1] == Path("essay.txt").read_text()


def test_a_combination_with_own_code_cannot_be_saved():
    Path("mine.py").write_text("from sklearn.dummy import DummyClassifier")
    Path("both.toml").write_text(BOTH)
    assert savable_system(load_recipe("both.toml"))
    more = '[members.mine]\nsystem = "python"\npython.object = "mine.py:DummyClassifier"'
    Path("three.toml").write_text(f'based_on = "both.toml"\n{more}')
    with pytest.raises(NliError, match="cannot be saved"):
        savable_system(load_recipe("three.toml"))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (
            "chat.modle = 'a'",
            "in [members.model], [chat] has no setting 'modle'. Did you mean model?",
        ),
        ("weight = 0", "members.model.weight is 0"),
        ("weight = 2\n[combination]\nmethod = 'stack'", "a stack learns the weights"),
        ("[members.third]", "[members.third] needs a recipe"),
        ("[members.third]\nbased_on = 'both.toml'", "circle"),
    ],
)
def test_mistakes_name_the_member(cli, more, message):
    Path("both.toml").write_text(BOTH + more)
    assert message in cli("recipes", "both.toml", status=1).err
