import io
import json
import random
import time
from decimal import Decimal
from html import escape
from pathlib import Path

import pytest

from corpora.manifest import Row
from scrapers.post_ids import checked_rows
from scrapers.sources.x import TOKEN_VARIABLES
from tests.scrapers.loopback import Reply, Server

TOKEN = "made-up-token-1234"
PROBLEM = "https://api.twitter.com/2/problems/"
TEXT = "@ravi tea & rain, that is what you need on day {}\nhttps://t.co/aB1"


def id_of(number):
    return str(1293593516040269001 + number)


class X(Server):
    def __init__(self):
        super().__init__()
        self.errors, self.changes = {}, {}

    def answer(self, asked):
        if asked.path == "/oembed":
            return self._embed(asked.query["url"].rpartition("/")[2])
        if asked.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Reply(401, '{"title": "Unauthorized"}')
        ids = asked.query["ids"].split(",")
        if len(ids) > 100 or "malformed" in map(self.errors.get, ids):
            return Reply(400, json.dumps({"errors": [{"parameters": {"ids": ids}}]}))
        posts = [
            {"id": id, "text": escape(TEXT.format(id)), "author_id": id[-1], "lang": "en"}
            | self.changes.get(id, {})
            for id in ids
            if id not in self.errors
        ]
        errors = [
            {"parameter": "ids", "value": id, "type": PROBLEM + "resource-not-found"} | error
            for id, error in self.errors.items()
            if id in ids
        ]
        places = [{"id": "p", "country_code": "IN", "full_name": "Hyderabad, India"}]
        reply = {"data": posts, "errors": errors, "includes": {"places": places}}
        return Reply(200, json.dumps({name: part for name, part in reply.items() if part}))

    def _embed(self, id):
        if id in self.errors:
            return None
        text = escape(TEXT.format(id)).replace("\n", "<br>").replace("@ravi", "<a>@ravi</a>")
        html = f'<blockquote><p lang="en">{text}</p>&mdash; Asha <a>May 4, 2020</a></blockquote>'
        return Reply(200, json.dumps({"author_url": "https://twitter.com/asha", "html": html}))


@pytest.fixture
def x(monkeypatch):
    for name in TOKEN_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("X_BEARER_TOKEN", TOKEN)
    with X() as server:
        yield server


@pytest.fixture
def fetch(cli, x):
    def run(*options, posts=None, status=0):
        if posts is not None:
            Path("ids.csv").write_text(posts)
            options += ("--manifest", "ids.csv")
        done = cli("fetch", "tweets", "--api-url", x.url, "--rate", 0, *options, status=status)
        assert TOKEN not in done.out + done.err
        return done

    return run


def listed(count):
    return "id,region\n" + "".join(f"{id_of(n)},7\n" for n in range(count))


def outcomes(cli):
    rows = cli("status", "tweets", "--rows", "--json").json["rows"]
    return [f"{row['outcome']} {row['reason'] or row['l1']}" for row in rows]


def test_each_post_gets_an_honest_outcome(cli, x, fetch):
    x.errors[id_of(4)] = {}
    x.errors[id_of(5)] = {"type": PROBLEM + "not-authorized-for-resource"}
    x.errors[id_of(6)] = {"parameter": "referenced_tweets.id"}
    x.errors[id_of(7)] = "malformed"
    x.changes[id_of(8)] = {"referenced_tweets": [{"type": "retweeted"}]}
    x.changes[id_of(3)] = {"geo": {"place_id": "p"}}
    labels = ["Urdu,07", ",25", ",hyderabad-02-in", *[","] * 6]
    rows = "".join(f"{id_of(n)},{label}\n" for n, label in enumerate(labels))
    fetch("--yes", posts=f"Tweet ID,L1,Region\nhttps://x.com/asha_rao/status/{rows}", status=3)
    assert "asha" not in cli("status", "tweets", "--rows").out
    assert outcomes(cli) == [
        *("stored Urdu", "stored Tamil", "stored Telugu", "stored Telugu", "gone deleted"),
        *("gone protected", "failed no_answer", "rejected bad_id", "rejected retweet"),
    ]
    first = cli("export", "tweets").lines[0]
    assert first["text"] == f"@user tea & rain, that is what you need on day {id_of(0)}\nURL"
    assert not any(TOKEN.encode() in path.read_bytes() for path in Path().glob("nli.db*"))

    x.requests.clear()
    fetch("--region-map", "brooke2013")
    assert outcomes(cli)[:2] == ["stored Urdu", "stored Telugu"]
    assert not x.requests


