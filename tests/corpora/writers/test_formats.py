import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.document import Document
from corpora.spreadsheet import guard_row, unguard_cell
from corpora.writers.folders import FileNames, tokenized
from corpora.writers.rows import COLUMNS, flat_row, write_delimited
from tests.corpora.writers.stores import essays, import_rows

AWKWARD = {
    "007": "=SUM(A1:A9) is what I wrote in my first lesson",
    "1" * 39: "'=A quote comes before the sign in this text",
    "../../out": '"Hello," she said.\n\nThen\tshe left; we were sad, very sad.',
    "/root": "NA",
    "Case": "-I like the café\u2028and 寿司 and my dog 🐕 very much",
    "case": "@tom I am at the station",
    "=id": "This id looks like a formula.",
    "7": "This id is the first one without its zeros.",
    "license": "This id looks like a file about the corpus.",
    ".hidden": "This id starts with a dot.",
    "x" * 300: "This id is longer than a file name.",
}
L1S = ["Japanese", "French", "Catalan"]


@pytest.fixture
def awkward(cli):
    rows = [
        {"id": id, "l1": L1S[n % 3], "author": f"w{n}", "text": text, "age": "20", "prompt": "P1"}
        | {"split": "train" if n % 2 else "test"}
        for n, (id, text) in enumerate(AWKWARD.items())
    ]
    import_rows(cli, rows)
    exported = cli("export", "--include-flagged").lines
    assert {row["id"]: row["text"] for row in exported} == AWKWARD
    return exported


def pick(rows, *keys):
    return sorted([row[key] for key in keys] for row in rows)


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.TSV", "a.parquet", "a.csv.gz"])
def test_a_table_comes_back_whole(cli, awkward, name):
    cli("export", "--include-flagged", "-o", name)
    cli("import", "table", name, "--db", "other.db")
    back = cli("export", "--include-flagged", "--db", "other.db").lines
    keys = ("id", "text", "l1", "author", "split", "prompt")
    assert pick(back, *keys) == pick(awkward, *keys)
    assert all(row["metadata"]["age"] == "20" for row in back)


@pytest.mark.parametrize(
    ("format", "reader", "kept"),
    [
        ("folder", "folder", ["id", "author", "split"]),
        ("nli2013", "toefl11", ["prompt", "split"]),
        ("nli2017", "toefl11", ["prompt", "split"]),
        ("huggingface", "table", ["id", "author", "split"]),
    ],
)
def test_a_folder_comes_back_and_has_a_card(cli, awkward, format, reader, kept):
    Path("deep/down").mkdir(parents=True)
    out = Path("deep/down/out")
    made = cli("export", "--include-flagged", "--format", format, "-o", out, "--json").json
    assert all(out in path.parents for path in Path("deep").rglob("*") if path.is_file())
    card = (out / "README.md").read_text("utf-8")
    assert made["fingerprint"] in card and made["sources"][0]["licence"] in card
    cli("import", reader, out, "--db", "other.db")
    back = cli("export", "--include-flagged", "--db", "other.db").lines
    assert pick(back, "text", "l1", *kept) == pick(awkward, "text", "l1", *kept)


