"""Stores made through `import table`, from rows that a test writes."""

import json
from pathlib import Path

from tests.prose import prose


def import_rows(cli, rows, corpus="essays"):
    path = Path(f"{corpus}-source.jsonl")
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    cli("import", "table", path, "--corpus", corpus)


def essays(counts, words=30, of_a_writer=2):
    return [
        {
            "id": f"{l1}{n:03}",
            "l1": l1,
            "author": f"{l1}-{n // of_a_writer}",
            "text": prose(f"{l1}{n}", words),
        }
        for l1, count in counts.items()
        for n in range(count)
    ]