def test_nothing_is_bought_unasked_or_twice(cli, x, fetch, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert "250 posts costs up to $1.25" in fetch(posts=listed(250), status=1).err
    assert not x.requests
    x.script(id_of(100), Reply(402, '{"title": "CreditsDepleted"}'))
    stopped = fetch(posts=listed(250), status=3).err
    assert "out of credit" in stopped
    assert "nlitool fetch tweets --api-url" in stopped
    assert "150 posts" in fetch("--yes", posts=listed(250)).err
    assert len(x.requests) == 4
    assert outcomes(cli) == ["stored Hindi"] * 250


def test_a_rate_limit_is_waited_out(x, fetch):
    reset = int(time.time())
    x.script("ids", Reply(429, "Rate limit exceeded\n", {"x-rate-limit-reset": reset}))
    assert fetch("--yes", "--json", posts=listed(1)).json["outcomes"]["stored"] == 1
    assert x.requests[1].time - x.requests[0].time >= 1


def test_the_schemas_field_names_are_tried_next(x, fetch):
    x.script("tweet.fields", Reply(400, '{"errors": [{"parameters": {"tweet.fields": []}}]}'))
    assert fetch("--yes", "--json", posts=listed(1)).json["outcomes"]["stored"] == 1
    query = x.requests[1].query
    assert query["post.fields"] == "created_at,geo,lang,note_post"
    assert query["expansions"] == "author_id,geo.place_id"


def test_a_post_that_is_unavailable_is_gone_but_not_removed(cli, x, fetch):
    fetch("--yes", posts=listed(1))
    for number in (0, 1):
        x.errors[id_of(number)] = {"type": PROBLEM + "resource-unavailable"}
    fetch("--yes", "--refresh", posts=listed(2))
    assert outcomes(cli) == ["stored Hindi", "gone unavailable"]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, "", "$X_BEARER_TOKEN"),
        (429, json.dumps({"type": PROBLEM + "usage-capped"}), "usage cap"),
        (302, "", "never follows"),
    ],
)
def test_a_refusal_stops_the_fetch_at_once(cli, x, fetch, status, body, cause):
    with Server() as elsewhere:
        x.script("ids", Reply(status, body, {"Location": elsewhere.url}))
        assert cause in fetch("--yes", posts=listed(150), status=3).err
    assert (len(x.requests), elsewhere.requests) == (1, [])
    assert set(outcomes(cli)) == {"pending Hindi"}


def test_oembed_needs_no_token_and_gives_the_same_texts(cli, x, fetch, monkeypatch):
    fetch("--yes", "--corpus", "paid", posts=listed(1))
    monkeypatch.delenv("X_BEARER_TOKEN")
    x.errors[id_of(1)] = {}
    x.script(id_of(2), Reply(403, '{"error": "Sorry, you are not authorized to see this status."}'))
    x.script(id_of(3), *[Reply(403, "Forbidden")] * 2)
    fetch(posts=listed(4), status=3)
    assert outcomes(cli) == ["stored Hindi", "gone not_found", "gone protected", "failed http_403"]
    (paid,), (free,) = (cli("export", name).lines for name in ("paid", "tweets"))
    assert (free["text"], free["date"]) == (paid["text"], "2020-05-04")
    assert "X_BEARER_TOKEN" in fetch("--refresh", status=2).err


def test_refresh_removes_only_what_the_api_calls_deleted(cli, x, fetch, monkeypatch):
    fetch("--yes", posts=listed(4))
    x.errors[id_of(0)] = {}
    x.errors[id_of(1)] = {"type": PROBLEM + "not-authorized-for-resource"}
    x.errors[id_of(2)] = {"parameter": "geo.place_id"}
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
    assert "1 of 4 posts are deleted" in fetch("--refresh", status=1).err
    x.script("ids", Reply(404))
    fetch("--refresh", "--yes", status=3)
    assert len(cli("export", "tweets").lines) == 4
    counts = fetch("--refresh", "--yes", "--json", status=3).json["refreshed"]
    assert counts == {"deleted": 1, "protected": 1, "unchecked": 1, "present": 1}
    assert outcomes(cli) == ["gone deleted", *["stored Hindi"] * 3]
    assert f"day {id_of(0)}".encode() not in Path("nli.db").read_bytes()
    Path("saved.jsonl").write_text(json.dumps({"id": id_of(0), "text": TEXT.format(0)}))
    cli("import", "tweets", "saved.jsonl")
    assert len(cli("export", "tweets").lines) == 3


