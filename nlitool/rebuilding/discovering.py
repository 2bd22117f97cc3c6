"""Making a Lang-8 manifest from an archive's index and from what the pages list."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from corpora.errors import NliError, UsageError
from corpora.files.destination import check_writable
from corpora.manifest import MANIFEST, Row, read_manifest, write_manifest
from corpora.options import Option
from corpora.outcome import Page
from corpora.progress import Progress, counter, silent
from corpora.selection import Names, Selection
from nlitool.result import Result
from scrapers.extract.lang8 import LANG8
from scrapers.lang8_discovery import Lang8Writers, search_archive
from scrapers.options import Sources
from scrapers.sources.files import SavedPages
from scrapers.sources.wayback import Wayback


@dataclass
class Discovered(Result):
    """The rows written for each L1. `stopped` is why the search ended early, if it did."""

    l1s: dict[str, int]
    stopped: str | None

    def to_json(self) -> dict[str, Any]:
        return {"rows": sum(self.l1s.values()), "l1s": self.l1s, "stopped": self.stopped}


def discover_lang8(
    path: str | os.PathLike[str],
    *,
    sources: Sources | None = None,
    l1s: Annotated[
        Names, Option("Take only these L1s, or a set such as toefl11.", "LIST", typed_as=str)
    ] = (),
    quota: Annotated[
        int | None, Option("Take at most N entries for each L1.", "N", minimum=1)
    ] = None,
    extend: Annotated[
        str | os.PathLike[str] | None,
        Option("Start from this manifest and add to it.", "MANIFEST", typed_as=Path),
    ] = None,
    index_only: Annotated[bool, Option("Read no pages, and leave the L1s unknown.")] = False,
    progress: Progress = silent,
) -> Discovered:
    """Write a manifest of Lang-8 entries to `path`, also after Ctrl-C or a failing archive.

    One page of each writer is read, for their L1 and their other entries. `sources` gives the
    archive whose index is searched, saved pages, or both.
    """
    sources, selection = sources or Sources(), Selection(l1s=l1s)
    if not {"files", "wayback"}.issuperset(sources.order):
        raise UsageError("Lang-8 entries are found in the sources wayback and files. Check `via=`.")
    if index_only and (quota or selection.wanted_l1s):
        raise UsageError(
            "The index knows no L1s. Leave out `index_only=True`, or `quota=` and `l1s=`."
        )
    check_writable(Path(path), kind=MANIFEST)
    writers, archive = Lang8Writers(selection, quota), Wayback(LANG8, sources)
    for row in read_manifest(extend) if extend else ():
        writers.add(row)
    with SavedPages(LANG8, sources.files) as saved:
        for id, url, page in saved.read(counter(progress, len(saved.members))):
            if isinstance(page, Page):
                row = Row(url, id=id)
                writers.learn(row, LANG8.read(page, row))
    try:
        if "wayback" in sources.order and not writers.are_enough():
            advance = counter(progress, None)
            archive.run(lambda: search_archive(archive, writers, not index_only, advance))
    finally:
        if rows := sorted(writers.rows(), key=lambda row: row.address):
            write_manifest(path, rows, {"corpus": LANG8.name, "extractor": LANG8.extractor})
    if not rows:
        raise NliError(archive.stopped or "No entry was found, so no manifest was written.")
    found = Counter(row.l1 or "unknown" for row in rows)
    return Discovered(dict(sorted(found.items())), archive.stopped)
