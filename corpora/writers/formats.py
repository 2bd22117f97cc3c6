"""The table of export formats, and writing one so that a failure leaves nothing behind."""

import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

from corpora.errors import NliError, UsageError, suggestion
from corpora.files.member import as_member
from corpora.files.output import replacing
from corpora.writers.card import Shipment
from corpora.writers.folders import write_l1_folders, write_task_2013, write_task_2017
from corpora.writers.parquet import write_dataset, write_parquet
from corpora.writers.rows import write_delimited, write_jsonl

FILE_FORMATS: dict[str, Callable[[Shipment, IO[bytes]], None]] = {
    "jsonl": write_jsonl,
    "csv": partial(write_delimited, delimiter=","),
    "tsv": partial(write_delimited, delimiter="\t"),
    "parquet": write_parquet,
}
FOLDER_FORMATS: dict[str, Callable[[Shipment, Path], None]] = {
    "folder": write_l1_folders,
    "nli2013": write_task_2013,
    "nli2017": write_task_2017,
    "huggingface": write_dataset,
}
FORMATS = [*FILE_FORMATS, *FOLDER_FORMATS]
ALIASES = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "hf": "huggingface"}
GZIP_LEVEL = 4


def choose_format(format: str | None, path: Path | None) -> str:
    """The format asked for; else the one that the path's extension names; else JSON Lines."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:] if path else "jsonl"
    name = (format or extension).lower()
    name = ALIASES.get(name, name)
    if name not in (FORMATS if format else FILE_FORMATS):
        problem = f"There is no format {format!r}" if format else f"{path} names no format"
        raise UsageError(
            f"{problem}.{suggestion(name, FORMATS)} Give --format one of: {', '.join(FORMATS)}."
        )
    if name in FOLDER_FORMATS and path is None:
        raise UsageError(f"The format {name} is a folder. Name a new one with -o.")
    return name


def require_new_folder(path: Path, option: str) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise NliError(f"{path} is not a new or empty folder. Name another with {option}.")


def check_target(path: Path, format: str, store: Path) -> None:
    """Refuse, before any work, to write over what no export should replace."""
    if format in FOLDER_FORMATS:
        require_new_folder(path, "-o")
    elif path.is_dir():
        raise NliError(f"{path} is a folder, and the format {format} is a file. Name one with -o.")
    elif path.is_file() and _is_database(path, store):
        raise NliError(f"{path} belongs to a database. Name another file with -o.")


def _is_database(path: Path, store: Path) -> bool:
    # Closing a handle on one of the store's own files would drop this process's locks on it.
    if path.samefile(store) or path.name.endswith(("-wal", "-shm")):
        return True
    return as_member(path).head().startswith(b"SQLite format 3\0")


def write_path(shipment: Shipment, format: str, path: Path) -> None:
    with replacing(path) as temporary:
        if format in FOLDER_FORMATS:
            temporary.mkdir()
            FOLDER_FORMATS[format](shipment, temporary)
            return
        with temporary.open("wb", buffering=2**20) as file:
            if path.suffix.lower() != ".gz":
                FILE_FORMATS[format](shipment, file)
                return
            packed: Any = gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0)  # same bytes each run
            with packed:
                FILE_FORMATS[format](shipment, packed)
