import asyncio
import time
from email.utils import formatdate
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.outcome import Attempt, Outcome
from scrapers import pacing
from scrapers.addresses import host_of, is_public
from scrapers.client import Client
from scrapers.errors import Failed, Rejected, Stop
from scrapers.options import Network, Shard
from scrapers.pacing import RateLimit, rate_limit, retry_after
from scrapers.sources.cdx import likeliest, read_index
from tests.scrapers.loopback import Server


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/hostname",
        "ftp://example.org/",
        "http://example.org@127.0.0.1/",
        "http://example.org\\@127.0.0.1/",
        "http://example.org/a/../b",
        "http://example.org/a/%2E%2e/b",
        "http://example.org/a\r\nHost: x",
        "http://example.org/" + "a" * 5000,
    ],
)
def test_only_plain_web_addresses_have_a_host(url):
    assert host_of(url) is None


@given(st.text("a.1:/@?#\\[]% ", max_size=12))
def test_the_host_that_is_checked_is_the_host_that_would_be_asked(rest):
    if host := host_of(url := f"http://a{rest}"):
        assert urlsplit(url).netloc == host


def test_private_addresses_are_not_public():
    private = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 ::1 fe80::1%2 fd00::1"
    assert not any(map(is_public, [*private.split(), "::ffff:10.0.0.1", "2002:7f00:1::"]))
    assert is_public("93.184.216.34")


def test_a_listed_host_that_is_private_is_refused_unless_the_user_named_it():
    def ask(hosts, named_hosts):
        client, replies = Client(Network()), []
        client.hosts, client.named_hosts = hosts, named_hosts

        async def job():
            requests = (client.get(f"http://{host}/", RateLimit("", 0)) for host in names)
            replies.extend(await asyncio.gather(*requests, return_exceptions=True))

        client.run(job)
        return replies

    with Server() as server:
        names = [server.host, server.host.replace("127.0.0.1", "localhost")]
        for listed in ([], names):
            assert [type(r) for r in ask(listed, [])] == [Rejected] * 2
        assert not server.requests
        assert ask([], names[:1])[0].status == 404


def test_retry_after_is_seconds_or_a_date():
    soon = formatdate(time.time() + 1000, usegmt=True).encode()
    assert 900 < retry_after(soon) <= 1000
    assert [retry_after(h) for h in (b"7", b"0.5", b"soon", b"-1", None)] == [7, 0.5, *[None] * 3]


def test_the_index_keeps_its_share_of_the_users_rate():
    assert [rate_limit("", 0.4, rate, 8).rate for rate in (None, 0, 0.1, 4, 16)] == [
        0.4,
        0,
        0.1,
        0.4,
        0.8,
    ]


def test_an_outage_may_last_as_long_as_the_source_had_worked(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pacing, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    breaker = pacing.Breaker("wayback")
    now[0] = 600
    breaker.note(Attempt(Outcome.GONE))
    now[0] = 1100
    for _ in range(100):
        breaker.note(Failed("timeout").attempt)
    now[0] = 1201
    with pytest.raises(Stop, match="timeout"):
        breaker.note(Failed("timeout").attempt)


def test_dirty_index_rows_are_read():
    page = read_index(
        b"k 20120000120000 http://example.org:80/a text/html 200 A 90\n" * 2
        + b"k 20130101000000 http://example.org/a warc/revisit - A -\n"
        + b"k 20140101000000 http://example.org/a b text/html 200 B 700\nbroken\n\nk%29+2014\n"
    )
    assert [capture.time[:4] for capture in likeliest(page.captures, "20120101000000")] == [
        "2014",
        "2012",
        "2012",
        "2013",
    ]
    assert page.resume_key == "k%29+2014"
    assert [read_index(body).more for body in (b"", b"\nkey\n")] == [False, True]


@given(st.text(), st.integers(1, 9))
def test_each_row_is_in_exactly_one_shard(id, parts):
    assert sum(Shard(part, parts).takes(id) for part in range(1, parts + 1)) == 1
