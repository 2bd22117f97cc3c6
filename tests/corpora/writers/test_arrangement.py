from collections import Counter, defaultdict
from pathlib import Path

from tests.corpora.writers.stores import essays, import_rows
from tests.prose import prose


def tally(rows, *keys):
    return Counter(" ".join(str(row[key]) for key in keys) for row in rows)


def test_splits_follow_the_shares_and_the_seed_and_keep_writers_whole(cli):
    import_rows(cli, essays({"ja": 40, "fr": 20}))
    rows = cli("export", "--splits", "80,10,10").lines
    assert tally(rows, "l1_code", "split") == {
        **{"jpn train": 32, "jpn dev": 4, "jpn test": 4},
        **{"fra train": 16, "fra dev": 2, "fra test": 2},
    }
    assert len(tally(rows, "author", "split")) == len(tally(rows, "author"))
    assert rows == cli("export", "--splits", "train=0.8, dev=0.1, test=0.1").lines
    assert rows != cli("export", "--splits", "80/10/10", "--seed", 1).lines


def test_splits_do_not_depend_on_the_order_of_import(cli, monkeypatch):
    rows = essays({"ja": 10, "fr": 10})
    import_rows(cli, rows)
    first = cli("export", "--splits", "1,1", "--cap", 6).out
    monkeypatch.setenv("NLITOOL_DB", "other.db")
    import_rows(cli, rows[::-1])
    assert cli("export", "--splits", "1,1", "--cap", 6).out == first


def test_near_copies_stay_in_one_split(cli):
    rows = essays({"ja": 20}, words=60, of_a_writer=1)
    import_rows(cli, rows)
    import_rows(cli, [{"id": r["id"], "l1": "ja", "text": "Hi! " + r["text"]} for r in rows], "b")
    run = cli("export", "--splits", "1,1")
    assert set(tally(run.lines, "id", "split").values()) == {2}
    assert tally(run.lines, "split") == {"train": 20, "test": 20}
    assert "20 texts have no known writer" in run.err


def test_joining_keeps_every_word_within_its_l1_and_split(cli):
    import_rows(cli, essays({"ja": 30, "fr": 20}))
    plain, joined = defaultdict(list), defaultdict(list)
    for row in cli("export", "--splits", "1,1").lines:
        plain[row["l1"], row["split"]].append(row["text"])
    for row in cli("export", "--splits", "1,1", "--join", 100).lines:
        assert row["tokens"] == len(row["text"].split()) >= 100
        assert len(row["metadata"]["joined"]) == row["text"].count("\n\n") + 1
        joined[row["l1"], row["split"]] += row["text"].split("\n\n")
    assert {k: sorted(v) for k, v in joined.items()} == {k: sorted(v) for k, v in plain.items()}


def test_texts_with_no_l1_are_neither_joined_nor_balanced(cli):
    blank = [{"id": f"u{n}", "l1": "", "text": prose(n, 30)} for n in range(2)]
    import_rows(cli, essays({"ja": 8, "fr": 4}) + blank)
    run = cli("export", "--join", 60)
    assert tally(run.lines, "l1") == {"Japanese": 4, "French": 2, "None": 2}
    assert "2 texts stay under 60 tokens" in run.err
    assert tally(cli("export", "--join", 60, "--balance").lines, "l1_code") == {"jpn": 2, "fra": 2}


def test_balance_and_cap_count_varieties_together_and_keep_the_shares(cli):
    import_rows(cli, essays({"Cantonese": 20, "Mandarin": 20, "fr": 20, "ko": 6}))
    assert set(tally(cli("export", "--balance").lines, "l1").values()) == {6}
    rows = cli("export", "--cap", 10, "--splits", "80,20").lines
    assert tally(rows, "l1") == {"Chinese": 10, "French": 10, "Korean": 6}
    assert tally(rows, "l1", "split")["Chinese test"] == 2
    assert "--keep-varieties" in cli("export", "--l1s", "Cantonese").err


def test_an_l1_with_one_writer_is_named_and_new_splits_become_folders(cli):
    import_rows(cli, essays({"ja": 10, "fr": 2}))
    run = cli("export", "--splits", "80,20", "--format", "folder", "-o", "out")
    assert "Too few writers to give test any text of: French." in run.err
    assert len(list(Path("out/test/Japanese").iterdir())) == 2
