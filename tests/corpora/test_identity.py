import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlitool
from corpora.document import Document, pseudonym
from corpora.privacy import public_id
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus
from corpora.store.documents import put_documents, read_documents
from corpora.store.update import OnConflict, Update
from corpora.store.versions import origin_of
from nlitool.datasets.merging import merge
from tests.prose import prose

SPANISH, KOREAN, FRENCH, GERMAN = (
    (l1, prose(l1, 30)) for l1 in ("Spanish", "Korean", "French", "German")
)


def write(path, rows, header=("l1", "text")):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def load(cli, path, rows, *options, status=0, numbered=False):
    if numbered:
        write(path, [(n, *row) for n, row in enumerate(rows, 1)], ("id", "l1", "text"))
    else:
        write(path, rows)
    return cli("import", "table", path, "--json", *options, status=status)


def changes(run):
    return [run.json[key] for key in ("added", "updated", "unchanged", "dropped")]


def stored(cli, *options):
    rows = cli("export", "--include-flagged", *options).lines
    return sorted((row["l1"], row["text"]) for row in rows)


def id_of(cli, l1):
    return next(row["id"] for row in cli("export").lines if row["l1"] == l1)


def numbered_by_position(rows, db="nli.db"):
    """A corpus as format 1 made it from e.csv, a table with no ids."""
    with Store(db, create=True) as store:
        add_corpus(store, Corpus("table", "table", "table"))
        put_documents(
            store,
            (Document.create("table", f"e/{n}", text, l1) for n, (l1, text) in enumerate(rows, 1)),
        )


@pytest.mark.parametrize("numbered", [False, True])
def test_a_removed_text_stays_out_after_a_row_is_inserted(cli, numbered):
    load(cli, "v1/e.csv", [SPANISH, KOREAN, FRENCH], numbered=numbered)
    cli("remove", "--document", id_of(cli, "French"), "--yes")
    for _ in range(2):
        load(cli, "v2/e.csv", [SPANISH, KOREAN, GERMAN, FRENCH], numbered=numbered)
        assert stored(cli) == sorted([SPANISH, KOREAN, GERMAN])
    load(cli, "other.csv", [FRENCH, GERMAN], "--corpus", "other")
    assert stored(cli, "other") == [GERMAN]


def test_a_removed_writers_text_stays_out_without_its_author_column(cli):
    write("e.csv", [("ana", *SPANISH), ("bo", *KOREAN)], ("author", "l1", "text"))
    cli("import", "table", "e.csv")
    cli("remove", "--writer", "ana", "--yes")
    load(cli, "e.csv", [SPANISH, KOREAN])
    assert stored(cli) == [KOREAN]


def test_a_changed_file_imports_to_what_it_now_says(cli):
    load(cli, "e.csv", [SPANISH, KOREAN, FRENCH])
    spanish = id_of(cli, "Spanish")
    now = [GERMAN, ("Catalan", SPANISH[1]), KOREAN]
    assert changes(load(cli, "e.csv", now)) == [1, 1, 1, 1]
    assert stored(cli) == sorted(now)
    assert id_of(cli, "Catalan") == spanish
    assert "1 no longer there" in (write("e.csv", now[1:]) or cli("import", "table", "e.csv")).out


def test_another_file_only_adds(cli):
    load(cli, "ann/e.csv", [SPANISH, KOREAN, ("Thai", "Hello")])
    assert changes(load(cli, "bo/e.csv", [FRENCH, ("Dutch", "Hello")])) == [2, 0, 0, 0]
    assert load(cli, "some.csv", [SPANISH, KOREAN]).json["absent"] == 1
    assert len(stored(cli)) == 5


