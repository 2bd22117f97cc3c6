from pathlib import Path

import pytest

from corpora.manifest import read_manifest
from tests.scrapers.loopback import Archive, Reply, Server
from tests.scrapers.newsroom import article, notice, sitemap, story

HT, HANS = "https://www.hindustantimes.com", "https://www.thehansindia.com"
STORY_TOKENS = len(" ".join(story(1)).split())


@pytest.fixture
def archive():
    with Archive() as server:
        server.options = ("--wayback-url", server.url, "--rate", 0, "--tries", 1)
        yield server


def reasons(cli):
    rows = cli("status", "news", "--rows", "--json").json["rows"]
    return {row["address"].rpartition("/")[2]: row["reason"] for row in rows}


def test_a_manifest_is_fetched_from_the_archive(cli, archive):
    archive.add(f"{HT}/own", article(story(1)))
    archive.add(f"{HT}/wire", article(story(2), "PTI"))
    archive.add(f"{HANS}/older", article(story(3)))
    archive.add(f"{HANS}/older", notice("Page not found"), "20230101000000")
    archive.add("https://www.andhrajyothy.com/telugu", article(["ఈ రోజు వాతావరణం బాగుంది. " * 20]))
    others = [f"{HT}/lost", "https://unlisted.example/stranger"]
    urls = [next(iter(captures.values()))[0] for captures in archive.captures.values()]
    Path("urls.txt").write_text("\n".join(urls + others))
    cli("fetch", "news", "--manifest", "urls.txt", *archive.options)
    stored = dict.fromkeys(["own", "wire", "older", "telugu"])
    assert reasons(cli) == stored | {"lost": "not_archived", "stranger": "bad_address"}
    assert not archive.asked("unlisted")
    assert cli("status", "news", "--only", "gone", "--json").json["rows"][0]["l1"] == "Hindi"
    rows = cli("export", "news", "--include-flagged").lines
    assert {row["url"].rpartition("/")[2]: [row["l1"], row["flags"]] for row in rows} == {
        "own": ["Hindi", None],
        "wire": ["Hindi", "wire_copy"],
        "older": ["Telugu", None],
        "telugu": ["Telugu", "not_english"],
    }
    archive.requests.clear()
    cli("fetch", "news", "--reextract")
    assert cli("export", "news", "--include-flagged").lines == rows
    cli("manifest", "news", "-o", "pinned.tsv")
    cli("fetch", "news", "--manifest", "pinned.tsv", "--db", "b.db", *archive.options)
    assert cli("verify", "news", "--db", "b.db", "--json").json["identical"] == 4
    assert len(archive.asked("/older")) == 1


def test_without_a_manifest_each_l1_gets_its_tokens(cli, archive):
    archive.page_size = 25
    for n in range(60):
        page = article(
            story(n), "PTI" if n % 3 else "Asha Rao", "2020-05-04" if n % 7 else "2011-01-01"
        )
        archive.add(f"{HT}/india/story-{100000 + n}.html", page, "20200601000000")
        archive.add(f"{HANS}/a-long-slug-for-{n}", article(story(100 + n)), "20200601000000")
    for other in "/india", "/tags/a-long-slug-for-one", "/a-long-slug-for-one.jpg":
        archive.add(HT + other, notice("Section"), "20200601000000")
    command = ("fetch", "news", "--tokens", 10 * STORY_TOKENS, "--since", 2020, *archive.options)
    cli(*command)
    rows = cli("export", "news").lines
    assert [row["l1"] for row in rows] == ["Hindi"] * 10 + ["Telugu"] * 10
    assert {row["date"] for row in rows} == {"2020-05-04"}
    assert set(reasons(cli).values()) == {None, "out_of_range"}
    assert not archive.asked("slug-for-one")
    archive.requests.clear()
    cli(*command)
    assert not archive.requests


