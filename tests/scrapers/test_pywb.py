"""A rebuild from a real pywb. $NLITOOL_PYWB names the bin folder of its virtual environment."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.scrapers.lang8_pages import (
    LOGIN,
    NOTICE,
    exported,
    fates,
    listing,
    page,
    text,
    url,
    warc_record,
)

PYWB = os.environ.get("NLITOOL_PYWB") and Path(os.environ["NLITOOL_PYWB"]).absolute()
pytestmark = pytest.mark.skipif(not PYWB, reason="$NLITOOL_PYWB does not name pywb's bin folder")


@pytest.fixture
def pywb():
    late, login = "2018-10-01T00:00:00Z", [("Location", "https://lang-8.com/login")]
    records = [
        *(warc_record(url(number), page(number)) for number in (1, 2, 3, 4)),
        warc_record(url(2), NOTICE, late, "404 Not Found"),
        warc_record(url(3), NOTICE, late),
        warc_record(url(4), b"", late, "302 Found", login),
        warc_record(url(5), LOGIN),
    ]
    Path("pages.warc.gz").write_bytes(b"".join(records))
    Path("config.yaml").write_text("redirect_to_exact: true\n")
    for words in (["init", "web"], ["add", "web", "pages.warc.gz"]):
        subprocess.run([PYWB / "wb-manager", *words], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [PYWB / "wayback", "-b", "127.0.0.1", "-p", str(port)]
    with Path("pywb.log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            assert server.poll() is None, Path("pywb.log").read_text()
            yield ("--wayback-url", f"http://127.0.0.1:{port}", "--rate", 0)
        finally:
            server.kill()


def test_fetch_pin_and_discover_through_pywb(cli, pywb):
    cli("fetch", "lang8", "--manifest", listing(range(1, 7)), *pywb)
    lost = {"5": "rejected login", "6": "gone not_archived"}
    assert fates(cli) == dict.fromkeys("1234", "stored") | lost
    assert [entry["text"] for entry in exported(cli).values()] == [text(n) for n in (1, 2, 3, 4)]
    cli("manifest", "lang8", "-o", "pinned.tsv")
    assert Path("pinned.tsv").read_text().count("\t20160504030201\t") == 4
    collection = (pywb[0], f"{pywb[1]}/web", *pywb[2:])
    cli("fetch", "lang8", "--manifest", "pinned.tsv", "--db", "again.db", *collection)
    assert cli("verify", "lang8", "--db", "again.db", "--json").json["identical"] == 4
    found = cli("discover", "lang8", "-o", "found.tsv", "--json", *pywb).json
    assert found["l1s"] == {"Japanese": 1, "Korean": 1, "Spanish": 2, "unknown": 1}
    wrong = (pywb[0], f"{pywb[1]}/no-such-collection", *pywb[2:], "--db", "wrong.db")
    run = cli("fetch", "lang8", "--manifest", "pinned.tsv", "--json", *wrong, status=3)
    assert run.json["outcomes"]["failed"] == 4
