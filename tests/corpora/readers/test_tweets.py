import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.errors import NliError
from corpora.posts import Post, post_text, read_posts

DELHI = {"id": "p1", "country_code": "IN", "full_name": "New Delhi, India"}
CHENNAI = {"id": "p2", "country_code": "IN", "full_name": "Chennai, India"}
SINDH = {"id": "p3", "country_code": "PK", "full_name": "Hyderabad, Pakistan"}


def old(number, text, **more):
    return {
        "id": 2.663673580781691e17,
        "id_str": f"26636735807816908{number}",
        "text": text,
        "user": {"id_str": "77", "screen_name": "asha_k"},
        "created_at": "Thu Nov 08 02:31:41 +0000 2012",
        "place": DELHI,
        **more,
    }


def new(number, text, **more):
    return {"id": f"129359351604026982{number}", "text": text, "author_id": "77", **more}


RECORDS = [
    old(1, "@ravi tea &amp; rain, that is what you need http://t.co/aB1. mail a@b.in"),
    old(1, "a repeat of that post, which you have"),
    old(2, "cut…", extended_tweet={"full_text": "this is the whole of what they said"}),
    old(3, "what they said is not my own", retweeted_status={"id_str": "5"}),
    old(4, "RT @ravi: what they said is not my own"),
    old(5, "I think that you have it right RT @ravi: somebody else's words", lang="EN"),
    old(6, "aaj the mausam and you bahut accha hai that", lang="hi"),
    old(7, "@ravi https://t.co/x"),
    {"delete": {"status": {"id_str": "9"}}},
    {
        "data": [
            new(1, "cut", note_tweet={"text": "this is the long one"}, geo={"place_id": "p2"}),
            new(2, "they have the other city with that name", geo={"place_id": "p3"}),
            new(3, "not my own", referenced_tweets=[{"type": "retweeted", "id": "1"}]),
        ],
        "includes": {"places": [CHENNAI, SINDH], "tweets": [new(9, "only cited by them")]},
        "__twarc": {},
    },
    {"id": "31", "text": "this one they have flattened", "author": {"id": "78"}, "geo": DELHI},
]
EXPECTED = {
    "266367358078169081": ("Hindi", "@user tea & rain, that is what you need URL. mail a@b.in"),
    "266367358078169082": ("Hindi", "this is the whole of what they said"),
    "266367358078169085": ("Hindi", "I think that you have it right"),
    "1293593516040269821": ("Tamil", "this is the long one"),
    "1293593516040269822": (None, "they have the other city with that name"),
    "31": ("Hindi", "this one they have flattened"),
}
AS_LINES = "\n".join(map(json.dumps, RECORDS)).encode()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.jsonl", AS_LINES),
        ("posts.jsonl.gz", gzip.compress(AS_LINES)),
        ("posts.json", json.dumps(RECORDS, indent=1).encode()),
    ],
    ids=["lines", "gzip", "array"],
)
def test_every_saved_shape_is_read(cli, name, content):
    Path(name).write_bytes(content)
    skipped = cli("import", "tweets", name, "--json").json["skipped"]
    assert (skipped["retweets"], skipped["repeats of a post"]) == (3, 1)
    rows = cli("export", "tweets").lines
    assert {row["id"]: (row["l1"], row["text"]) for row in rows} == EXPECTED
    assert {row["l1_basis"] for row in rows} == {"region"}
    assert len({row["author"] for row in rows}) == 2
    first = next(row for row in rows if row["id"] == "266367358078169081")
    assert (first["date"], first["metadata"]["region"]) == ("2012-11-08", "07")
    assert b"asha_k" not in Path("nli.db").read_bytes()


def test_a_file_of_one_reply_keeps_its_places(cli):
    Path("reply.json").write_text(json.dumps(RECORDS[-2]))
    assert cli("import", "tweets", "reply.json", "--json").json["l1s"] == {"Tamil": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": 1.2935935e+18, "text": "x"}', "line 1: the ID 1.2935935e+18 has been rounded"),
        ('{"id": "1", "text": "a"}\n{"text": "b"}', "line 2 is no post"),
        ('{"id": "1", "text": "a"}\nid 2', "line 2: not JSON"),
        ("1293593516040269821\n", "fetch tweets --manifest"),
    ],
)
def test_bad_files_name_the_place(cli, content, message):
    Path("bad.jsonl").write_text(content)
    assert message in cli("import", "tweets", "bad.jsonl", status=1).err


KEYS = st.sampled_from(["id", "text", "data", "geo", "place", "user", "includes", "created_at"])
VALUES = st.recursive(
    st.none() | st.sampled_from(["1", "x", 7]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@given(VALUES)
def test_any_json_gives_posts_or_a_clear_error(record):
    try:
        assert all(isinstance(post.text, str) for post in read_posts(record, "here"))
    except NliError as error:
        assert str(error).startswith("here")


@given(st.from_regex(r"[a-z_]{5,15}", fullmatch=True))
def test_no_name_survives_in_a_mention_or_link(name):
    text = f"@{name} (@{name}) https://x.com/{name}, pic.twitter.com/{name}"
    assert post_text(Post("1", text)) == "@user (@user) URL, URL"


def test_the_papers_region_map_can_be_chosen(cli):
    Path("posts.jsonl").write_text(json.dumps(old(1, "this is what they have", place=CHENNAI)))
    assert "brooke2013" in cli("import", "tweets", "posts.jsonl", "--region-map", "x", status=2).err
    cli("import", "tweets", "posts.jsonl", "--region-map", "brooke2013")
    [post] = cli("export").lines
    assert (post["l1"], post["metadata"]["region_map"]) == ("Telugu", "brooke2013")
