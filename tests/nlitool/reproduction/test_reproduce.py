import re
from collections import Counter

import pytest

from corpora.l1 import parse_l1s
from nlitool.systems.linear import classifier as linear
from nlitool.systems.linear import system
from nlitool.systems.recipes.loading import load_recipe
from tests.learners import corpus, load
from tests.nlitool.reproduction.stand_ins import ICLE_IN_LANG8, essay, import_stand_ins, mrc_file


def reproduce(cli, *arguments):
    figures = cli("reproduce", *arguments, "--jobs", 1, "--json").json["figures"]
    return {(f["table"], f["row"], f["column"]): f for f in figures}


def kept_run(cli, figure):
    return cli("runs", figure["run"], "--json").json["runs"][0]


@pytest.fixture
def matrices(monkeypatch):
    """The number of texts in each matrix that is built."""
    sizes, build = [], system.build_matrix

    def counted(texts, extractions, extractor):
        sizes.extend([len(texts)] if extractions else [])
        return build(texts, extractions, extractor)

    monkeypatch.setattr(system, "build_matrix", counted)
    return sizes


def test_every_row_of_both_papers_runs_on_stand_ins(cli, matrices):
    import_stand_ins(cli)
    brooke = reproduce(cli, "brooke2013", "--mrc", mrc_file())
    sizes = [6, 4, 6, 55, 6, 16, 18, 12, 12, 6, 32, 3]
    assert list(Counter(table for table, *_ in brooke).values()) == sizes
    assert len(matrices) == 2
    assert min(matrices) == 110  # the closed task's other features are taken from TOEFL11 alone
    bykh = reproduce(cli, "bykh2013")
    assert list(Counter(table for table, *_ in bykh).values()) == [16 * 3, 7 * 5]
    assert len(matrices) == 3
    for figure in (*brooke.values(), *bykh.values()):
        assert figure["ours"] is not None, figure
        assert not figure["lacks"]
    assert not any(figure["absent_l1s"] for figure in (*brooke.values(), *bykh.values()))
    check_brooke(cli, brooke)
    check_bykh(cli, bykh)

    again = reproduce(cli, "brooke2013", "--table", "2,10", "--table", 8)
    assert again == {key: brooke[key] for key in brooke if key[0] in ("2", "8", "10")}
    assert len(matrices) == 3


def check_brooke(cli, figures):
    best = figures["3", "Best", ""]
    assert (best["texts"], best["training_texts"], best["published"]) == (55, 55, 80.2)
    assert best["ours"] > 80
    assert best["run"] == figures["2", "All features", ""]["run"]
    assert figures["1", "Word+mixed+dependencies", ""]["run"] != best["run"]
    first_tables = [figure for key, figure in figures.items() if key[0] in "123"]
    assert len({figure["run"] for figure in first_tables}) == len(first_tables) - 2

    selected = kept_run(cli, figures["7", "+all but ICCI r = 0.2", "with BA"])
    assert (selected["setting"], len(selected["train"])) == ("open-2", 5)
    assert selected["settings"]["training"]["discard"] == 0.2
    assert selected["settings"]["features"]["mixed"]["cutoff"] == 2
    assert not selected["protocol"]["guard"]
    assert figures["7", "+all but ICCI r = 0.2", "no BA"]["ours"] == selected["accuracy"]

    assert figures["8", "Lang-8", "no BA"]["l1s"] == sorted([*ICLE_IN_LANG8.split(","), "Swedish"])
    assert figures["9", "Lang-8", "with BA"]["texts"] == 7 * 5
    assert figures["4", "Korean", "ICLE"]["ours"] == 0  # it came with version 3
    assert figures["4", "Korean", "FCE"]["ours"] == len(essay("ko", "fce").split()) / 1000
    # The paper's map takes Delhi and Tamil Nadu, and not Rajasthan.
    tweets = figures["10", "Indian tweets", "no BA"]
    assert (tweets["training_texts"], tweets["texts"]) == (4, 10)
    assert figures["10", "Indian news", "with BA"]["ours"] > 70


def check_bykh(cli, figures):
    alone = kept_run(cli, figures["1", "9. suffix, cnt.", "open-1"])
    assert (alone["setting"], alone["texts"]) == ("open-1", 11)
    assert alone["l1s"] == sorted(l1.name for l1 in parse_l1s("toefl11"))
    assert list(alone["settings"]["features"]) == ["suffix_count"]
    folded = figures["2", "Closed, 10 folds of train", "1"]
    assert (folded["texts"], kept_run(cli, folded)["protocol"]["folds"]) == (44, 10)
    assert figures["2", "Closed, test", "1"]["ours"] > 60
    assert figures["2", "Open-2, test*", "3"]["run"] == figures["2", "Open-2, test", "3"]["run"]


