import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from corpora.store.annotations import AnnotationCache
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.documents import put_documents
from nlitool.datasets.reading import documents, open_store
from nlitool.datasets.removing import remove_documents
from nlitool.demo.run import write_demo_files
from nlitool.translation.translating import translated
from tests.corpora.writers.stores import essays, import_rows


def ids(cli, *corpora):
    return [row["id"] for row in cli("export", *corpora, "--include-flagged").lines]


def column(query):
    with closing(sqlite3.connect("nli.db")) as db:
        return [value for (value,) in db.execute(query)]


def test_it_asks_first(cli, monkeypatch):
    import_rows(cli, essays({"ja": 2}))
    for answer in ("n\n", ""):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        assert "documents: 2 of essays" in cli("remove", "essays", status=1).err
    assert len(ids(cli)) == 2
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    cli("remove", "essays")
    assert column("SELECT name FROM corpora") == []


def test_a_removed_writer_is_not_fetched_again(cli):
    write_demo_files(Path("demo"))
    pages = Path("demo/pages")
    later = (pages / "1002.html").rename("later.html")  # the writer's other entry
    fetch = ("fetch", "lang8", "--from", pages)
    cli(*fetch)
    assert cli("remove", "--writer", "100", "--yes", "--json").json["documents"] == 1
    later.rename(pages / "1002.html")
    for corpus in ("lang8", "again"):
        cli(*fetch, "--corpus", corpus)
        assert ids(cli, corpus)[0] == "1003"
    assert not {"1001", "1002"} & {*column("SELECT id FROM pages")}
    cli("manifest", "lang8", "-o", "public.tsv")
    assert "/100/" not in Path("public.tsv").read_text()
    cli("remove", "again", "--yes")
    for table in ("pages", "outcomes", "documents"):
        assert column(f"SELECT DISTINCT corpus FROM {table}") == ["lang8"]

    cli("remove", "--document", "http://lang-8.com/101/journals/1003", "--yes")
    cli(*fetch)
    cli("fetch", "lang8", "--reextract")
    assert ids(cli)[0] == "1004"


def test_what_is_removed_is_not_imported_again(cli):
    rows = essays({"ja": 6})
    import_rows(cli, rows)
    cli("remove", "--writer", cli("export").lines[0]["author"], "--yes")
    cli("remove", "essays", "--document", "ja002", "--document", "ja003", "--yes")
    import_rows(cli, rows)
    assert ids(cli) == ["ja004", "ja005"]
    cli("remove", "essays", "--yes")
    import_rows(cli, rows)
    assert ids(cli) == ["ja002", "ja003", "ja004", "ja005"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Say what to remove"),
        ([""], 1, "no corpus"),
        (["essays", "--writer", ""], 1, "no writer"),
        (["essays", "--document", "ja000", "--document", "ja9"], 1, "no document 'ja9'"),
        (["--writer", "ja-0"], 1, "in each of essays, other"),
        (["--document", "ja000"], 1, "in each of essays, other"),
        (["--document", "ja000", "--writer", "ja-0"], 2, "not both"),
    ],
)
def test_a_doubtful_request_removes_nothing(cli, arguments, status, message):
    for corpus in ("essays", "other"):
        import_rows(cli, essays({"ja": 2}), corpus)
    assert message in cli("remove", *arguments, "--yes", status=status).err
    assert len(ids(cli)) == 4


def test_a_copy_is_named_and_stops_being_a_duplicate(cli):
    (row,) = essays({"ja": 1})
    import_rows(cli, [row, row | {"id": "z"}])
    assert "stay (1): essays z" in cli("remove", "--document", "ja000", "--yes").err
    assert [row["id"] for row in cli("export").lines] == ["z"]


def test_nothing_made_from_a_text_stays_in_the_file(cli):
    secret, kept = essays({"ja": 2})
    import_rows(
        cli, [secret | {"text": "I have a house in Quillhaven and it is old. " * 1000}, kept]
    )
    with open_store() as store, open_store():
        first, second = documents(store)
        add_corpus(store, Corpus("english", "essays", "translation"))
        put_documents(store, [translated(first, "My home is Quillhaven.", "english", "model")])
        parsed = [("a", first.text_hash, b"Quillhaven"), ("b", second.text_hash, b"kept")]
        AnnotationCache(store).save("parser", 1, parsed)
        assert remove_documents(store, "ja000").corpora == {"essays": 1, "english": 1}
        assert not any(b"Quillhaven" in path.read_bytes() for path in Path().glob("nli.db*"))
    assert column("SELECT packed FROM annotations") == [b"kept"]


def test_a_full_text_index_added_for_datasette_forgets_too(cli):
    from sqlite_utils import Database

    first, second = essays({"ja": 2})
    import_rows(cli, [first | {"text": "I live in quillhaven with my friend."}, second])
    with Database("nli.db") as database:
        database.table("documents").enable_fts(["text"])
    cli("remove", "--document", first["id"], "--yes")
    assert column("SELECT rowid FROM documents_fts('quillhaven')") == []
    assert b"uillhaven" not in Path("nli.db").read_bytes()
