from pathlib import Path

import pytest

from corpora.readers import spinn3r
from tests.blogs import HINDI, TELUGU, item

ITEMS = "".join(
    [
        item(1, "hi", f"<p>{HINDI}</p><p>caf&eacute; <b>दो</b>\nतीन<br>चार</p><script>x</script>"),
        item(1, "hi", "<p>फिर से</p>"),
        item(2, "te-IN", TELUGU, blog="two"),
        item(3, "en", "<p>Not this one.</p>"),
        item(4, "ta", "<p>வணக்கம்</p>"),
    ]
)
DECLARED = '<?xml version="1.0"?><dataset xmlns:dc="http://purl.org/dc/elements/1.1/">{}</dataset>'


@pytest.mark.parametrize("frame", [DECLARED, "<dataset>{}</dataset>", "{}"])
def test_hindi_and_telugu_are_taken_and_kept_from_classifiers(cli, monkeypatch, frame):
    monkeypatch.setattr(spinn3r, "BLOCK_BYTES", 50)
    Path("tier.xml").write_text(frame.format(ITEMS), "utf-8")
    skipped = cli("import", "spinn3r", "tier.xml", "--json").json["skipped"]
    assert skipped == {"posts in other languages": 2, "repeats of a post": 1}
    rows = cli("export", "spinn3r", "--include-flagged").lines
    assert {row["l1"]: row["text"] for row in rows} == {
        "Hindi": f"{HINDI}\ncafé दो तीन\nचार",
        "Telugu": TELUGU,
    }
    assert {(row["date"], row["flags"]) for row in rows} == {("2008-08-04", "not_english")}
    assert len({row["author"] for row in rows}) == 2


def test_another_language_can_be_asked_for(cli):
    Path("tier.xml").write_text(ITEMS, "utf-8")
    assert cli("import", "spinn3r", "tier.xml", "--l1", "ta", "--json").json["l1s"] == {"Tamil": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ITEMS[:-20], "ends inside an item"),
        (ITEMS.replace("</title>", "", 1), "item 1 is not well-formed"),
        ("l1,text\n", "is not what `import spinn3r` reads"),
    ],
    ids=["cut", "malformed", "other"],
)
def test_damage_is_named(cli, content, message):
    Path("tier.xml").write_text(content, "utf-8")
    assert message in cli("import", "spinn3r", "tier.xml", status=1).err