def test_each_row_names_what_it_lacks(cli):
    import_stand_ins(cli, "fce", "spinn3r")
    figures = reproduce(cli, "brooke2013")
    made = {(table, column) for (table, _, column), f in figures.items() if f["ours"] is not None}
    assert made == {("4", "FCE"), ("5", "Blog")}
    assert figures["8", "Lang-8+FCE", "no BA"]["lacks"] == ["ICLE", "Lang-8"]
    shown = cli("reproduce", "brooke2013", "--table", 3).out
    assert re.search(r"Best\+MRC lexicon +- +54.2 +Lacks TOEFL11, the MRC database", shown)


def test_a_blind_test_split_and_missing_l1s_are_said(cli):
    rows = corpus("mine", 12, words=15, l1s=("French", "German"), split=lambda n: "train")
    load(cli, "mine", rows + [own | {"id": "d" + own["id"], "split": "dev"} for own in rows])
    load(cli, "blog", corpus("blog", 3, words=15, l1s=("French", "German")))
    load(cli, "news", corpus("news", 3, words=15, l1s=("Hindi", "Telugu")))
    use = ("brooke2013", "--table", "10,11", "--use", "toefl11=mine,lang8=blog")
    figures = reproduce(cli, *use)
    assert figures["11", "Lang-8", "test, BA"]["lacks"] == ["TOEFL11's labelled test split"]
    partial = figures["11", "Lang-8", "training, BA"]
    assert (len(partial["absent_l1s"]), partial["texts"]) == (9, 48)
    assert kept_run(cli, partial)["settings"]["training"]["join_only"] == ["blog", "tweets"]
    assert "Not comparable: ran without Arabic, Chinese" in cli("reproduce", *use).out


def test_sides_with_no_l1_in_common_give_no_figure(cli):
    load(cli, "icle", corpus("icle", 6, words=15))
    load(cli, "lang8", corpus("lang8", 6, words=15, l1s=("Thai", "Polish")))
    figure = reproduce(cli, "brooke2013", "--table", 8)["8", "Lang-8", "no BA"]
    assert (figure["ours"], figure["lacks"]) == (None, ["two L1s to train and test on"])


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["brook2013"], 2, "Did you mean brooke2013?"),
        (["bykh2013", "--table", 3], 2, "It has: 1, 2."),
        (["bykh2013", "--use", "lang8=a"], 2, "the paper has: toefl11, icle"),
        (["bykh2013", "--use", "fce=a,icle=a"], 2, "stands for two"),
        (["bykh2013", "--use", "fce=b"], 1, "no corpus 'b'"),
        (["brooke2013", "--mrc", "mrc2.dct"], 1, "is no file"),
    ],
)
def test_mistakes(cli, arguments, status, message):
    load(cli, "a", corpus("a", 2))
    assert message in cli("reproduce", *arguments, status=status).err


def test_only_the_named_families_are_joined(cli, monkeypatch):
    sizes, solve = [], linear.solve
    monkeypatch.setattr(linear, "solve", lambda *own: sizes.append(len(own[2])) or solve(*own))
    for name in ("lang8-pages", "essays", "other"):
        load(cli, name)
    settings = ("--set", "training.join=240", "--set", "training.join_only=lang8")
    cli("crosseval", "--train", "lang8-pages,essays", "--no-masked", *settings)
    assert sizes == [120 / 4 + 120]


@pytest.mark.parametrize(
    ("system", "marks"),
    [
        (1, "xxxxxxxxxxxxxxxx"),
        (2, "x---------------"),
        (3, "-xxxxxxxxxxxxxxx"),
        (4, "xxxxxx-x----xxxx"),
        (5, "----xxxxxxxx----"),
    ],
)
def test_the_systems_have_the_posters_features(system, marks):
    order = """token ocpos word_dependency function_dependency complexity stem_suffix
        stem_suffix_count suffix suffix_count lemma_dependency pos_dependency local_tree
        dependent_number dependent_variant dependent_pos lemma_realization"""
    recipe = load_recipe(f"bykh2013-{system}")
    wanted = {name for name, mark in zip(order.split(), marks, strict=True) if mark == "x"}
    assert {group.name for group in recipe.system.linear.groups} == wanted
    assert (recipe.system.linear.ensemble.members == "none") == (system == 2)
