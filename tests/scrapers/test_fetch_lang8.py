import asyncio
import gzip
import re
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from corpora.document import pseudonym
from corpora.manifest import bundled_manifest, read_manifest
from corpora.store.connection import Store
from nlitool.rebuilding import fetching
from scrapers.extract.lang8 import Lang8
from scrapers.options import Sources
from tests.scrapers.lang8_pages import (
    LOGIN,
    NOTICE,
    exported,
    fates,
    folder,
    listing,
    page,
    text,
    url,
    warc_record,
)


def test_a_fetch_stores_each_entry_and_a_second_asks_only_for_what_is_left(cli, archive):
    archive.fill(range(1, 6))
    listing([1, 2, 3], "first.txt")
    assert cli(*archive.fetch(manifest="first.txt")).json["outcomes"]["stored"] == 3
    assert all("nlitool/" in asked.headers["User-Agent"] for asked in archive.requests)
    assert archive.asked("/web/") == archive.requests
    archive.requests.clear()
    result = cli(*archive.fetch()).json
    assert {asked.target[-1] for asked in archive.requests} == {"4", "5"}
    assert result["l1s"]["Spanish"]["stored"] == 2
    entry = exported(cli)["4"]
    assert (entry["text"], entry["l1"], entry["url"]) == (text(4), "Spanish", url(4))
    assert entry["author"] == pseudonym("lang8", "7004")
    assert "Testwriter" not in cli("export").out


def test_other_captures_stand_in_for_errors_logins_and_notices(cli, archive):
    listing(range(1, 11))
    near = "20181101000000"
    archive.add(url(1), NOTICE, near, 404)
    archive.add(url(2), NOTICE, near)
    archive.add(url(3), b"", near, 302, "https://lang-8.com/login")
    archive.add(url(4), b"Slow down", near, 429)
    archive.add(url(5), LOGIN, near)
    archive.add(url(5), LOGIN, "20110101000000")
    for number in range(1, 6):
        archive.add(url(number), page(number), "20130101000000")
    archive.add(url(6), LOGIN)
    archive.add(url(7), NOTICE, status=404)
    archive.add(url(8), page(1))
    archive.excluded.add(url(9))
    cli(*archive.fetch())
    assert fates(cli) == dict.fromkeys("12345", "stored") | {
        "6": "rejected login",
        "7": "gone deleted",
        "8": "rejected other_page",
        "9": "gone excluded",
        "10": "gone not_archived",
    }
    assert {id: e["text"] for id, e in exported(cli).items()} == {
        f"{n}": text(n) for n in range(1, 6)
    }
    assert len(archive.asked("/cdx/")) == 1


def test_retry_asks_again_for_one_reason_only(cli, archive):
    listing([1, 2])
    archive.add(url(2), LOGIN)
    cli(*archive.fetch())
    archive.fill([1, 2])
    assert cli(*archive.fetch()).json["outcomes"]["stored"] == 0
    cli(*archive.fetch("--retry", "Login"))
    assert fates(cli) == {"1": "gone not_archived", "2": "stored"}
    assert "Did you mean not_archived?" in cli(*archive.fetch("--retry", "notarchived")).err
    assert cli(*archive.fetch("--retry", "gone")).json["outcomes"]["stored"] == 2


@pytest.mark.parametrize("spelling", [[], ["--manifest"], ["--manifest", "--json"]])
def test_the_manifest_option_alone_or_left_out_means_the_bundled_one(cli, archive, spelling):
    cli("fetch", "lang8", "--wayback-url", archive.url, "--rate", 0, "--shard", "1/2000", *spelling)
    asked = {asked.target.partition("id_/")[2] for asked in archive.asked("/web/")}
    assert asked
    assert asked <= {row.address for row in read_manifest(bundled_manifest("lang8"))}


def test_the_bundled_manifest_has_addresses_l1s_and_hashes_only():
    rows = gzip.decompress(bundled_manifest("lang8").read_bytes()).decode().splitlines()[4:]
    shape = re.compile(r"http://lang-8\.com/\d+/journals/\d+\t[A-Z][a-z]+\t\t([0-9a-f]{32})?\t\t")
    hashes = [shape.fullmatch(row)[1] for row in rows]
    assert (len(hashes), len(set(filter(None, hashes)))) == (13_005, 1_545)


def test_folders_zips_and_warc_files_go_through_the_same_extractor(cli):
    folder([1, 2])
    Path("pages/style.css").write_text("p {}")
    mirrored = Path("pages/lang-8.com/7006/journals/6")
    mirrored.parent.mkdir(parents=True)
    mirrored.write_bytes(page(6).replace(b"og:url", b"other"))
    with zipfile.ZipFile("saved.zip", "w") as saved:
        saved.writestr("saved/3.html", page(3))
    Path("crawl.warc.gz").write_bytes(
        warc_record(url(4), NOTICE, status="404 Not Found")
        + warc_record(url(4), gzip.compress(page(4)), headers=[("Content-Encoding", "gzip")])
        + warc_record(url(4), page(4, "This is a later and much changed text for you."))
        + warc_record(url(5), LOGIN)
        + warc_record("http://lang-8.com/about", NOTICE)
    )
    run = cli("fetch", "lang8", "--from", "pages", "--from", "saved.zip", "--from", "crawl.warc.gz")
    assert "style.css" in run.err
    assert fates(cli) == dict.fromkeys("12346", "stored") | {"5": "rejected login"}
    assert exported(cli)["4"]["text"] == text(4)
    cli("manifest", "lang8", "-o", "m.tsv")
    assert "\t20160504030201\t" in Path("m.tsv").read_text()


