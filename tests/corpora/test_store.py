import re
import sqlite3
from pathlib import Path

import pytest

import corpora
from corpora.document import Document, pseudonym
from corpora.errors import NliError
from corpora.files.destination import replacing
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.documents import flag_duplicates, put_documents
from corpora.store.selected import Selected
from corpora.text import text_hash


@pytest.fixture
def store():
    with Store(create=True) as store:
        add_corpus(store, Corpus("c", "c", "table"))
        rows = [
            ("1", "a b", "Cantonese"),
            ("2", "c", "Urdu"),
            ("3", "a  b", "zh"),
            ("4", "d", None),
        ]
        put_documents(store, (Document.create("c", *row) for row in rows))
        flag_duplicates(store, "c")
        yield store


def l1s(store, **selection):
    return {d.id: d.l1 for d in Selected(store, selection=Selection(**selection))}


def test_selection_groups_varieties_and_leaves_flagged_out(store):
    assert l1s(store) == {"1": "Chinese", "2": "Urdu", "4": None}
    assert "1 duplicate" in Selected(store).notes()[0]


def test_selection_keeps_varieties_when_told(store):
    found = l1s(store, l1s="Chinese", keep_varieties=True, include_flagged=True)
    assert found == {"1": "Cantonese", "3": "Chinese"}


def test_selection_maps_l1s_and_names_the_absent(store):
    selected = Selected(store, selection=Selection(l1s="hi,te", map_l1={"Urdu": "Hindi"}))
    assert [d.l1 for d in selected] == ["Hindi"]
    assert selected.notes() == ["No documents for: Telugu."]


def test_duplicate_flag_goes_when_the_twin_changes(store):
    put_documents(store, [Document.create("c", "1", "new", "zh")])
    flag_duplicates(store, "c")
    assert "3" in l1s(store)


def test_other_files_are_refused_untouched():
    Path("notes.txt").write_text("not a database, but long enough to have a header")
    sqlite3.connect("other.db").execute("CREATE TABLE t (x)")
    for name in ("notes.txt", "other.db", "absent.db"):
        with pytest.raises(NliError, match=name):
            Store(name)
    assert not Path("absent.db").exists()


def test_newer_store_asks_for_an_upgrade(store):
    store.db.execute("PRAGMA user_version = 99")
    with pytest.raises(NliError, match="Upgrade"):
        Store()


def test_hash_and_pseudonym_are_frozen():
    assert text_hash(" e\u0301 \n b") == text_hash("é b") == "5eefa2a248c89e51e296c70361cbf903"
    assert (
        pseudonym("lang8", "42")
        == pseudonym("other", pseudonym("lang8", "42"))
        == "w73475cb40a568e-e368"
    )


def test_a_store_in_a_read_only_folder_is_read_without_a_trace(store, monkeypatch):
    store.close()
    monkeypatch.setattr("os.access", lambda *_: False)  # the superuser may write anywhere
    with Store() as fixed:
        assert len(l1s(fixed)) == 3
        assert [path.name for path in Path().iterdir()] == ["nli.db"]


def test_a_first_import_goes_on_beside_a_reader():
    with Store(create=True) as store, Store() as reader:
        with store.large_transaction():
            add_corpus(store, Corpus("c", "c", "table"))
            assert not Selected(reader).corpora
        assert Selected(reader).corpora


@pytest.mark.parametrize("name", ["nli.db", "nli.db-wal"])
def test_no_output_replaces_a_store(store, name):
    with pytest.raises(NliError, match="would be lost"), replacing(name):
        pass
    assert len(l1s(store)) == 3


def test_no_sql_needs_more_than_sqlite_3_26_without_extensions():
    newer = re.compile(
        r"RETURNING|NULLS (FIRST|LAST)|FILTER \(|MATERIALIZED|(FULL|RIGHT) JOIN|DROP COLUMN|"
        r"\bjson_(each|extract|tree|group_\w+|set)\(|sqlite_schema|UPDATE \w+ SET [^(\n]* FROM"
    )
    folder = Path(corpora.__file__).with_name("store")
    sources = [*folder.glob("*.py"), *folder.glob("schema/*.sql")]
    assert sources
    assert [path.name for path in sources if newer.search(path.read_text("utf-8"))] == []