@pytest.mark.parametrize(
    ("choice", "l1s"),
    [("replace", ["Catalan"]), ("keep", ["Spanish"]), ("keep-both", ["Catalan", "Spanish"])],
)
@pytest.mark.parametrize("numbered", [False, True])
def test_another_files_label_is_a_conflict_in_import_and_merge(cli, choice, l1s, numbered):
    corrected = [("Catalan", SPANISH[1])]
    for db in ("nli.db", "merged.db"):
        load(cli, "old.csv", [SPANISH], "--db", db, numbered=numbered)
    load(cli, "new.csv", corrected, "--db", "new.db", numbered=numbered)
    assert (
        "Catalan, not Spanish" in load(cli, "new.csv", corrected, status=1, numbered=numbered).err
    )
    with Store("merged.db") as store, pytest.raises(nlitool.NliError, match="Catalan, not Spanish"):
        merge(store, ["new.db"])
    for _ in range(2):
        with Store() as store, Store("merged.db") as merged:
            nlitool.import_corpus(store, "table", "new.csv", on_conflict=choice)
            merge(merged, ["new.db"], on_conflict=choice)
        for db in ("nli.db", "merged.db"):
            assert [l1 for l1, _ in stored(cli, "--db", db)] == l1s


def test_other_texts_at_the_same_path_need_a_decision(cli):
    load(cli, "e.csv", [SPANISH])
    assert "--on-conflict keep-both" in load(cli, "e.csv", [KOREAN, FRENCH], status=1).err
    load(cli, "e.csv", [KOREAN, FRENCH], "--on-conflict", "keep-both")
    load(cli, "e.csv", [KOREAN, GERMAN])
    assert stored(cli) == sorted([SPANISH, KOREAN, GERMAN])


def test_a_moved_file_takes_its_new_label(cli):
    for l1, text in (SPANISH, KOREAN):
        Path("essays", l1).mkdir(parents=True)
        Path("essays", l1, f"{len(l1)}.txt").write_text(text)
    cli("import", "folder", "essays")
    Path("essays/Korean/6.txt").rename("essays/Spanish/6.txt")
    assert changes(cli("import", "folder", "essays", "--json")) == [0, 1, 1, 0]
    assert stored(cli) == sorted([SPANISH, ("Spanish", KOREAN[1])])


def test_ids_of_format_1_stay(cli):
    numbered_by_position([SPANISH, KOREAN, FRENCH])
    assert changes(load(cli, "e.csv", [GERMAN, ("Catalan", SPANISH[1]), KOREAN])) == [1, 1, 1, 1]
    assert [id_of(cli, l1) for l1 in ("Catalan", "Korean")] == ["e/1", "e/2"]


def test_a_row_that_format_1_removed_is_never_guessed(cli):
    numbered_by_position([SPANISH, KOREAN])
    with closing(sqlite3.connect("nli.db")) as db, db:
        db.execute("INSERT INTO removed_documents VALUES ('table', 'e/3', NULL)")
    inserted = [SPANISH, KOREAN, GERMAN, FRENCH]
    assert "only its position" in load(cli, "e.csv", inserted, status=1).err
    load(cli, "e.csv", [SPANISH, KOREAN, FRENCH])
    load(cli, "e.csv", inserted)
    assert stored(cli) == sorted([SPANISH, KOREAN, GERMAN])


def test_merge_does_not_take_a_position_for_an_identity(cli):
    numbered_by_position([SPANISH, KOREAN], "ann.db")
    numbered_by_position([GERMAN, SPANISH, FRENCH], "bo.db")
    cli("remove", "--document", "e/2", "--yes", "--db", "ann.db")
    load(cli, "e.csv", [KOREAN], "--db", "cy.db")
    with Store(create=True) as store:
        merge(store, ["cy.db", "ann.db", "bo.db"])
    assert stored(cli) == sorted([SPANISH, GERMAN, FRENCH])


