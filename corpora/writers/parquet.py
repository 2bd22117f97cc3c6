"""Parquet files, alone or as a folder that Hugging Face `datasets` loads."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from corpora.batches import batches
from corpora.document import Document
from corpora.errors import NliError
from corpora.grouping import grouped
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


def _writer(target: Path | IO[bytes]) -> Any:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema = pyarrow.schema((name, "int64" if name == "tokens" else "string") for name in COLUMNS)
    # A stored Arrow schema would hide metadata that is added after the rows.
    return ParquetWriter(
        target, schema, store_schema=False, use_dictionary=SHORT, write_statistics=SHORT
    )


def _row_groups(shipment: Shipment) -> Iterator[list[Document]]:
    return batches(shipment, GROUP_CHARACTERS, lambda document: len(document.text) + len(COLUMNS))


def _write_rows(writer: Any, documents: list[Document]) -> None:
    import pyarrow

    columns = list(zip(*map(flat_row, documents), strict=True))
    writer.write_batch(pyarrow.record_batch(columns, writer.schema))


def write_parquet(shipment: Shipment, file: IO[bytes]) -> None:
    with _writer(file) as writer:
        for documents in _row_groups(shipment):
            _write_rows(writer, documents)
        writer.add_key_value_metadata({"nlitool": json.dumps(asdict(shipment.card()))})


def _split_name(split: str | None) -> str:
    name = re.sub(r"\W+", "_", split or "train", flags=re.ASCII).lower()
    if name == "all" or not name.strip("_"):
        raise NliError(f"Hugging Face allows no split {split!r}. Make new ones with `splits=`.")
    return name


def write_dataset(shipment: Shipment, folder: Path) -> None:
    """This also starts the data card, with the header that Hugging Face reads."""
    (folder / "data").mkdir()
    writers: dict[str, Any] = {}
    with ExitStack() as stack:
        for documents in _row_groups(shipment):
            for split, members in grouped(documents, attrgetter("split")).items():
                if (name := _split_name(split)) not in writers:
                    writers[name] = stack.enter_context(_writer(folder / f"data/{name}.parquet"))
                _write_rows(writers[name], members)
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
