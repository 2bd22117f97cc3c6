import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from corpora.errors import NliError
from corpora.files import archives
from corpora.files.archives import open_members
from corpora.files.destination import replacing


def contents(path):
    with open_members(path) as members:
        return {found.name: found.read_bytes() for found in members}


def test_an_archive_writes_nothing_and_follows_no_link(tmp_path):
    Path("in").mkdir()
    with tarfile.open("in/a.tgz", "w:gz") as archive:
        entry, link = tarfile.TarInfo("../out.txt"), tarfile.TarInfo("link.txt")
        entry.size, link.type, link.linkname = 2, tarfile.SYMTYPE, "../a.tgz"
        archive.addfile(entry, io.BytesIO(b"hi"))
        archive.addfile(link)
    assert contents("in/a.tgz") == {"../out.txt": b"hi"}
    assert {path.name for path in tmp_path.rglob("*")} == {"in", "a.tgz"}


def test_windows_names_and_packed_members():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("d\\é.txt.gz", gzip.compress(b"hi"))
        archive.writestr("d\\Thumbs.db", b"")
    assert contents("a.zip") == {"d/é.txt": b"hi"}


def test_a_folder_that_links_to_itself_is_read_once():
    Path("d").mkdir()
    Path("d/a.txt").write_text("hi")
    Path("d/loop").symlink_to(".")
    assert contents("d") == {"a.txt": b"hi"}


def test_a_file_named_with_a_tilde_is_no_home_folder():
    Path("~WRL0001.tmp").write_text("left by Word")
    assert contents(".") == {"~WRL0001.tmp": b"left by Word"}


def test_cut_and_oversized_files_are_refused(monkeypatch):
    packed = gzip.compress(b"a" * 200_000)
    Path("cut.gz").write_bytes(packed[:-20])
    Path("big.gz").write_bytes(packed)
    with pytest.raises(NliError, match="cut short"):
        contents("cut.gz")
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(NliError, match="unpacks to over"):
        contents("big.gz")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    Path("out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing("out") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with replacing("out") as temporary:
        temporary.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
