"""The main job from end to end, on bundled texts and with no network."""

import logging
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from corpora.files.destination import check_writable
from corpora.options import Option
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.datasets.exporting import export
from nlitool.datasets.importing import import_corpus
from nlitool.demo.archive import serving
from nlitool.demo.data import write_demo_files
from nlitool.evaluation.evaluating import crosseval
from nlitool.rebuilding.fetching import fetch_lang8
from nlitool.result import Result
from scrapers.options import Sources

MIN_TEXTS = 5
CAVEAT = "The demo's texts are model-written, so its scores tell nothing about real learners."

log = logging.getLogger("nlitool")


@dataclass(frozen=True)
class Demo(Result):
    """What each step returned."""

    fetched: Result
    imported: Result
    exported: Result
    scores: Result

    def to_json(self) -> dict[str, Any]:
        steps = {"fetch": self.fetched, "import": self.imported, "export": self.exported}
        reports = {name: step.to_json() for name, step in steps.items()}
        return self.scores.to_json() | reports | {"caveat": CAVEAT}


def run_demo(
    keep: Annotated[
        str | os.PathLike[str] | None,
        Option("Leave the store, pages and tables in a new folder.", "FOLDER", typed_as=Path),
    ] = None,
) -> Demo:
    """Fetch, import, export and cross-evaluate made-up texts, in a store of their own."""
    with ExitStack() as stack:
        folder = Path(keep or stack.enter_context(TemporaryDirectory(prefix="nlitool-demo-")))
        folder = folder.expanduser()
        check_writable(folder, folder=True)
        write_demo_files(folder)
        store = stack.enter_context(Store(folder / "nli.db", create=True))
        with serving(folder / "pages") as url:
            log.info(f"$ nlitool fetch lang8 --manifest urls.txt --wayback-url {url} --rate 0")
            sources = Sources(wayback_url=url, rate=0)
            fetched = fetch_lang8(store, folder / "urls.txt", sources=sources)
        log.info("$ nlitool import table essays.csv --corpus essays")
        imported = import_corpus(store, "table", folder / "essays.csv", corpus="essays")
        log.info("$ nlitool export --l1s toefl11 -o texts.jsonl")
        exported = export(store, folder / "texts.jsonl", selection=Selection(l1s="toefl11"))
        log.info(f"$ nlitool crosseval --min-texts {MIN_TEXTS}")
        return Demo(fetched, imported, exported, crosseval(store, min_texts=MIN_TEXTS))
