"""Parquet files, alone or as a folder that Hugging Face `datasets` loads."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from corpora.document import Document
from corpora.errors import NliError
from corpora.l1 import require_l1
from corpora.readers.exported import CARD_FILE
from corpora.writers.card import Shipment
from corpora.writers.rows import COLUMNS, flat_row

GROUP_CHARACTERS = 2**21
SHORT = [column for column in COLUMNS if column not in ("id", "url", "text")]
DATASET_HEADER = """\
---
language: {languages}
license: other
task_categories: [text-classification]
configs:
- config_name: default
  data_files:
{files}---

"""


def _column(values: Sequence[Any], kind: Any) -> Any:
    """What `pyarrow.array` makes, without its import of pandas, which is slow and large."""
    import numpy as np
    import pyarrow as pa

    if kind == pa.int64():
        parts = [None, pa.py_buffer(np.array(values, np.int64))]
    elif values.count(None) == len(values):
        return pa.nulls(len(values), kind)
    else:
        cells = [value.encode() if value else b"" for value in values]
        present = np.packbits([value is not None for value in values], bitorder="little")
        offsets = np.fromiter(accumulate(map(len, cells), initial=0), np.int32)
        parts = list(map(pa.py_buffer, (present, offsets, b"".join(cells))))
    return pa.Array.from_buffers(kind, len(values), parts)


class _Writer:
    """Gathers one row group while a thread compresses the last."""

    def __init__(self, target: Path | IO[bytes]) -> None:
        import pyarrow
        from pyarrow.parquet import ParquetWriter

        self._batch = pyarrow.RecordBatch.from_arrays
        self._schema = pyarrow.schema((c, "int64" if c == "tokens" else "string") for c in COLUMNS)
        # A stored Arrow schema would hide metadata that is added after the rows.
        self.file = ParquetWriter(
            target, self._schema, store_schema=False, use_dictionary=SHORT, write_statistics=SHORT
        )
        self._rows: list[tuple[Any, ...]] = []
        self._characters = 0
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def add(self, document: Document) -> None:
        self._rows.append(flat_row(document))
        self._characters += len(document.text) + len(COLUMNS)
        if self._characters >= GROUP_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        if self._rows:
            columns = map(_column, zip(*self._rows, strict=True), self._schema.types)
            batch = self._batch(list(columns), schema=self._schema)
            self.wait()
            self._writing = self._thread.submit(self.file.write_batch, batch)
        self._rows, self._characters = [], 0

    def wait(self) -> None:
        if self._writing:
            self._writing.result()

    def close(self) -> None:
        with self.file, self._thread:
            self._flush()
            self.wait()


def write_parquet(shipment: Shipment, file: IO[bytes]) -> None:
    with closing(_Writer(file)) as writer:
        for document in shipment:
            writer.add(document)
        writer.wait()
        writer.file.add_key_value_metadata({"nlitool": json.dumps(asdict(shipment.card()))})


def _split_name(split: str | None) -> str:
    name = re.sub(r"\W+", "_", split or "train", flags=re.ASCII).lower()
    if name == "all" or not name.strip("_"):
        raise NliError(f"Hugging Face allows no split {split!r}. Make new ones with `splits=`.")
    return name


def write_dataset(shipment: Shipment, folder: Path) -> None:
    """This also starts the data card, with the header that Hugging Face reads."""
    (folder / "data").mkdir()
    writers: dict[str, _Writer] = {}
    with ExitStack() as stack:
        for document in shipment:
            if (name := _split_name(document.split)) not in writers:
                writer = _Writer(folder / "data" / f"{name}.parquet")
                writers[name] = stack.enter_context(closing(writer))
            writers[name].add(document)
    codes = sorted({require_l1(source.language).code for source in shipment.card().sources})
    languages = json.dumps(["en" if code == "eng" else code for code in codes])
    files = "".join(f'  - {{split: "{n}", path: data/{n}.parquet}}\n' for n in sorted(writers))
    (folder / CARD_FILE).write_text(DATASET_HEADER.format(languages=languages, files=files))


def is_exported_parquet(path: Path) -> bool:
    from pyarrow import ArrowException
    from pyarrow.parquet import read_metadata

    try:
        return b"nlitool" in (read_metadata(path).metadata or {})
    except (ArrowException, OSError):
        return False
