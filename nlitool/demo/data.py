"""The demo's model-written texts, as the files that a user would start from."""

import csv
import tomllib
from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path
from string import Template

ENTRIES_OF_A_WRITER = 2
NEVER_ARCHIVED = "http://lang-8.com/999/journals/9999"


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
