"""Writing a selection out of the store."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

from corpora.errors import NliError
from corpora.files.destination import check_writable
from corpora.options import Option, Seed
from corpora.progress import Progress, silent
from corpora.selection import Selection, split_names
from corpora.store.connection import Store
from corpora.store.selected import snapshot
from corpora.writers import formats
from corpora.writers.arrangement import Arrangement, parse_splits
from corpora.writers.card import DataCard, Shipment
from nlitool.datasets.reading import documents
from nlitool.result import Result, as_json
from nlitool.version import __version__

FORMAT_HELP = f"One of {', '.join(formats.FORMATS)}. By default the file's extension, else jsonl."
SPLITS_HELP = "Divide the writers into new splits, as in 80,10,10 or train=80,test=20."
PERSONAL_HELP = "Export these columns although they identify people, as in name,email."


@dataclass(frozen=True)
class Exported(Result):
    """What was written. `path` is None for a stream."""

    path: Path | None
    format: str
    card: DataCard

    def to_json(self) -> dict[str, Any]:
        return {"path": as_json(self.path), "format": self.format} | as_json(self.card)


def export(
    store: Store,
    to: str | os.PathLike[str] | IO[bytes],
    corpora: str | Iterable[str] = (),
    selection: Selection | None = None,
    *,
    format: Annotated[str | None, Option(FORMAT_HELP, "NAME")] = None,
    splits: Annotated[str | Mapping[str, float], Option(SPLITS_HELP, "SHARES", typed_as=str)] = "",
    join: Annotated[
        int | None, Option("Join short texts of one L1 to this length.", "TOKENS", minimum=1)
    ] = None,
    cap: Annotated[int | None, Option("Keep at most N texts of each L1.", "N", minimum=1)] = None,
    balance: Annotated[bool, Option("Keep as many texts of each L1 as the rarest has.")] = False,
    seed: Seed = 0,
    personal: Annotated[str | Iterable[str], Option(PERSONAL_HELP, "COLUMNS", typed_as=str)] = (),
    progress: Progress = silent,
) -> Exported:
    """Write the selected documents of the named corpora, or of all.

    `to` is a file, a new or empty folder, or a binary stream. A path gets all or nothing.
    """
    arrangement = Arrangement(parse_splits(splits), join, cap, balance, seed)
    target = Path(to).expanduser() if isinstance(to, str | os.PathLike) else to
    path = target if isinstance(target, Path) else None
    format = formats.choose_format(format, path)
    check_writable(path, folder=format in formats.FOLDER_FORMATS, kind=formats.EXPORT)
    with snapshot(store):
        selected = documents(store, corpora, selection)
        made_by = f"nlitool {__version__}"
        shipment = Shipment(selected, arrangement, made_by, progress, split_names(personal))
        if not isinstance(target, Path):
            formats.FILE_FORMATS[format](shipment, target)
        elif not shipment.size:
            raise NliError(f"No documents are selected, so {path} was not written. Select more.")
        elif format in formats.FOLDER_FORMATS:
            formats.write_folder(shipment, format, target)
        else:
            formats.write_file(shipment, format, target)
    return Exported(path, format, shipment.card())
