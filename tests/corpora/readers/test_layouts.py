"""Layouts beyond the one sample that each reader has in the contract test."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.corpora.readers.samples import (
    CAFE,
    NATIVE,
    PARK,
    SAMPLES,
    TOWN,
    fce_script,
    lines,
    stored,
    tei,
    write,
)


def test_folder_by_pattern(cli):
    folder = write({"JPN_s1_a.txt": PARK, "kor_s2_b.TXT": TOWN, "notes.txt": "Mine."})
    assert "--pattern" in cli("import", "folder", folder, status=1).err
    cli("import", "folder", folder, "--pattern", "{language}", status=2)
    run = cli("import", "folder", folder, "--pattern", "{l1}_{author}_*.txt", "--json")
    assert run.json["l1s"] == {"Japanese": 1, "Korean": 1}
    assert run.json["skipped"] == {"files that do not fit --pattern": 1}


def test_folder_by_a_table_that_lost_its_leading_zeros(cli):
    folder = write({"007.txt": PARK, "008.txt": TOWN})
    write({"who.csv": "Our class\n\nFile;Mother tongue;Level\n7;Thai;B1\n9;Thai;B2\n"}, ".")
    run = cli("import", "folder", folder, "--metadata", "who.csv", "--json")
    assert run.json["skipped"] == {"rows of who.csv with no file": 1}
    assert [(d.id, d.l1, d.proficiency) for d in stored()] == [
        ("007", "Thai", "B1"),
        ("008", None, None),
    ]


def test_toefl11_of_2013(cli):
    files = {
        "NLI_2013_Training_Data/index-training.csv": "1.txt,P3,CHI,medium\n",
        "NLI_2013_Training_Data/tokenized/1.txt": PARK,
        "NLI_2013_Test_Data/index-test.csv": "2.txt,GER\n",
        "NLI_2013_Test_Data/tokenized/2.txt": TOWN,
    }
    assert "where a whole release has 12,100" in cli("import", "toefl11", write(files)).out
    assert [(d.l1, d.split) for d in stored()] == [("Chinese", "train"), ("German", "test")]


def test_toefl11_of_2017_leaves_speech_out(cli):
    files = {
        "data/labels/dev/labels.dev.csv": "test_taker_id,speech_prompt,essay_prompt,L1\n"
        "00101,P2,P3,FRE\n",
        "data/essays/dev/original/00101.txt": CAFE,
        "data/speech_transcriptions/dev/original/00101.txt": "uh",
    }
    cli("import", "toefl11", write(files))
    assert [(d.id, d.text, d.l1, d.prompt) for d in stored()] == [("00101", CAFE, "French", "P3")]


def test_cleaned_efcamdat(cli):
    book = Workbook()
    book.active.append(["writing_id", "learner_id", "nationality", "text", "text_corrected"])
    book.active.append([1, 77, "br", PARK, TOWN])
    book.save("Final database (main prompts).xlsx")
    cli("import", "efcamdat", ".")
    assert [(d.id, d.l1, d.text) for d in stored()] == [("1", "Portuguese", PARK)]


def test_fce_releases_share_writers_but_never_a_corpus(cli):
    cli("import", "fce", write(SAMPLES["fce"][0], "xml"))
    bea = write(SAMPLES["fce-bea"][0], "bea")
    assert "must not mix" in cli("import", "fce", bea, status=1).err
    assert cli("import", "fce", bea, "--corpus", "bea", "--json").json["family"] == "fce"
    assert len({d.author for d in stored()}) == 1


def test_xml_entities_are_not_loaded(cli):
    write({"note.txt": "private"}, ".")
    script = '<!DOCTYPE learner [<!ENTITY e SYSTEM "note.txt">]><learner>&e;</learner>'
    assert "entities" in cli("import", "fce", write({"doc1.xml": script}), status=1).err


@pytest.mark.parametrize(
    ("format", "reader"),
    [
        *((format, "table") for format in ("jsonl", "csv", "tsv", "parquet", "hf")),
        *(("folder", "folder"), ("nli2013", "toefl11"), ("nli2017", "toefl11")),
    ],
)
def test_an_export_imports_to_the_same_documents(cli, format, reader):
    texts = ["=1+1", "'=2", f'"{CAFE}\n\t{PARK}', "NA", "今日は公園に行きました。", TOWN]
    about = {"author": "a", "prompt": "P1", "split": "dev", "l1_basis": "region", "age": "20"}
    for corpus, l1, part in (("a", "GER", texts[:3]), ("b", "Cantonese", texts[3:])):
        rows = ({"id": f"-{n}", "l1": l1, "text": text} | about for n, text in enumerate(part))
        cli("import", "table", write({"t.jsonl": lines(*rows)}) / "t.jsonl", "--corpus", corpus)
    cli("export", "--format", format, "-o", "out", "--include-flagged", "--keep-varieties")
    cli("import", reader, "out", "--db", "back.db")
    fields = ["text", "l1", "prompt", "split"]
    fields += [] if reader == "toefl11" else ["author", "l1_label", "l1_basis", "flags"]
    before, after = (
        [[getattr(d, f) for f in fields] for d in stored(db=db)] for db in (None, "back.db")
    )
    assert sorted(after) == sorted(before)


def test_an_export_keeps_its_family_with_windows_line_ends(cli):
    cli("import", "folder", write({"Korean/1.txt": PARK}), "--family", "school")
    cli("export", "--format", "nli2013", "-o", "out")
    card = Path("out/README.md")
    card.write_bytes(card.read_bytes().replace(b"\n", b"\r\n"))
    assert cli("import", "toefl11", "out", "--json").json["family"] == "school"


def test_toefl11_keeps_ids_apart_that_differ_in_zeros_or_split(cli):
    files = {
        "train/labels.train.csv": "test_taker_id,L1\n7,KOR\n007,FRE\n",
        "dev/labels.dev.csv": "test_taker_id,L1\n7,GER\n",
        "train/original/7.txt": PARK,
        "train/original/007.txt": CAFE,
        "dev/original/007.txt": TOWN,
    }
    cli("import", "toefl11", write(files))
    assert {d.text: d.l1 for d in stored()} == {PARK: "Korean", CAFE: "French", TOWN: "German"}


def test_toefl11_says_when_it_finds_no_index(cli):
    assert "no index" in cli("import", "toefl11", write({"original/1.txt": PARK})).err


def test_folder_tells_an_essay_on_licences_from_a_licence(cli):
    files = {"Korean/license.txt": PARK, "fr/1.txt": CAFE, "fr/Readme 2.txt": TOWN}
    folder = write(files | {"README.txt": "Ours.", "doc/LICENSE.txt": "Free."})
    assert sum(cli("import", "folder", folder, "--json").json["skipped"].values()) == 2
    assert [d.id for d in stored()] == ["Korean/license", "fr/1", "fr/Readme 2"]


def test_tables_named_after_splits_give_them(cli):
    files = {"train.csv": f"l1,text\nSpanish (Mexico),{PARK}\n", "val.csv": f"l1,text\nko,{TOWN}\n"}
    cli("import", "table", write(files))
    assert {d.l1: d.split for d in stored()} == {"Spanish": "train", "Korean": "dev"}


@pytest.mark.parametrize(
    ("format", "name", "content", "text", "l1"),
    [
        (
            "fce",
            "doc1.xml",
            '<!DOCTYPE learner SYSTEM "a.dtd">'
            + fce_script("1", "Greek", "caf&eacute; R&D &lt;&#233; &odd; <![CDATA[&lt;]]>"),
            "café R&D <é &odd; &lt;",
            "Greek",
        ),
        ("balc", "CEPA 1 1.txt", "I <x>a\nb</x > go < i>to</i > it", "I go to it", "Arabic"),
        ("icle", "RUMO1.txt", f"<ICLE-RU-MOSC-1>\n{PARK}", PARK, "Russian"),
        (
            "cefr-asag",
            "1.xml",
            tei(NATIVE.format("fr"), f'<div type="answer"><p>{PARK}</p></div>'),
            PARK,
            "French",
        ),
    ],
)
def test_untidy_markup_loses_no_text(cli, format, name, content, text, l1):
    cli("import", format, write({name: content}))
    assert [(d.text, d.l1) for d in stored()] == [(text, l1)]
