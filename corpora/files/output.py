"""Writing a file so that a failure leaves the old one as it was."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpora.errors import NliError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path of the same name. What the block writes there then becomes `path`.

    The block may also make a folder there, if `path` is absent or an empty folder.
    """
    path = Path(path).expanduser()
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or a device must not be replaced by a file
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise NliError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    with tempfile.TemporaryDirectory(prefix=".nlitool-", dir=target.parent) as folder:
        temporary = Path(folder, path.name or target.name)
        yield temporary
        if target.is_dir() and (temporary.is_file() or any(target.iterdir())):
            raise NliError(f"Cannot write {path}: a folder of that name exists. Choose another.")
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