def test_imported_and_removed_posts_are_not_bought(cli, x, fetch):
    posts = [{"id": id_of(n), "text": TEXT.format(n)} for n in range(2)]
    Path("saved.jsonl").write_text("\n".join(map(json.dumps, posts)))
    cli("import", "tweets", "saved.jsonl")
    cli("remove", "tweets", "--id", id_of(1), "--yes")
    fetch("--yes", posts=listed(3))
    assert [asked.query["ids"] for asked in x.requests] == [id_of(2)]
    assert outcomes(cli) == ["stored Hindi", "rejected removed", "stored Hindi"]


@pytest.mark.parametrize(
    ("posts", "message"),
    [
        (f"id\n{id_of(0)}\n1.29359E+18\n", "line 3: the ID 1.29359E+18 has been rounded"),
        ("1293593516040270000\n266367358078169000\n20\n", "2 of 2 IDs"),
        ("1293593516040270080\n", "have been rounded"),
        ("id,region\n20,Narnia\n", "line 2: 'Narnia' is no region of India"),
        ("id,l1\n20,Telgu\n", "Did you mean Telugu?"),
    ],
)
def test_a_spoilt_list_is_refused_before_anything_is_spent(x, fetch, posts, message):
    assert message in fetch("--yes", posts=posts, status=1).err
    assert not x.requests


def true_ids(count, seed):
    """A time, a machine, and a counter that is 0 for half of the posts."""
    chance = random.Random(seed)
    parts = ((chance.randrange(2**38, 2**39), chance.randrange(2**10)) for _ in range(count))
    return [(at << 22) + (machine << 12) + chance.choice([0, 0, 1, 2]) for at, machine in parts]


@pytest.mark.parametrize(
    "printed", [lambda id: int(float(id)), lambda id: f"{Decimal(repr(float(id))):f}"]
)
def test_ids_that_went_through_a_double_are_refused_in_any_shard(x, fetch, printed):
    rounded = "".join(f"{printed(id)}\n" for id in true_ids(40, 0))
    run = fetch("--yes", "--shard", "1/9", posts=f"{rounded}{id_of(0)}\n", status=1)
    assert "have been rounded" in run.err
    assert not x.requests


def test_true_lists_are_not_taken_for_rounded():
    for seed in range(200):
        ids = true_ids(1 + seed % 50, seed)
        rows = [Row(str(id)) for id in ids * 3]
        assert len(list(checked_rows(rows, "ids.txt", "majority"))) == len(rows)


@pytest.mark.parametrize(
    ("header", "line", "label"),
    [
        ("tweet_id,tweet_class\n", "{id}\tFALSE", None),
        ("tweet_id,l1\n", "{id}\tTamil", "Tamil"),
        ("", '"{n}"\t{id}', None),
        ('"x"\n', '"{n}" {id}', None),
        ("", "{id},0.25", None),
        ("", "{id},{n}", None),
        ("", "{id} 12345678 positive", None),
        ("", "{n};{id};0,5;Tamil", "Tamil"),
        ("", "{id},07", "Hindi"),
        ("", "{id} Tamil Nadu", "Tamil"),
        ("", "{n},https://x.com/asha/status/{id}", None),
    ],
)
def test_the_ids_are_found_among_other_columns(cli, fetch, header, line, label):
    lines = [line.format(n=n, id=id_of(n)) for n in (1, 2)]
    fetch("--yes", posts=header + "\n".join(lines))
    rows = cli("status", "tweets", "--rows", "--json").json["rows"]
    found = [(row["id"], row["outcome"], row["l1"]) for row in rows]
    assert found == [(id_of(n), "stored", label) for n in (1, 2)]
