"""A large import, whose texts are examined in a second process."""

import os
import sqlite3
from contextlib import closing

import pytest

from corpora.readers import examining
from tests.corpora.readers.samples import CAFE, PARK, lines, stored, write

TEXTS = [f" {PARK}\r\n", f"{CAFE}\0  \ud83d", "今日は公園に行きました。"]
ROWS = lines(*({"id": n, "l1": "ja", "text": f"{TEXTS[n % 3]}{n // 6}"} for n in range(60)))


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(examining, "BATCH_CHARACTERS", 500)
    monkeypatch.setattr(examining, "LARGE_IMPORT", 2)
    monkeypatch.setattr(examining, "MOST_WAITING", 3)


def test_two_processes_store_what_one_does(cli, request):
    cli("import", "table", write({"t.jsonl": ROWS}), "--db", "one.db")
    request.getfixturevalue("large")
    run = cli("import", "table", "release", "--json")
    assert run.json["flagged"] == {"duplicate": 30, "not_english": 20}
    assert stored() == stored(db="one.db")


def test_a_bad_last_line_stores_nothing(cli, large):
    assert "line 61" in cli("import", "table", write({"t.jsonl": ROWS + "{"}), status=1).err
    with closing(sqlite3.connect("nli.db")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert stored() == []


def test_a_second_process_that_dies_stores_nothing(cli, large, monkeypatch):
    examine, parent = examining._examine, os.getpid()
    monkeypatch.setattr(
        examining, "_examine", lambda *job: examine(*job) if os.getpid() == parent else os._exit(1)
    )
    assert "second process" in cli("import", "table", write({"t.jsonl": ROWS}), status=1).err
    assert stored() == []
