"""The main job from end to end, on bundled texts and with no network."""

import csv
import logging
import os
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import nlitool
from corpora.files.destination import check_writable
from corpora.options import Option
from nlitool.demo.archive import serving
from nlitool.result import Result

MIN_TEXTS = 5
CAVEAT = "The demo's texts are model-written, so its scores tell nothing about real learners."
ENTRIES_OF_A_WRITER = 2
NEVER_ARCHIVED = "http://lang-8.com/999/journals/9999"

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


def write_demo_files(folder: Path) -> None:
    """Write urls.txt, each of its journal entries as pages/ID.html, and essays.csv."""
    bundled = files(__package__)
    texts = tomllib.loads((bundled / "texts.toml").read_text("utf-8"))
    template = Template((bundled / "page.html").read_text("utf-8"))
    (folder / "pages").mkdir(parents=True)
    urls, ids = [], count(1001)
    for group, (l1, entries) in enumerate(texts["journals"].items(), 1):
        for place, text in enumerate(entries):
            id, writer = next(ids), 100 * group + place // ENTRIES_OF_A_WRITER
            urls.append(url := f"http://lang-8.com/{writer}/journals/{id}")
            page = template.substitute(url=url, id=id, l1=l1, text=escape(text))
            (folder / "pages" / f"{id}.html").write_text(page, "utf-8")
    (folder / "urls.txt").write_text("\n".join([*urls, NEVER_ARCHIVED, ""]), "utf-8")
    with (folder / "essays.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "l1", "author", "prompt", "text"])
        for l1, essays in texts["essays"].items():
            for prompt, text in enumerate(essays, 1):
                table.writerow([f"e{(id := next(ids))}", l1, f"student{id}", f"P{prompt}", text])
