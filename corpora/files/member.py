"""One file, on disk or in an archive."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO

from corpora.errors import NliError

MAX_WHOLE_BYTES = 512 * 2**20

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True, slots=True)
class Member:
    """`name` is its path in the folder or archive, less any .gz; `place` is for messages.

    `encoding` is None where the user has no option to name one, and the file is then UTF-8.
    """

    name: str
    place: str
    open: Callable[[], IO[bytes]]
    encoding: str | None = None

    @property
    def filename(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def folders(self) -> list[str]:
        return self.name.split("/")[:-1]

    @property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        _, dot, suffix = self.filename.rpartition(".")
        return dot + suffix.lower() if dot else ""

    @property
    def stem(self) -> str:
        return self.filename.rpartition(".")[0] or self.filename

    def head(self, size: int = 512) -> bytes:
        with self.open() as file:
            return file.read(size)

    def read_bytes(self) -> bytes:
        with self.open() as file:
            blocks: list[bytes] = []
            while block := file.read(2**16):
                blocks.append(block)
                if len(blocks) * 2**16 > MAX_WHOLE_BYTES:
                    raise NliError(
                        f"{self.place} is over {MAX_WHOLE_BYTES >> 20} MB, the most that is read "
                        "in one piece. Split it, or save it as JSON Lines."
                    )
        return b"".join(blocks)


Source = Member | str | os.PathLike[str]


def as_member(source: Source, encoding: str | None = None) -> Member:
    """A path as the plain file that it names. `archives.open_members` also unpacks."""
    if isinstance(source, Member):
        return source
    path = Path(source).expanduser()
    return Member(path.name, str(path), lambda: path.open("rb"), encoding)


def damaged(place: str, error: Exception) -> NliError:
    return NliError(f"{place} is damaged or cut short ({error}). Download or copy it again.")


@contextmanager
def reporting_damage(place: str, *other_signs: type[Exception]) -> Iterator[None]:
    signs = DAMAGE + other_signs
    try:
        yield
    except signs as error:
        raise damaged(place, error) from error


def short_names(members: Sequence[Member]) -> dict[str, str]:
    """By name, each path less its suffix and the folders that all share, as an archive adds."""
    levels = zip(*(member.folders for member in members), strict=False)
    top = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {member.name: "/".join([*member.folders[top:], member.stem]) for member in members}