def test_no_cell_is_a_formula_and_no_record_spans_lines(cli, awkward):
    cli("export", "--include-flagged", "-o", "a.csv")
    with Path("a.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=id" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert len(cli("export", "--include-flagged").out.splitlines()) == len(AWKWARD)


def test_shared_task_layouts(cli):
    import_rows(cli, [{"id": "101", "l1": "zh", "prompt": "P3", "text": "I don't go. We do!"}])
    cli("export", "--format", "nli2013", "-o", "a")
    cli("export", "--format", "nli2017", "-o", "b")
    assert Path("a/NLI_2013_Training_Data/index-training.csv").read_text() == "101.txt,P3,CHI,\n"
    assert Path("b/data/labels/train/labels.train.csv").read_text().split() == [
        "test_taker_id,speech_prompt,essay_prompt,L1",
        "101,,P3,CHI",
    ]
    assert Path("b/data/essays/train/tokenized/101.txt").read_text() == "I do n't go .\nWe do !\n"


def test_parquet_carries_its_card(cli):
    from pyarrow.parquet import read_metadata

    import_rows(cli, essays({"ja": 2}))
    made = cli("export", "-o", "a.parquet", "--json").json
    card = json.loads(read_metadata("a.parquet").metadata[b"nlitool"])
    assert (card["fingerprint"], card["documents"]) == (made["fingerprint"], 2)


def test_hugging_face_datasets_loads_the_folder(cli, tmp_path):
    import_rows(cli, essays({"ja": 20, "fr": 20}))
    cli("export", "--format", "huggingface", "-o", "out", "--splits", "80,10,10")
    script = """if True:
        import datasets, json
        splits = datasets.load_dataset("out")
        print(json.dumps({name: rows.to_list() for name, rows in splits.items()}))
    """
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    out = subprocess.check_output([sys.executable, "-c", script], env=os.environ | offline)
    loaded = [row | {"split": name} for name, rows in json.loads(out).items() for row in rows]
    expected = cli("export", "--splits", "80,10,10").lines
    assert pick(loaded, "split", "l1", "text") == pick(expected, "split", "l1", "text")


def test_the_format_option_wins_and_standard_output_holds_only_rows(cli):
    import_rows(cli, essays({"ja": 2, "ru": 1}))
    cli("export", "--format", "TSV", "-o", "a.csv.gz")
    assert gzip.decompress(Path("a.csv.gz").read_bytes()).startswith(b"corpus\tid\tl1\t")
    run = cli("export", "--l1s", "toefl11", "--json")
    assert [row["l1"] for row in run.lines] == ["Japanese"] * 2
    assert {"corpus", "id", "l1", "author", "url", "text"} <= run.lines[0].keys()
    assert "No documents for: Arabic" in run.err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-o a.xlsx", 2, "names no format"),
        ("--format parqet", 2, "Did you mean parquet?"),
        ("--format folder", 2, "Name a new one with --output"),
        ("--format folder -o mine", 1, "not a new or empty folder"),
        ("--format csv -o mine", 1, "a folder of that name"),
        ("--format csv -o nli.db", 1, "would be lost"),
        ("--format csv -o nli.db-wal", 1, "would be lost"),
        ("-o nowhere/a.csv", 1, "no folder nowhere"),
        ("-o mine/b.csv --split trian", 1, "have split trian. There are: odd."),
        ("--format nli2017 -o new", 1, "is in 'odd'"),
        ("esays", 1, "Did you mean essays?"),
        ("--splits 80", 2, "80,10,10"),
        ("--splits a=1,a=2", 2, "twice"),
        ("--splits 5,nan", 2, "positive"),
        ("--splits 5,-1", 2, "positive"),
        ("--cap 0", 2, "or equal to 1"),
    ],
)
def test_a_refused_export_changes_nothing(cli, arguments, status, message):
    first, second = essays({"ja": 2})
    import_rows(cli, [first, second | {"split": "odd"}])
    Path("mine").mkdir()
    Path("mine/a.csv").write_text("mine")
    before = set(Path().rglob("*"))
    assert message in cli("export", *arguments.split(), status=status).err
    assert set(Path().rglob("*")) == before and Path("mine/a.csv").read_text() == "mine"
    assert len(cli("export").lines) == 2


@given(st.text("'=+-@\t＝a ", max_size=5))
def test_guarding_a_cell_can_be_undone(cell):
    (guarded,) = guard_row([cell])
    assert unguard_cell(guarded) == cell and not guarded.startswith(tuple("=+-@\t＝"))


@given(st.lists(st.text(max_size=200) | st.sampled_from(["a", "A", "a~2", "a.txt", "..", "nul"])))
def test_file_names_are_safe_and_differ(ids):
    stems = list(map(FileNames().stem, ids))
    assert len({stem.casefold() for stem in stems}) == len(ids)
    for stem in stems:
        assert 0 < len(stem.encode()) < 200 and stem[0] != "." and stem != "nul"
        assert not set(stem) & set('/\\:*?"<>|\0')


@given(st.text("an't’.,!1- \n"))
def test_tokenising_changes_only_white_space(text):
    assert "".join(tokenized(text).split()) == "".join(text.split())


@given(st.text('a é,\t"\r\n='), st.text('a ,\t"\r\n'), st.sampled_from(",\t"))
def test_tables_are_what_the_csv_module_writes(text, id, delimiter):
    document, ours, theirs = Document("c", id, text), io.BytesIO(), io.StringIO()
    write_delimited([document], ours, delimiter)
    csv.writer(theirs, delimiter=delimiter).writerows([COLUMNS, guard_row(flat_row(document))])
    assert ours.getvalue().decode() == theirs.getvalue()