def test_merge_adds_a_second_copy_of_a_text_that_both_stores_have(cli):
    load(cli, "e.csv", [SPANISH, KOREAN])
    load(cli, "e.csv", [SPANISH, KOREAN, SPANISH, FRENCH], "--db", "bo.db")
    with Store() as store:
        counts = [merge(store, ["bo.db"]).to_json()["corpora"]["table"] for _ in range(2)]
    assert [(each["added"], each["same"]) for each in counts] == [(2, 2), (0, 4)]


def test_merge_takes_one_corpus_by_its_name_as_other_calls_do(cli):
    load(cli, "e.csv", [SPANISH], "--db", "bo.db")
    load(cli, "f.csv", [KOREAN], "--db", "bo.db", "--corpus", "other")
    with Store(create=True) as store:
        merge(store, ["bo.db"], "other")
    assert stored(cli) == [KOREAN]


ROWS = st.lists(st.tuples(st.sampled_from(["ja", "ko"]), st.sampled_from("abcdef")), max_size=6)


@given(st.lists(ROWS, min_size=2, max_size=4), st.booleans())
def test_any_edit_of_a_file_leaves_the_corpus_equal_to_it(versions, numbered):
    constant = [("ja", f"constant {n}") for n in range(7)]
    with Store(create=True) as store:
        add_corpus(store, Corpus("c", "c", "table"))
        store.db.execute("DELETE FROM documents")
        for rows in versions:
            origin = origin_of(Path("e.csv"))
            Update(store, "c", OnConflict.STOP, "e.csv", origin, lambda *change: None).apply(
                Document.create("c", str(n) if numbered else "", text, l1)
                for n, (l1, text) in enumerate(rows + constant)
            )
            held = [(d.l1_label, d.text) for d in read_documents(store, "true", ())]
            assert sorted(held) == sorted(rows + constant)


@pytest.mark.parametrize("writer", ["MariaLopez", "Maria Lopez", "maria_lopez", "José7"])
def test_an_id_that_holds_the_writers_name_is_not_public(writer):
    author = pseudonym("essays", writer)
    assert "opez" not in (hidden := public_id(f"Spanish_{writer}_1.txt", author, "essays"))
    assert hidden.isalnum()
    assert public_id("Spanish_1.txt", author, "essays") == "Spanish_1.txt"


def test_no_manifest_shows_a_name_from_a_file_name(cli):
    Path("named").mkdir()
    Path("named/Spanish_MariaLopez_1.txt").write_text(SPANISH[1])
    cli("import", "folder", "named", "--pattern", "{l1}_{author}_*.txt")
    assert "Maria" not in cli("export").out
    with closing(sqlite3.connect("nli.db")) as db, db:
        db.execute("UPDATE documents SET id = 'Spanish_MariaLopez_1'")  # as in format 1
    cli("manifest", "folder", "-o", "m.tsv")
    assert "Maria" not in Path("m.tsv").read_text()
    assert cli("verify", "folder", "--manifest", "m.tsv", "--json").json["identical"] == 1
    cli("import", "folder", "named", "--pattern", "{l1}_{author}_*.txt")
    assert id_of(cli, "Spanish") == "Spanish_MariaLopez_1"


def test_another_file_of_the_same_name_drops_nothing_although_it_shares_a_text(cli):
    load(cli, "ann/e.csv", [SPANISH, KOREAN])
    assert changes(load(cli, "bo/e.csv", [SPANISH, FRENCH, GERMAN])) == [2, 0, 1, 0]


def test_files_that_a_pattern_passes_over_are_not_dropped(cli):
    Path("essays").mkdir()
    for name, (_, text) in {"a_1": SPANISH, "a_2": KOREAN, "b_1": FRENCH}.items():
        Path(f"essays/{name}.txt").write_text(text)
    command = ("import", "folder", "essays", "--l1", "es", "--json")
    cli(*command)
    assert changes(cli(*command, "--pattern", "a_*")) == [0, 0, 2, 0]


