"""Firewalls, certificates and proxies. `fetch` and `get` must treat the last two alike."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from corpora.errors import NliError
from corpora.files.download import download
from corpora.network import CERTIFICATE_VARIABLES
from scrapers import client, pacing
from tests.scrapers.lang8_pages import Lang8Archive, page
from tests.scrapers.loopback import Reply, Server

CAPTURE = {"Memento-Datetime": "Sun, 01 Mar 2015 12:00:00 GMT"}
FILE = Reply(200, "a corpus", {"Content-Type": "application/zip"})
BEHIND_PROXY = "archive.localhost"  # on loopback too, but not known to be


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", *CERTIFICATE_VARIABLES):
        monkeypatch.delenv(name.lower(), raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 0.001)


def test_a_few_connections_are_kept_alive(cli, archive):
    archive.fill(range(1, 101))
    assert cli(*archive.fetch()).json["outcomes"]["stored"] == 100
    assert len({asked.port for asked in archive.requests}) <= 6


def test_connections_that_break_are_replaced_slowly(cli, archive, monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE", 0.7)
    archive.fill([1])
    archive.script("/web/", *[Reply(200, page(1), CAPTURE, cut=True)] * 15)
    monkeypatch.setattr(pacing, "LONGEST_PAUSE", 0.001)
    monkeypatch.setattr(client, "LONGEST_PAUSE", 0.001)
    cli(*archive.fetch("--rate", 1000, "--tries", 20))
    assert archive.requests[15].time - archive.requests[0].time >= 0.6


class Blocking(Lang8Archive):
    """From its tenth request on, it hangs up until it has been left alone for a while."""

    blocked_until, refusals = 0.0, 0

    def answer(self, asked):
        if len(self.requests) >= 10 and (not self.refusals or asked.time < self.blocked_until):
            self.blocked_until, self.refusals = asked.time + 0.7, self.refusals + 1
            return Reply(hang_up=True)
        return super().answer(asked)


def test_a_block_is_sat_out_in_silence(cli, monkeypatch):
    monkeypatch.setattr(client, "FIRST_SILENCE", 1.0)
    monkeypatch.setattr(pacing, "MINUTE", 0.1)
    with Blocking() as archive:
        archive.fill(range(1, 41))
        run = cli(*archive.fetch())
    assert run.json["outcomes"]["stored"] == 40
    assert run.err.count("stays silent") == 1
    assert archive.refusals <= 60


def test_a_block_that_outlasts_the_silence_stops_the_fetch(cli, archive, monkeypatch):
    monkeypatch.setattr(client, "FIRST_SILENCE", 0.05)
    monkeypatch.setattr(client, "SHORTEST_OUTAGE", 0)
    archive.fill([1])
    archive.script("/", *[Reply(hang_up=True)] * 99)
    assert "still refuses connections" in cli(*archive.fetch(), status=3).err


def test_a_long_header_loses_no_page(cli, archive):
    archive.fill([1])
    archive.script("/web/", Reply(200, page(1), CAPTURE | {"Link": "x" * 30_000}))
    assert cli(*archive.fetch()).json["outcomes"]["stored"] == 1
    assert len(archive.requests) == 1


def self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    days = (now - timedelta(1), now + timedelta(1))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *days)
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_an_untrusted_certificate_stops_at_once(cli, monkeypatch, tmp_path, variable):
    archive = Lang8Archive()
    archive.tls = self_signed(tmp_path / "own.pem")
    with archive:
        archive.fill([1])
        archive.script("/corpus.zip", FILE)
        run = cli(*archive.fetch(), status=3)
        assert "$SSL_CERT_FILE" in run.err
        assert run.json["outcomes"]["pending"] == 1
        with pytest.raises(NliError, match=r"not trusted.*\$SSL_CERT_FILE"):
            download(f"{archive.url}/corpus.zip", Path("corpus.zip"), None)
        monkeypatch.setenv(variable, str(tmp_path / "own.pem"))
        assert cli(*archive.fetch()).json["outcomes"]["stored"] == 1
        download(f"{archive.url}/corpus.zip", Path("corpus.zip"), None)
        monkeypatch.setenv(variable, "absent.pem")
        assert f"${variable} names absent.pem" in cli(*archive.fetch("--db", "b.db"), status=1).err


@pytest.mark.parametrize(
    ("scheme", "variable"),
    [("http", "http_proxy"), ("https", "https_proxy"), ("http", "all_proxy")],
)
def test_a_proxy_that_wants_a_login_stops_at_once(cli, archive, monkeypatch, scheme, variable):
    def through(asked):
        if asked.headers.get("Proxy-Authorization") != "Basic YW5uOnBAc3M=":
            return Reply(407)
        return FILE if asked.path == "/corpus.zip" else Reply(200, page(1), CAPTURE)

    archive.fill([1])
    address = f"{scheme}://{BEHIND_PROXY}"
    fetch = archive.fetch("--wayback-url", address)
    with Server(through) as proxy:
        monkeypatch.setenv(variable, proxy.url)
        assert f"Set ${variable} to http://USER:PASSWORD@" in cli(*fetch, status=3).err
        assert len(proxy.requests) == 1
        with pytest.raises(NliError, match=rf"Set \${variable} to"):
            download(f"{address}/corpus.zip", Path("corpus.zip"), None)
        if scheme == "http":
            monkeypatch.setenv(variable, f"http://ann:p%40ss@{proxy.host}")
            assert cli(*fetch).json["outcomes"]["stored"] == 1
            download(f"{address}/corpus.zip", Path("corpus.zip"), None)
    with pytest.raises(NliError, match=rf"\${variable} cannot be reached"):
        download(f"{address}/other.zip", Path("other.zip"), None)
