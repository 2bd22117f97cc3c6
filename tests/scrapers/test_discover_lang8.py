from collections import Counter
from pathlib import Path

import pytest

from corpora.manifest import read_manifest
from scrapers.extract.lang8 import user_id
from tests.scrapers.lang8_pages import LOGIN, Lang8Archive, page, url
from tests.scrapers.loopback import Reply

LONG_ID = "3" * 39


@pytest.fixture
def archive():
    with Lang8Archive() as server:
        server.page_size = 3
        server.add("http://lang-8.com/10/journals", LOGIN)
        server.add(url(1, 10), LOGIN)
        server.add(url(2, 10), page(2, l1=["Korean"], user=10, others=[1, 3, 4, LONG_ID]))
        server.add(url(5, 11), page(5, l1=["Korean"], user=11))
        server.add(url(6, 12), page(6, l1=["Mandarin"], user=12, others=[7]))
        server.add(url(8, 13), page(8, "今日は晴れです。", ["Korean"], 13, "Japanese", others=[9]))
        server.add(url(20, 14), b"", status=404)
        server.add("http://www.lang-8.com:80/15/journals/21", page(21, l1=["French"], user=15))
        yield server


def discover(cli, archive, *words, status=0):
    source = ("--wayback-url", archive.url, "--rate", 0, "--tries", 1)
    return cli("discover", "lang8", "-o", "found.tsv", *source, "--json", *words, status=status)


def test_the_index_and_the_pages_lists_give_a_manifest_that_fetches(cli, archive):
    assert discover(cli, archive).json["l1s"] == {"French": 1, "Korean": 6, "Mandarin": 2}
    rows = {row.address: row for row in read_manifest("found.tsv")}
    assert rows[url(LONG_ID, 10)].l1 == "Korean"
    assert url(9, 13) not in rows
    cli(*archive.fetch(manifest="found.tsv"))
    assert cli("verify", "lang8", "--json").json["identical"] == 4


def test_a_quota_is_spread_over_writers_and_ends_the_search(cli, archive):
    found = discover(cli, archive, "--l1s", "ko,zh", "--quota", 2).json
    assert found["l1s"] == {"Korean": 2, "Mandarin": 2}
    writers = Counter(user_id(row.address) for row in read_manifest("found.tsv"))
    assert writers == {"10": 1, "11": 1, "12": 2}
    assert not archive.asked("/15/journals")


def test_the_index_alone_reads_no_page(cli, archive):
    assert discover(cli, archive, "--index-only").json["l1s"] == {"unknown": 6}
    assert not archive.asked("/web/")


def test_a_search_that_breaks_off_keeps_its_finds_and_goes_on_from_them(cli, archive):
    archive.script("resumeKey", Reply(500))
    run = discover(cli, archive, status=3)
    assert run.json["l1s"] == {"Korean": 5}
    archive.requests.clear()
    assert cli(*run.err.partition("To go on, run: nlitool ")[2].split()).json["rows"] == 9
    assert not archive.asked("id_/http://lang-8.com/10/")


def test_saved_pages_need_no_network(cli):
    Path("1.html").write_bytes(page(1, others=[2, 3]))
    found = cli("discover", "lang8", "--from", "1.html", "-o", "found.tsv.gz", "--json").json
    assert found["l1s"] == {"Spanish": 3}
    assert [bool(row.hash) for row in read_manifest("found.tsv.gz")] == [True, False, False]


def test_a_blocked_index_or_a_missing_folder_writes_nothing(cli, archive):
    assert "folder" in discover(cli, archive, "-o", "absent/found.tsv", status=1).err
    assert not archive.requests
    archive.script("/cdx/", Reply(403, "AdministrativeAccessControlException: Blocked Site Error"))
    assert "excluded" in discover(cli, archive, status=1).err
    assert not Path("found.tsv").exists()
