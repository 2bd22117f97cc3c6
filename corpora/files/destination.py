"""Refusing an output file before the work for it is done."""

from pathlib import Path

from corpora.errors import NliError

SQLITE = b"SQLite format 3\0"


def check_writable(*paths: str | Path | None, folder: bool = False) -> None:
    """With `folder`, what is to be written is one, and may take the place of an empty one."""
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


def _is_database(path: Path) -> bool:
    # Closing a handle on an open store's files would drop this process's locks on them.
    if path.name.endswith(("-wal", "-shm")) or Path(f"{path}-shm").exists():
        return True
    with path.open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE
