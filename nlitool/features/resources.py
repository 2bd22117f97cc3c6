"""Files that a recipe names, read once in each process."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from corpora.errors import NliError
from corpora.files.text import read_text

Content = TypeVar("Content")


def read_resource(path: Path, parse: Callable[[str, Path], Content]) -> Content:
    if not path.is_file():
        raise NliError(f"There is no file {path}. Correct its path in the recipe.")
    state = path.stat()
    return _parsed(path, parse, (state.st_ino, state.st_mtime_ns, state.st_size))


@lru_cache(maxsize=8)
def _parsed(path: Path, parse: Callable[[str, Path], Any], state: tuple[int, ...]) -> Any:
    return parse("\n".join(read_text(path).splitlines()), path)