def test_a_row_that_the_files_lack_is_not_gone_and_the_archive_fills_it(cli, archive):
    archive.fill([1, 2])
    cli("fetch", "lang8", "--from", folder([1, 3]), "--manifest", "urls.txt", status=3)
    assert fates(cli) == {"1": "stored", "2": "pending"}
    cli(*archive.fetch("--from", "pages", "--via", "files,wayback", "--db", "both.db"))
    assert fates(cli, "--db", "both.db") == {"1": "stored", "2": "stored"}
    assert not archive.asked(url(1))


def test_a_warc_file_that_is_cut_short_is_named(cli):
    Path("cut.warc").write_bytes(gzip.decompress(warc_record(url(1), page(1)))[:-200])
    assert "cut.warc is damaged" in cli("fetch", "lang8", "--from", "cut.warc", status=1).err


def test_equal_texts_and_other_languages_are_flagged_not_dropped(cli):
    folder([1])
    Path("pages/2.html").write_bytes(page(2, text(1)))
    Path("pages/3.html").write_bytes(page(3, "Hoy fui al mercado con mi hermana y compré fruta."))
    cli("fetch", "lang8", "--from", "pages")
    assert [line["id"] for line in cli("export").lines] == ["1"]
    assert len(exported(cli)) == 3


def test_reextract_rescues_and_rewrites_kept_pages_without_a_request(cli, archive, monkeypatch):
    archive.fill([1, 2, 3])
    archive.add(url(2), page(2).replace(b"body_show_ori", b"older_markup"))
    cli(*archive.fetch())
    assert fates(cli)["2"] == "rejected no_entry"
    cli("remove", "--writer", pseudonym("lang8", "7003"), "--yes")
    archive.requests.clear()
    before = Lang8.document

    def better(site, kept, row):
        body = kept.body.replace(b"older_markup", b"body_show_ori").replace(b"dog", b"cat")
        return before(site, replace(kept, body=body), row)

    monkeypatch.setattr(Lang8, "document", better)
    monkeypatch.setattr(Lang8, "version", 2)
    cli(*archive.fetch("--reextract"))
    assert not archive.requests
    assert {id: "cat" in entry["text"] for id, entry in exported(cli).items()} == {"1": 1, "2": 1}
    cli("manifest", "lang8", "-o", "m.tsv")
    assert "# extractor: lang8 2\n" in Path("m.tsv").read_text()


def test_a_removed_writer_does_not_come_back_and_leaves_no_page(cli, archive):
    addresses = [url(number, user=55) for number in (1, 2, 3)]
    for number, address in enumerate(addresses, 1):
        archive.add(address, NOTICE if number == 2 else page(number, user=55))
    Path("first.txt").write_text("\n".join(addresses[:2]))
    Path("urls.txt").write_text("\n".join(addresses))
    cli(*archive.fetch(manifest="first.txt"))
    cli("remove", "--writer", pseudonym("lang8", "55"), "--yes")
    cli(*archive.fetch("--retry", "rejected"))
    assert set(fates(cli).values()) == {"rejected removed"}
    with Store() as store:
        assert store.db.execute("SELECT count(*) FROM pages").fetchone() == (0,)


def test_the_python_call_works_twice_and_under_a_running_event_loop(archive):
    manifest, steps = archive.fill([1, 2]), []
    sources = Sources(wayback_url=archive.url, rate=0)

    async def notebook_cell():
        return fetching.fetch_lang8(store, manifest, corpus="again", sources=sources)

    with Store(create=True) as store:
        first = fetching.fetch_lang8(
            store, manifest, sources=sources, progress=lambda *step: steps.append(step)
        )
        assert first.outcomes == asyncio.run(notebook_cell()).outcomes
    assert (first.outcomes["stored"], first.left, steps) == (2, 0, [(0, 2), (1, 2), (2, 2)])
    assert not [thread for thread in threading.enumerate() if "extractor" in thread.name]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--via", "waybak"], 2, "Did you mean wayback?"),
        (["--via", "files"], 2, "needs --from"),
        (["--via", "commoncrawl"], 2, "--crawl"),
        (["--shard", "0/2"], 2, "K/N"),
        (["--rate", "-1"], 2, "--rate"),
        (["--wayback-url", "archive.example"], 2, "--wayback-url"),
        (["--manifest", ""], 2, "empty name"),
        (["--manifest", "absent.tsv"], 1, "absent.tsv"),
        (["--manifest", "other.txt"], 1, "line 1"),
    ],
)
def test_bad_options_are_named_before_any_request(cli, archive, words, status, message):
    listing([1])
    Path("other.txt").write_text(f"{archive.url}/story\n")
    assert message in cli(*archive.fetch(*words), status=status).err
    assert not archive.requests
