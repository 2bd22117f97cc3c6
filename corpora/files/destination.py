"""Refusing an output file before the work for it is done."""

from pathlib import Path

from corpora.errors import NliError


def check_writable(*paths: Path | None) -> None:
    for path in (path.expanduser() for path in paths if path):
        if not path.parent.is_dir():
            raise NliError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
        if path.is_dir():
            raise NliError(f"Cannot write {path}: a folder of that name exists. Choose another.")
        if path.is_file():
            with path.open("rb") as file:
                if file.read(15) == b"SQLite format 3":
                    raise NliError(f"{path} is a store, and would be lost. Choose another name.")
