import gzip
import time
from itertools import pairwise
from pathlib import Path

import pytest

from scrapers import client, pacing
from scrapers.options import MAX_REPLY_BYTES
from tests.scrapers.lang8_pages import Lang8Archive, exported, fates, listing, page, text, url
from tests.scrapers.loopback import Reply, Server

CAPTURE = {"Memento-Datetime": "Sun, 01 Mar 2015 12:00:00 GMT"}


@pytest.fixture
def archive(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(pacing, "LONGEST_PAUSE", 0.02)
    with Lang8Archive() as server:
        yield server


def test_passing_faults_lose_nothing(cli, archive):
    archive.fill(range(1, 5))
    archive.script(url(1), Reply(503), Reply(500), Reply(502))
    archive.script(url(2), Reply(200, page(2), CAPTURE, cut=True))
    archive.script(url(3), Reply(200, b"not gzip", CAPTURE | {"Content-Encoding": "gzip"}))
    archive.script(url(4), *[Reply(500)] * 7)
    cli(*archive.fetch())
    assert [entry["text"] for entry in exported(cli).values()] == [text(n) for n in range(1, 5)]


@pytest.mark.parametrize("status", [429, 503])
def test_a_request_to_wait_pauses_the_whole_host(cli, archive, status):
    archive.fill(range(1, 5))
    archive.script("/web/", Reply(status, headers={"Retry-After": 1}))
    cli(*archive.fetch("--rate", 20))
    told, *others = (asked.time for asked in archive.requests)
    # On a busy machine a few may be under way before the answer is read; most cannot be.
    assert sum(time - told >= 1 for time in others) >= 5
    assert len(exported(cli)) == 4


def test_a_429_that_names_no_time_waits_the_usual_time(cli, archive, monkeypatch):
    monkeypatch.setattr(client, "UNTOLD_WAIT", 0.3)
    archive.fill([1])
    archive.script("/web/", Reply(429))
    cli(*archive.fetch())
    assert archive.requests[1].time - archive.requests[0].time >= 0.3


def test_a_wait_of_days_stops_the_fetch(cli, archive):
    archive.fill([1])
    archive.script("/web/", Reply(429, headers={"Retry-After": 172_800}))
    assert "48 hours" in cli(*archive.fetch(), status=3).err
    assert fates(cli) == {"1": "pending"}


def test_without_a_rate_even_a_local_archive_gets_the_wayback_machines_limit(cli, archive):
    archive.fill([1, 2, 3])
    start = time.monotonic()
    cli("fetch", "lang8", "--manifest", "urls.txt", "--wayback-url", archive.url)
    assert len(archive.requests) == 6
    assert archive.requests[-1].time - start >= 5 / 8


def test_retries_back_off(cli, archive, monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.03)
    archive.fill([1])
    archive.script("/web/", *[Reply(500)] * 4)
    cli(*archive.fetch("--tries", 4))
    gaps = [later.time - earlier.time for earlier, later in pairwise(archive.requests[:4])]
    assert [gap >= least for gap, least in zip(gaps, [0.03, 0.06, 0.12], strict=True)] == [1] * 3


def test_a_run_of_failures_stops_early_and_the_printed_command_goes_on(cli, archive):
    archive.fill(range(1, 201))
    archive.script("/", *[Reply(500)] * 5000)
    run = cli(*archive.fetch("--tries", 1, "--retry", "gone"), status=3)
    outcomes = run.json["outcomes"]
    assert outcomes["gone"] == 0 < outcomes["failed"] < outcomes["pending"]
    assert "http_500" in run.json["stopped"][0]
    archive.script("/")
    command = run.err.partition("To go on, run: nlitool ")[2].split()
    assert "--retry" not in command
    assert cli(*command).json["outcomes"]["stored"] == 200


def test_a_host_that_never_answers_is_given_up_before_each_row_has_had_its_tries(
    cli, archive, monkeypatch
):
    monkeypatch.setattr(client, "SHORTEST_OUTAGE", 0)
    archive.fill(range(1, 201))
    archive.script("/", *[Reply(503)] * 5000)
    assert "http_503" in cli(*archive.fetch("--rate", 200, "--tries", 1000), status=3).err
    assert len(archive.requests) < 500


def test_a_server_that_is_down_or_no_archive_fails_rows_and_calls_none_gone(cli, archive):
    listing([1])
    with Server() as other:
        cli(*archive.fetch("--wayback-url", other.url), status=3)
        assert fates(cli) == {"1": "failed no_archive"}
        other.answer = lambda asked: Reply(200, "<html>Sign in to the hotel's network</html>")
        cli(*archive.fetch("--wayback-url", other.url), status=3)
        assert fates(cli) == {"1": "failed no_capture"}
    cli(*archive.fetch("--wayback-url", other.url, "--tries", 1), status=3)
    assert fates(cli) == {"1": "failed no_connection"}


def test_a_failing_index_leaves_the_row_failed(cli, archive):
    listing([1])
    for stamp in ("20120101000000", "20180101000000"):
        archive.add(url(1), b"", stamp, 404)
    archive.script("/cdx/", Reply(200, "<html>\nTemporarily offline\n</html>"))
    cli(*archive.fetch(), status=3)
    assert fates(cli) == {"1": "failed bad_index"}


def test_a_capture_that_stays_broken_gives_way_to_another(cli, archive):
    archive.fill([1, 2])
    archive.add(url(1), page(1), "20181101000000")
    archive.script(f"20181101000000id_/{url(1)}", *[Reply(500)] * 100)
    assert cli(*archive.fetch("--tries", 2)).json["outcomes"]["stored"] == 2


def test_a_failure_never_overwrites_a_stored_document(cli, archive):
    archive.fill([1, 2])
    cli(*archive.fetch())
    before = exported(cli)
    archive.captures.clear()
    archive.script(url(2), Reply(500))
    cli(*archive.fetch("--retry", "stored", "--tries", 1))
    assert len(archive.asked(url(1))) == 3
    assert (exported(cli), fates(cli)) == (before, {"1": "stored", "2": "stored"})


def test_replies_are_capped_also_after_decompression(cli, archive):
    listing([1, 2])
    huge = page(1) + b" " * MAX_REPLY_BYTES
    archive.script(url(1), Reply(200, huge, CAPTURE))
    archive.script(
        url(2), Reply(200, gzip.compress(huge, 1), CAPTURE | {"Content-Encoding": "gzip"})
    )
    cli(*archive.fetch())
    assert set(fates(cli).values()) == {"rejected too_large"}


def test_no_row_or_redirect_sends_a_request_elsewhere(cli, archive):
    archive.fill([1, 2, 3])
    Path("secret.html").write_bytes(page(9))
    with Server() as bystander:
        strangers = [
            Path("secret.html").resolve().as_uri(),
            f"{bystander.url}/7009/journals/9",
            f"http://lang-8.com@{bystander.host}/7009/journals/9",
            f"{url(8)}/../../../../../../save/x",
        ]
        with Path("urls.txt").open("a") as file:
            file.write("\n".join(strangers))
        archive.script(url(1), Reply(302, headers={"Location": f"{bystander.url}/"}))
        archive.script(url(2), Reply(302, headers={"Location": strangers[0]}))
        elsewhere = f"{bystander.url}/web/20150301120000id_/{url(3)}"
        archive.script(url(3), Reply(302, headers={"Location": elsewhere}))
        cli(*archive.fetch())
    assert not bystander.requests
    assert not archive.asked("save") + archive.asked("journals/9")
    assert sorted(fates(cli).values()) == [
        *["rejected bad_address"] * 3,
        "rejected refused_address",
        *["stored"] * 3,
    ]
