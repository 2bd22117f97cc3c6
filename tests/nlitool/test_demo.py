from pathlib import Path

from corpora.store.connection import Store
from corpora.store.runs import run_numbers


def test_the_demo_runs_the_main_job_and_leaves_its_files(cli):
    done = cli("demo", "--keep", "kept", "--json").json
    assert (done["fetch"]["outcomes"]["stored"], done["fetch"]["outcomes"]["gone"]) == (33, 1)
    assert done["export"]["documents"] == 64
    pairs = {(*row["train"], row["test"], row["texts"]) for row in done["results"]}
    assert pairs == {("lang8", "essays", 32), ("essays", "lang8", 32)}
    again = cli("crosseval", "--min-texts", 5, "--db", "kept/nli.db", "--json").json
    assert [r["accuracy"] for r in again["results"]] == [r["accuracy"] for r in done["results"]]
    assert "A correction" not in Path("kept/texts.jsonl").read_text("utf-8")
    assert "not a new or empty folder" in cli("demo", "--keep", "kept", status=1).err

    scored_it = [row["run"] for row in again["results"] if row["test"] == "lang8"]
    removal = ("remove", "--writer", 100, "--yes", "--json", "--db", "kept/nli.db")
    assert cli(*removal).json["runs"] == scored_it
    with Store("kept/nli.db") as store:
        assert {*run_numbers(store)} == {1, 2} - {*scored_it}


def test_the_demo_needs_no_network_and_leaves_the_users_store_alone(cli, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    assert "tell nothing about real learners" in cli("demo").out
    assert not any(Path().iterdir())
