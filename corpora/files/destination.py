"""Writing an output file so that nothing is lost, and refusing one before the work is done."""

import gzip
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from corpora.errors import NliError, UsageError

SQLITE = b"SQLite format 3\0"
GZIP = b"\x1f\x8b"
HEAD_BYTES = 2**16


class OutputKind(NamedTuple):
    """A kind of file that nlitool writes. A new one may replace only an earlier one."""

    name: str  # with its article, as in "an export"
    recognises: Callable[[Path], bool]


def begins_with(pattern: bytes) -> Callable[[Path], bool]:
    """A test of whether a file, unpacked if it is gzipped, starts with a regular expression."""

    def recognises(path: Path) -> bool:
        head = _head(path)
        if head.startswith(GZIP):
            try:
                with gzip.open(path) as file:
                    head = file.read(HEAD_BYTES)
            except (OSError, EOFError, zlib.error):
                return False
        return re.match(pattern, head) is not None

    return recognises


def check_writable(
    *paths: str | Path | None, folder: bool = False, kind: OutputKind | None = None
) -> None:
    """Refuse a path that cannot be written, or at which something of value would be lost.

    With `kind`, a file that is there must be empty or of that kind. With `folder`, what is to be
    written is a folder, which may take the place of an empty one.
    """
    for path in (Path(path).expanduser() for path in paths if path):
        if not path.resolve().parent.is_dir():
            raise NliError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
        if folder:
            if path.exists() and (not path.is_dir() or any(path.iterdir())):
                raise NliError(f"{path} is not a new or empty folder. Name another.")
        elif path.is_dir():
            raise NliError(f"Cannot write {path}: a folder of that name exists. Choose another.")
        elif path.is_file() and _is_database(path.resolve()):
            raise NliError(
                f"{path} is a store or other database, and would be lost. Choose another name."
            )
        elif kind and path.is_file() and path.stat().st_size and not kind.recognises(path):
            raise UsageError(
                f"{path} is not {kind.name} that nlitool wrote, and would be lost. Choose another "
                "name, or delete the file first."
            )


@contextmanager
def replacing(
    path: str | os.PathLike[str], *, folder: bool = False, kind: OutputKind | None = None
) -> Iterator[Path]:
    """A temporary path of the same name. What the block writes there then becomes `path`.

    It refuses what `check_writable` refuses. With `folder`, the block makes a folder there.
    """
    path = Path(path).expanduser()
    check_writable(path, folder=folder, kind=kind)
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or a device must not be replaced by a file
        return
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".nlitool-", dir=target.parent) as scratch:
        temporary = Path(scratch, path.name or target.name)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _is_database(path: Path) -> bool:
    # Closing a handle on an open store's files would drop this process's locks on them.
    if path.name.endswith(("-wal", "-shm")) or Path(f"{path}-shm").exists():
        return True
    return _head(path).startswith(SQLITE)
