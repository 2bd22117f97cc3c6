"""A text file for each document: in a folder for each L1, or as the NLI shared tasks had them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from corpora.document import Document
from corpora.errors import NliError
from corpora.readers.paths import ABOUT_THE_CORPUS
from corpora.readers.reading import split_named
from corpora.spreadsheet import guard_row
from corpora.writers.card import Shipment
from corpora.writers.rows import COLUMNS, flat_row

TASK_CODES = {"zho": "CHI", "fra": "FRE", "deu": "GER"}
NAMES_IN_2013 = {"train": "Training", "dev": "Development", "test": "Test"}
FOLDERS_IN_2013 = {split: f"NLI_2013_{name}_Data" for split, name in NAMES_IN_2013.items()}
INDEXES_IN_2013 = {"train": "training", "dev": "dev", "test": "test"}
HEADER_IN_2017 = ("test_taker_id", "speech_prompt", "essay_prompt", "L1")

TOKEN = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’]\w+|\w+(?:-\w+|[.,:]\d+)*|[.!?]+|\S")
SENTENCE_END = re.compile(r"(?<=[.!?]) ")

LONGEST_NAME = 100
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)($|\.)", re.IGNORECASE)


def safe_name(wanted: str) -> str:
    """One part of a path that is valid, and not hidden, on every system."""
    name = re.sub(
        r"^[. +-]|[^\w .+-]|[. ]$", "_", wanted.encode()[:LONGEST_NAME].decode(errors="ignore")
    )
    reserved = RESERVED_ON_WINDOWS.match(name) or ABOUT_THE_CORPUS.match(name)
    return "_" + name if reserved or not name else name


class FileNames:
    """Hands out safe names that differ by more than letter case or leading zeros."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def stem(self, id: str) -> str:
        name = safe_name(id.removesuffix(".txt"))
        key = name.casefold().lstrip("0")
        uses = self._uses[key] = self._uses.get(key, 0) + 1
        return name if uses == 1 else f"{name}~{uses}"  # no safe name holds a tilde


def _write_text(path: Path, text: str) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True)
    with path.open("xb") as file:
        file.write(text.encode() + b"\n")


def _write_essay(folder: Path, name: str, text: str) -> None:
    _write_text(folder / "original" / name, text)
    _write_text(folder / "tokenized" / name, tokenized(text))


def _write_index(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(guard_row, rows))


def tokenized(text: str) -> str:
    """A sentence a line, with spaces between tokens."""
    lines = (" ".join(TOKEN.findall(line)) for line in text.split("\n"))
    return "\n".join(SENTENCE_END.sub("\n", line) for line in lines if line)


def write_l1_folders(shipment: Shipment, root: Path) -> None:
    header = ["file", *(column for column in COLUMNS if column != "text")]
    names = FileNames()

    def write(document: Document) -> list[Any]:
        """Write the text, and return its row of the index."""
        file = f"{safe_name(document.l1 or 'unknown')}/{names.stem(document.id)}.txt"
        if shipment.arrangement.splits:
            file = f"{safe_name(document.split or '')}/{file}"
        _write_text(root / file, document.text)
        row = dict(zip(COLUMNS, flat_row(document), strict=True), file=file)
        return [row[column] for column in header]

    _write_index(root / "metadata.csv", chain([header], map(write, shipment)))


def _task_split(document: Document) -> str:
    if split := split_named(document.split or "train"):
        return split
    raise NliError(
        f"The shared tasks have train, dev and test, but {document.corpus} {document.id} is in "
        f'{document.split!r}. Choose with `split=`, or make new ones with `splits="80,10,10"`.'
    )


def _task_code(document: Document) -> str:
    code = document.l1_code or ""
    return TASK_CODES.get(code, code.upper())


def write_task_2013(shipment: Shipment, root: Path) -> None:
    names, indexes = FileNames(), defaultdict(list)
    for document in shipment:
        split, name = _task_split(document), names.stem(document.id) + ".txt"
        _write_essay(root / FOLDERS_IN_2013[split], name, document.text)
        indexes[split].append((name, document.prompt, _task_code(document), document.proficiency))
    for split, rows in indexes.items():
        _write_index(root / FOLDERS_IN_2013[split] / f"index-{INDEXES_IN_2013[split]}.csv", rows)


def write_task_2017(shipment: Shipment, root: Path) -> None:
    names, indexes = FileNames(), defaultdict(list)
    for document in shipment:
        split, stem = _task_split(document), names.stem(document.id)
        _write_essay(root / "data/essays" / split, f"{stem}.txt", document.text)
        indexes[split].append((stem, None, document.prompt, _task_code(document)))
    for split, rows in indexes.items():
        _write_index(root / f"data/labels/{split}/labels.{split}.csv", [HEADER_IN_2017, *rows])