def test_archived_listings_date_the_indexs_articles(cli, archive):
    days = {"old": "2019-12-31", "new": "2020-01-31", "late": "2020-02-01"}
    entries = [(f"{HT}/a-long-slug-that-is-{name}", day) for name, day in days.items()]
    archive.add(f"{HT}/sitemap/news.xml", sitemap(entries))
    for url, _ in entries:
        archive.add(url, "", "20200115000000")
    period = ("--since", "2020-01", "--until", "2020-01", "--site", "hindustantimes")
    found = cli("discover", "news", "-o", "m.tsv", *period, *archive.options, "--json").json
    assert found["l1s"] == {"Hindi": 1}
    (row,) = read_manifest("m.tsv")
    assert row.extra == {"since": "2020-01-01", "until": "2020-01-31"}
    assert (row.address, row.capture) == (entries[1][0], "20200115000000")


def test_a_failing_archive_writes_no_manifest(cli):
    with Server(lambda asked: Reply(500)) as broken:
        options = ("--wayback-url", broken.url, "--tries", 1, "--site", "sakshipost")
        assert "http_500" in cli("discover", "news", "-o", "m.tsv", *options, status=1).err
    assert not Path("m.tsv").exists()


def test_the_users_own_site_is_read_live_and_leads_nowhere_else(cli):
    with Server(lambda asked: pages.get(asked.path)) as paper, Server() as other:
        months = [f"{paper.url}/{month}-2020.xml" for month in ("may", "june")]
        index = [(url, "2021-01-01") for url in (*months, f"{other.url}/map.xml")]
        stories = [f"{paper.url}/{name}" for name in ("a", "private/b", "moved")]
        listed = [(url, "2020-05-04") for url in (*stories, f"{other.url}/c")]
        pages = {
            "/robots.txt": Reply(200, f"User-agent: *\nDisallow: /private\nSitemap: {paper.url}/i"),
            "/i": Reply(200, sitemap(index, "sitemap")),
            "/may-2020.xml": Reply(200, sitemap(listed)),
            "/a": Reply(200, article(story(1))),
            "/moved": Reply(302, headers={"Location": f"{other.url}/d"}),
        }
        Path("own.toml").write_text(f'[own]\nhost = "{paper.url}"\nl1 = "ta"\n')
        options = ("--sites", "own.toml", "--until", "2020-05", "--via", "live", "--rate", 0)
        assert "Tamil is 999," in cli("fetch", "news", *options).err
        assert reasons(cli) == {"a": None, "b": "robots", "moved": "refused_address"}
        assert not (other.requests or paper.asked("june") or paper.asked("private"))


def test_saved_pages_need_no_manifest(cli):
    Path("saved").mkdir()
    head = f'<link rel="canonical" href="{HANS}/a">'
    Path("saved/a.html").write_text(article(story(1), head=head))
    assert cli("fetch", "news", "--from", "saved", "--json").json["outcomes"]["stored"] == 1


@pytest.mark.parametrize(
    ("options", "sites", "message"),
    [
        (("--site", "hindustantime"), "", "Did you mean hindustantimes?"),
        (("--since", "01/02/2020"), "", "Write it like 2020-01-31"),
        (("--since", "2021", "--until", "2020"), "", "Swap them"),
        (("--shard", "1/2"), "", "discover news"),
        (("--manifest", "m", "--tokens", "5"), "", "steer discovery"),
        ((), '[a]\nhost = "a.test"', 'l1 = "Tamil"'),
        ((), '[a]\nhost = "a.test"\nl1 = "Tamill"', "own.toml, [a]: 'Tamill'"),
        ((), '[a]\nhost = "a.test"\nl1 = "ta"\nlisting = []', "Did you mean listings?"),
        ((), '[a]\nhost = "a.test/news"\nl1 = "ta"', "with no path"),
        ((), "[a]\nhost = a", "is not TOML"),
    ],
)
def test_bad_options_ask_for_nothing(cli, archive, options, sites, message):
    if sites:
        Path("own.toml").write_text(sites)
        options = ("--sites", "own.toml")
    run = cli("fetch", "news", *options, *archive.options, status=1 if sites else 2)
    assert message in run.err
    assert not archive.requests