def test_a_renamed_file_that_corrects_the_writer_and_the_l1_is_a_conflict(cli):
    header = ("author", "l1", "text")
    write("e.csv", [("ann", *SPANISH), ("bo", *KOREAN)], header)
    write("final.csv", [("cy", "Catalan", SPANISH[1]), ("bo", *KOREAN)], header)
    cli("import", "table", "e.csv")
    assert "Catalan, not Spanish" in cli("import", "table", "final.csv", status=1).err


def test_texts_that_stay_after_their_file_was_overwritten_are_counted(cli):
    load(cli, "e.csv", [SPANISH, KOREAN], numbered=True)
    assert load(cli, "e.csv", [FRENCH], "--on-conflict=replace", numbered=True).json["absent"] == 1


def test_a_row_removed_by_position_takes_no_row_of_another_file_in_a_merge(cli):
    numbered_by_position([SPANISH, KOREAN])
    numbered_by_position([FRENCH, GERMAN], "bo.db")
    cli("remove", "--document", "e/1", "--yes", "--db", "bo.db")
    with closing(sqlite3.connect("bo.db")) as db, db:
        db.execute("UPDATE removed_documents SET text_hash = NULL")  # as in format 1
    cli("merge", "bo.db", "--yes")
    assert stored(cli) == sorted([SPANISH, KOREAN, GERMAN])


@pytest.mark.parametrize("column", ["author", "Student name"])
def test_a_column_of_file_names_shows_no_writers_name(cli, column):
    rows = [("essay_LOPEZ.docx", "Maria Lopez", *SPANISH), ("essay_2.docx", "Kim Su", *KOREAN)]
    write("e.csv", rows, ("file", column, "l1", "text"))
    cli("import", "table", "e.csv")
    assert "lopez" not in cli("export").out.lower()
    assert id_of(cli, "Korean") == "essay_2.docx"


def test_a_manifest_hides_a_name_that_nothing_marks_as_the_writers(cli):
    Path("essays/Spanish").mkdir(parents=True)
    Path("essays/Spanish/MariaLopez_1.txt").write_text(SPANISH[1])
    Path("essays/Spanish/essay2.txt").write_text(KOREAN[1])
    cli("import", "folder", "essays")
    cli("manifest", "folder", "-o", "m.tsv")
    assert "Maria" not in Path("m.tsv").read_text()
    assert "essay2" in Path("m.tsv").read_text()
    assert cli("verify", "folder", "--manifest", "m.tsv", "--json").json["identical"] == 2


def test_a_code_page_garbles_no_utf_8_file_of_a_folder(cli):
    Path("essays").mkdir()
    Path("essays/1.txt").write_text("I like the café.", "cp1252")
    Path("essays/2.txt").write_text("I like the piñata.", "utf-8")
    command = ("import", "folder", "essays", "--l1", "es", "--encoding", "cp1252")
    assert "2.txt is UTF-8" in cli(*command, status=1).err
    Path("essays/2.txt").write_text("I like the piñata.", "utf-8-sig")
    cli(*command)
    assert [text for _, text in stored(cli)] == ["I like the café.", "I like the piñata."]


def test_an_export_without_the_personal_columns_changes_nothing_in_its_corpus(cli):
    write("e.csv", [("Maria Lopez", *SPANISH)], ("name", "l1", "text"))
    cli("import", "table", "e.csv")
    cli("export", "-o", "out.csv")
    assert changes(cli("import", "table", "out.csv", "--json")) == [0, 0, 1, 0]
    assert "Maria" in cli("export", "--personal", "name").out


def test_a_folder_imported_after_its_subfolder_doubles_no_text(cli):
    for l1, text in (SPANISH, KOREAN):
        Path(f"essays/{l1}").mkdir(parents=True)
        Path(f"essays/{l1}/1.txt").write_text(text)
    cli("import", "folder", "essays/Korean", "--l1", "ko")
    cli("import", "folder", "essays")
    assert stored(cli) == sorted([SPANISH, KOREAN])
