"""Joined tables, lines, CoNLL-U, M2 and TEI, and the annotations that are kept beside a text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from corpora.readers.fce import cleaned
from corpora.text import clean_text
from tests.corpora.readers.samples import PARK, TOWN, fce_script, lines, stored, tei, write

ANSWERS = f"answer_id,anon_id,course_id,text\n1,007,5,{PARK}\n2,8,5,{TOWN}\n"
WRITERS = "anon_id,gender,native language\n7,Male,Arabic\n8,Female,Korean\n"


def facts(*names):
    return sorted(tuple(getattr(d, name) for name in names) for d in stored())


def errors_in(document):
    return [(document.text[a:b], kind, fix) for a, b, kind, fix in document.metadata["errors"]]


def test_texts_are_joined_to_their_writers(cli):
    folder = write({"texts.csv": ANSWERS, "writers.csv": WRITERS})
    assert "--metadata" in cli("import", "table", folder, status=1).err
    run = cli("import", "table", folder, "--metadata", folder / "writers.csv")
    assert "on 'anon_id'" in run.out and "Skipped" not in run.out + run.err
    assert facts("l1", "text") == [("Arabic", PARK), ("Korean", TOWN)]
    assert [d.metadata["gender"] for d in stored() if d.author] == ["Male", "Female"]


def test_the_writers_may_be_on_another_sheet(cli):
    book = Workbook()
    for table in (ANSWERS, WRITERS):
        sheet = book.create_sheet()
        for line in table.splitlines():
            sheet.append(line.split(","))
    book.save("b.xlsx")
    cli("import", "table", "b.xlsx", "--metadata", "b.xlsx")
    assert facts("l1", "text") == [("Arabic", PARK), ("Korean", TOWN)]


def test_an_id_in_both_tables_is_not_taken_for_the_link(cli):
    texts = f"id,student,text\n1,2,{PARK}\n2,1,{TOWN}\n3,9,Hello\n"
    write({"texts.csv": texts, "writers.csv": "id,l1\n1,Thai\n2,Greek\n"}, ".")
    command = ["import", "table", "texts.csv", "--metadata", "writers.csv"]
    assert "--join-on" in cli(*command, status=1).err
    assert "such as the student '9'" in cli(*command, "--join-on", "student=id").err
    assert [(d.id, d.l1) for d in stored()] == [("1", "Greek"), ("2", "Thai"), ("3", None)]


def test_a_writer_with_two_different_rows_stops_the_join(cli):
    write({"texts.csv": ANSWERS, "writers.csv": WRITERS + "8,Female,Thai\n"}, ".")
    run = cli("import", "table", "texts.csv", "--metadata", "writers.csv", status=1)
    assert "writers.csv, line 4" in run.err


def test_an_empty_table_of_writers_is_named(cli):
    write({"texts.csv": f"student,text\n1,{PARK}\n", "writers.csv": "student,l1\n"}, ".")
    run = cli("import", "table", "texts.csv", "--metadata", "writers.csv", status=1)
    assert "writers.csv has no rows" in run.err


def test_files_named_after_writers_are_joined_too(cli):
    write({"writers.csv": WRITERS}, ".")
    folder = write({"007_a.txt": PARK, "8_a.txt": TOWN})
    cli("import", "folder", folder, "--pattern", "{author}_*", "--metadata", "writers.csv")
    assert facts("l1", "text") == [("Arabic", PARK), ("Korean", TOWN)]


def test_pelic_as_separate_tables(cli):
    files = {"answer.csv": ANSWERS.replace("007", "7"), "student_information.csv": WRITERS}
    cli("import", "pelic", write(files | {"course.csv": "course_id,level_id\n5,4\n"}))
    assert facts("id", "l1", "proficiency") == [("1", "Arabic", "4"), ("2", "Korean", "4")]


@pytest.mark.parametrize("format", ["table", "folder"])
def test_one_text_on_each_line(cli, format):
    texts = ['"Late" is a kind word, I would say', PARK, "Well, they are late in winter"]
    folder = write({"Austria.txt": "\r\n\r\n".join(texts)})
    assert "--lines" in cli("import", "table", folder / "Austria.txt", status=1).err
    assert "--l1" in cli("import", format, folder, "--lines", status=1).err
    cli("import", format, folder, "--lines", "--basis", "nationality")
    assert facts("text", "l1") == [(text, "German") for text in texts]


def conllu(*words, comments=""):
    rows = (word.split(" ") for word in words)
    return (
        comments
        + "".join(f"{n}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for n, form, misc in rows)
        + "\n"
    )


TREEBANK = (
    conllu("1 I _", "2 likes _", comments="# newdoc id = a\n# l1 = Thai\n# text = I likes.\n")
    + conllu("1-2 don't SpaceAfter=No", "1 do _", "2 n't _", "2.1 go _", "3 ! _")
    + conllu("1 Thank _", "2 you _", comments="# newdoc id = b\n# l1 = Greek\n")
)


def test_conllu_by_document_or_by_sentence(cli):
    cli("import", "conllu", write({"t.conllu": TREEBANK}))
    assert facts("id", "l1", "text") == [
        ("t/a", "Thai", "I likes. don't!"),
        ("t/b", "Greek", "Thank you"),
    ]
    run = cli("import", "table", "release", "--lines", "--corpus", "sentences", "--json")
    assert run.json["l1s"] == {"Thai": 2, "Greek": 1}


def test_m2_keeps_the_learners_words_and_the_first_annotators_edits(cli):
    edits = ["1 2|||R:VERB|||like", "2 2|||M:DET|||the", "3 4|||U:ADV|||-NONE-"]
    content = "S I likes tea much\n" + "".join(f"A {e}|||REQUIRED|||-NONE-|||0\n" for e in edits)
    content += "A 0 1|||R:PRON|||We|||REQUIRED|||-NONE-|||1\n\nS Thank you\n"
    content += "A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0\n"
    cli("import", "folder", write({"Korean/t.m2": content}))
    assert {(d.l1, d.text): errors_in(d) for d in stored()} == {
        ("Korean", "I likes tea much"): [
            ("likes", "R:VERB", "like"),
            ("", "M:DET", "the"),
            ("much", "U:ADV", ""),
        ],
        ("Korean", "Thank you"): [],
    }


@pytest.mark.parametrize(
    ("name", "content"), [("t.conllu", "\nI like tea\n"), ("t.m2", "S Tea\nA one|||R\n")]
)
def test_a_bad_line_is_named(cli, name, content):
    run = cli("import", "table", write({name: content}), "--l1", "ko", status=1)
    assert f"{name}, line 2" in run.err


def test_tei_keeps_only_the_writers_own_words(cli):
    body = (
        "<p>I <choice><sic>goed</sic><corr>went</corr></choice> to <del>a</del> the<lb/>park."
        f"<note>Good!</note></p><quote>Cited.</quote><p>{TOWN}</p>"
    )
    header = '<person xml:id="s1"><langKnown level="native" tag="ko"/></person>'
    content = tei(header, body).replace("<TEI>", '<TEI xmlns="http://www.tei-c.org/ns/1.0">')
    cli("import", "tei", write({"a.xml": content, "style.xml": "<style/>"}))
    [document] = stored()
    assert (document.l1, document.text) == ("Korean", f"I goed to the park.\n{TOWN}")
    assert document.author


def test_xml_may_declare_its_encoding(cli):
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>' + tei("", "<p>The café is open</p>")
    cli("import", "tei", write({"a.xml": content.encode("latin-1")}), "--l1", "French")
    assert facts("text") == [("The café is open",)]


def test_fce_keeps_errors_and_score_beside_the_text(cli):
    first = ' It <NS type="RV"><i>consists <NS type="RT"><i>on</i><c>in</c></NS></i><c>is</c></NS>'
    second = 'I like <NS type="MD"><c>the</c></NS>town <NS type="UY"><i>much</i></NS>'
    script = fce_script("1", "Greek", first, second)
    cli(
        "import",
        "fce",
        write({"1.xml": script.replace("</personnel>", "</personnel><score>28.00</score>")}),
    )
    row = {"text": "\r\n She go.", "id": "2", "q": "1", "l1": "el", "script-s": "28"}
    bea = write({"fce.dev.json": lines(row | {"edits": [[0, [[7, 9, "goes", "AGV"]]]]})}, "bea")
    cli("import", "fce-bea", bea)
    script, answer = stored()
    assert script.text == "It consists on\n\nI like town much"
    assert errors_in(script) == [
        ("consists on", "RV", "is"),
        ("on", "RT", "in"),
        ("", "MD", "the"),
        ("much", "UY", ""),
    ]
    assert errors_in(answer) == [("go", "AGV", "goes")]
    assert script.proficiency == answer.proficiency == "28"


@given(st.text(" \r\n\0ab"), st.text(" \r\n\0ab"))
def test_an_error_stays_on_its_word_when_the_text_is_cleaned(before, after):
    text, [[start, end, *_]] = cleaned(
        f"{before}go{after}", [[len(before), len(before) + 2, "", ""]]
    )
    assert text == clean_text(f"{before}go{after}") and text[start:end] == "go"


def test_icle_markers_need_no_closing_bracket(cli):
    text = "<ICLE-BR-FF-1.1>\nAs he <R \nsays, it is so. <* I think that x <Rain."
    cli("import", "icle", write({"BRFF1.txt": text}))
    assert facts("text") == [("As he \nsays, it is so. I think that x <Rain.",)]


def test_efcamdat_in_cdata(cli):
    text = "<![CDATA[\nI <change><selection>goed</selection></change> &amp;quot;home\n]]>"
    xml = f'<writing id="1"><learner id="7" nationality="ar"/><text>{text}</text></writing>'
    cli("import", "efcamdat", write({"a.xml": xml}))
    assert facts("l1", "text") == [("Spanish", 'I goed "home')]


@pytest.mark.parametrize("cut", [b'{"id": "2", "te', b'{"id": "2", "text": "caf\xc3'])
def test_a_stream_of_posts_may_be_cut_off(cli, cut):
    content = lines({"id": "1", "text": PARK}).encode() + cut
    assert (
        "line 2: the record is cut off" in cli("import", "tweets", write({"p.jsonl": content})).out
    )
    assert facts("text") == [(PARK,)]


def test_a_file_of_retweets_says_so(cli):
    folder = write({"p.jsonl": lines({"id": "1", "text": f"RT @a: {PARK}"})})
    assert "1 retweet skipped" in cli("import", "tweets", folder, status=1).err
