"""A file, folder, zip or tar as a list of members. Names in archives never become paths."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from corpora.errors import NliError, suggestion
from corpora.files.member import Member, as_member, reporting_damage
from corpora.files.text import UTF_8, refuse_mixed_encodings

MAX_MEMBERS = 5_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
BUFFER_BYTES = 2**16
LITTER = {"__macosx", "thumbs.db", "desktop.ini"}
OFFICE_PART = "[Content_Types].xml"

PACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
PACKED_SUFFIXES = (".gz", ".bz2", ".xz")


@contextmanager
def open_members(
    path: str | os.PathLike[str], password: str | None = None, encoding: str | None = None
) -> Iterator[list[Member]]:
    """The files at `path` by name, without hidden ones. They can be read while the block runs."""
    path = Path(path).expanduser()
    if not path.exists():
        beside = (entry.name for entry in path.parent.glob("*"))
        raise NliError(f"There is no file or folder {path}.{suggestion(path.name, beside)}")
    with ExitStack() as stack:
        found = _folder(path) if path.is_dir() else _file(path, stack, password)
        members = [
            Member(m.name, m.place, m.open, encoding) for m in islice(found, MAX_MEMBERS + 1)
        ]
        if len(members) > MAX_MEMBERS:
            raise NliError(f"{path} holds over {MAX_MEMBERS:,} files. Name a part of it.")
        refuse_mixed_encodings(members, encoding or UTF_8)
        yield sorted(members, key=lambda member: member.name)


def _storable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _is_litter(name: str) -> bool:
    parts = name.lower().split("/")
    return any(part in LITTER or (part.startswith((".", "~$")) and part != "..") for part in parts)


def _folder(root: Path) -> Iterator[Member]:
    seen = {root.resolve()}

    def walk(folder: str, prefix: str) -> Iterator[Member]:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            name = _storable(entry.name)
            if _is_litter(name):
                continue
            if entry.is_file():
                file = as_member(Path(entry).absolute())  # "./~a.tmp" is no home folder
                yield _by_suffix(Member(prefix + name, entry.path, file.open))
            elif entry.is_dir() and (real := Path(entry).resolve()) not in seen:
                seen.add(real)
                yield from walk(entry.path, f"{prefix}{name}/")

    return walk(str(root), "")


def _file(path: Path, stack: ExitStack, password: str | None) -> Iterator[Member]:
    member = as_member(path)
    if not path.is_file():  # a pipe can be read only once
        member = _spooled(member, stack)
    if member.head(4) in (b"PK\x03\x04", b"PK\x05\x06"):
        return _zip(member, stack, password)
    inner = _unpacked(member) if member.head().startswith(tuple(PACKERS)) else member
    if inner.head()[257:262] == b"ustar":
        # Seeking backwards in a compressed stream starts it again, which would be quadratic.
        return _tar(member if inner is member else _spooled(inner, stack), stack)
    return iter([inner])


def _spooled(member: Member, stack: ExitStack) -> Member:
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nlitool-")), "copy")
    with member.open() as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return Member(member.name, member.place, lambda: copy.open("rb"))


def _unpacked(member: Member) -> Member:
    def open_inner() -> IO[bytes]:
        head, packed = member.head(), member.open()
        for magic, unpack in PACKERS.items():
            if head.startswith(magic):
                inner = unpack(packed)
                inner.close = packed.close  # these classes leave a file that they were given open
                return io.BufferedReader(_Unpacking(inner, member.place), BUFFER_BYTES)
        return packed

    name = member.name.rpartition(".")[0] if member.suffix in PACKED_SUFFIXES else member.name
    return Member(name, member.place, open_inner)


def _by_suffix(member: Member) -> Member:
    return _unpacked(member) if member.suffix in PACKED_SUFFIXES else member


def _entries(
    archive: Member, entries: dict[str, Any], unpack: Callable[[Any], Any]
) -> Iterator[Member]:
    def open_entry(entry: Any, place: str) -> IO[bytes]:
        try:
            with reporting_damage(place):
                return io.BufferedReader(_Unpacking(unpack(entry), place), BUFFER_BYTES)
        except NotImplementedError as error:
            raise NliError(f"Cannot unpack {place}: {error}. Unpack it yourself.") from error
        except RuntimeError as error:
            raise NliError(f"{archive.place} is locked. Give its `password=`.") from error

    for raw, entry in entries.items():
        name = _storable(raw).removeprefix("./").lstrip("/")
        if not _is_litter(name):
            place = f"{archive.place}/{name}"
            yield _by_suffix(Member(name, place, partial(open_entry, entry, place)))


def _zip(member: Member, stack: ExitStack, password: str | None) -> Iterator[Member]:
    with reporting_damage(member.place):
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(member.open())))
    _check_size(sum(entry.file_size for entry in archive.infolist()), member.place)
    if OFFICE_PART in archive.NameToInfo:
        return iter([member])
    archive.setpassword((password or "").encode())
    named = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
    return _entries(member, {n: e for n, e in named.items() if not n.endswith("/")}, archive.open)


def _tar(member: Member, stack: ExitStack) -> Iterator[Member]:
    with reporting_damage(member.place):
        archive = stack.enter_context(tarfile.TarFile(fileobj=stack.enter_context(member.open())))
        files = {entry.name: entry for entry in archive if entry.isfile()}
    return _entries(member, files, archive.extractfile)


def _check_size(unpacked_bytes: int, place: str) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise NliError(
            f"{place} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Unpack it yourself."
        )


class _Unpacking(io.RawIOBase):
    """A stream that stops at the size limit, and names the file if it is damaged."""

    def __init__(self, file: IO[bytes], place: str) -> None:
        self.file, self.place = file, place

    def readinto(self, buffer: Any) -> int:
        with reporting_damage(self.place):
            block = self.file.read(len(buffer))
        _check_size(self.file.tell(), self.place)
        buffer[: len(block)] = block
        return len(block)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self.file.close()
        super().close()
