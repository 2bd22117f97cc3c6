"""The main job from end to end, on bundled texts and with no network."""

import logging
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import nlitool
from corpora.files.destination import check_writable
from corpora.options import Option
from nlitool.demo.archive import serving
from nlitool.demo.data import write_demo_files
from nlitool.result import Result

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
        store = stack.enter_context(nlitool.Store(folder / "nli.db", create=True))
        with serving(folder / "pages") as url:
            log.info(f"$ nlitool fetch lang8 --manifest urls.txt --wayback-url {url} --rate 0")
            sources = nlitool.Sources(wayback_url=url, rate=0)
            fetched = nlitool.fetch_lang8(store, folder / "urls.txt", sources=sources)
        log.info("$ nlitool import table essays.csv --corpus essays")
        imported = nlitool.import_corpus(store, "table", folder / "essays.csv", corpus="essays")
        log.info("$ nlitool export --l1s toefl11 -o texts.jsonl")
        selection = nlitool.Selection(l1s="toefl11")
        exported = nlitool.export(store, folder / "texts.jsonl", selection=selection)
        log.info(f"$ nlitool crosseval --min-texts {MIN_TEXTS}")
        return Demo(fetched, imported, exported, nlitool.crosseval(store, min_texts=MIN_TEXTS))
