from pathlib import Path

import pytest

import nlitool
from corpora.document import pseudonym
from corpora.readers.unlabelled import read_texts
from tests.corpora.readers.samples import CAFE, PARK, TOWN, lines, stored, write


@pytest.fixture
def table(cli):
    def run(content, *options, name="t.csv", status=0):
        return cli("import", "table", write({name: content}, ".") / name, *options, status=status)

    return run


def test_odd_values_stay_as_they_are(table):
    long, digits = "word " * 600_000 + "end", "1" * 39
    table(f"id,l1,text\n007,ja,NA\n{digits},ko,null\n8,,a\0b\n9,NA,{long}\n9,ja,{PARK}\n10,ja,\n")
    assert {d.id: (d.l1, d.text) for d in stored()} == {
        "007": ("Japanese", "NA"),
        digits: ("Korean", "null"),
        "8": (None, "ab"),
        "9": (None, long),
        "9~2": ("Japanese", PARK),
    }


def test_json_rows_may_differ_in_their_keys(table):
    rows = [{"l1": "ja", "text": f"{PARK} {n}"} for n in range(300)]
    last = {"id": 10**38, "l1": "ko", "text": TOWN, "user": "kim", "metadata": {"age": 20}}
    table(lines(*rows, last), name="t.jsonl")
    first = stored()[0]
    assert (first.id, first.metadata) == (str(10**38), {"age": 20})
    assert first.author == pseudonym("table", "kim")


def test_unusual_columns_are_listed_and_can_be_named(table):
    content = f"Genre,Sprache,Aufsatz\nessay,de,{PARK}\n"
    assert "genre, sprache, aufsatz. Name one with --text-column" in table(content, status=1).err
    assert "Did you mean aufsatz" in table(content, "--text-column", "Aufsats", status=1).err
    assert "--l1-column" in table(content, "--text-column", "Aufsatz", status=1).err
    table(content, "--text-column", "Aufsatz", "--l1-column", "SPRACHE")
    assert [(d.l1, d.metadata) for d in stored()] == [("German", {"genre": "essay"})]


def test_writers_names_are_not_stored(table):
    table(f"user_id,username,l1,text\n7,Hanako,ja,{PARK}\n", name="Lang-8_sample.csv")
    assert stored()[0].author == pseudonym("lang8", "7")
    assert b"Hanako" not in Path("nli.db").read_bytes()


def test_unknown_labels_are_reported_and_can_be_mapped(table):
    content = f"l1,text\nJapanees,{PARK}\nko,{TOWN}\n"
    assert "Did you mean Japanese" in table(content).err
    assert table(content, "--map-label", "japanees=ja", "--json").json["updated"] == 1
    assert {d.text: d.l1 for d in stored()} == {PARK: "Japanese", TOWN: "Korean"}
    assert "--map-label" in table(f"label,text\n3,{PARK}\n", name="u.csv", status=1).err


@pytest.mark.parametrize("given", ["3=Korean", ["3=Korean"], {"3": "Korean"}])
def test_labels_can_be_mapped_in_python_as_the_message_says(given):
    assert nlitool.ReadOptions(map_labels=given).map_labels == {"3": "Korean"}


def test_a_second_file_never_overwrites_unasked(table):
    table(f"id,l1,text\n1,ja,{PARK}\n")
    second = f'id,l1,text\n2,ko,{TOWN}\n1,fr,"{CAFE}"\n'
    assert "--on-conflict" in table(second, name="u.csv", status=1).err
    assert [d.text for d in stored()] == [PARK]
    for _ in range(2):
        table(second, "--on-conflict", "keep-both", name="u.csv")
        assert {d.id: d.text for d in stored()} == {"1": PARK, "1~2": CAFE, "2": TOWN}
    table(f"id,l1,text\n1,ja,{PARK} More.\n", "--on-conflict", "replace")
    assert stored()[0].text.endswith("More.")


def test_a_copy_that_comes_without_its_original_is_no_duplicate(table):
    run = table(f"l1,flags,text\nja,duplicate,{PARK}\nja,redraft,{TOWN}\n", "--json")
    assert run.json["flagged"] == {"redraft": 1}


def test_doubtful_texts_are_flagged(table):
    run = table(f"l1,text\nja,{PARK}\nja,{PARK}\nja,今日は公園に行きました。\n", "--json")
    assert run.json["flagged"] == {"duplicate": 1, "not_english": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", f"l1,text\nja,{PARK}\nfr,{CAFE}\n", "line 3: 3 cells"),
        ("t.csv", f'l1,text\nja,{PARK}\nko,"Open\nko,{TOWN}\n', "line 3: a quoted cell"),
        ("t.csv", f"l1,text\nja,Dear Tom\n{PARK}\nko,{TOWN}\n", "line 3: too few cells"),
        ("t.csv", "l1,text\n", "no texts"),
        ("t.csv", "l1,text\nja,\n", "no texts"),
        ("t.jsonl", lines({"l1": "ja", "text": PARK}) + '{"l1": "ko", "te', "line 2: not JSON"),
        ("t.jsonl", lines({"id": "\ud83d", "l1": "ja", "text": PARK}), "half a character"),
        ("t.json", "[" * 5000, "nested too deeply"),
        ("t.xlsx", "PK\3\4cut short", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_stores_nothing(table, name, content, cause):
    error = table(content, name=name, status=1).err
    assert name in error and cause in error
    assert stored() == []


def test_a_removed_writer_stays_out(cli, table):
    content = f"author,l1,text\na,ja,{PARK}\nb,ko,{TOWN}\n"
    table(content)
    cli("remove", "--writer", pseudonym("table", "a"), "--yes")
    assert "1 texts that were removed" in table(content).out
    assert [d.text for d in stored()] == [TOWN]


def test_texts_to_classify_need_no_labels_and_may_be_empty():
    write({"t.csv": f'text\n{CAFE}\n""\n{PARK}\n', "d/a.txt": TOWN, "d/b.txt": "", "d/c.png": ""})
    found = {
        path: [(d.id, d.text) for d in read_texts(f"release/{path}")] for path in ("t.csv", "d")
    }
    assert found["t.csv"] == [("1", CAFE), ("2", ""), ("3", PARK)]
    assert found["d"] == [("a.txt", TOWN), ("b.txt", "")]
