"""The table of export formats, and writing one so that a failure leaves nothing behind."""

import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

from corpora.errors import UsageError, suggestion
from corpora.files.destination import OutputKind, begins_with, replacing
from corpora.readers.exported import CARD_FILE
from corpora.writers.card import Shipment
from corpora.writers.folders import write_l1_folders, write_task_2013, write_task_2017
from corpora.writers.parquet import is_exported_parquet, write_dataset, write_parquet
from corpora.writers.rows import COLUMNS, write_delimited, write_jsonl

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
HEADER = "[,\t]".join(COLUMNS[:-2]).encode() + rb"([,\t]family[,\t]language)?\r\n"
FIRST_RECORD = rb"\{" + rb'("[^"\\]*(\\.[^"\\]*)*"|\w+),'.join(
    f'"{column}":'.encode() for column in COLUMNS[:-3]
)


def _is_export(path: Path) -> bool:
    if begins_with(b"PAR1")(path):
        return is_exported_parquet(path)
    return begins_with(HEADER + b"|" + FIRST_RECORD)(path)


EXPORT = OutputKind("an export", _is_export)


def choose_format(format: str | None, path: Path | None) -> str:
    """The format asked for; else the one that the path's extension names; else JSON Lines."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:] if path else "jsonl"
    name = (format or extension).lower()
    name = ALIASES.get(name, name)
    if name not in (FORMATS if format else FILE_FORMATS):
        problem = f"There is no format {format!r}" if format else f"{path} names no format"
        raise UsageError(
            f"{problem}.{suggestion(name, FORMATS)} Give `format=` one of: {', '.join(FORMATS)}."
        )
    if name in FOLDER_FORMATS and path is None:
        raise UsageError(f"The format {name} is a folder. Name a new one with `output=`.")
    return name


def write_folder(shipment: Shipment, format: str, path: Path) -> None:
    with replacing(path, folder=True, kind=EXPORT) as folder:
        folder.mkdir()
        FOLDER_FORMATS[format](shipment, folder)
        with (folder / CARD_FILE).open("a", encoding="utf-8") as card:
            card.write(shipment.card().markdown())


def write_file(shipment: Shipment, format: str, path: Path) -> None:
    with replacing(path, kind=EXPORT) as temporary, temporary.open("wb", buffering=2**20) as file:
        if path.suffix.lower() == ".gz":
            packed: Any = gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0)  # same bytes each run
            with packed:
                FILE_FORMATS[format](shipment, packed)
        else:
            FILE_FORMATS[format](shipment, file)
