"""Time `nlitool export` against a bare sqlite3 script that writes the same rows.

    python -m benchmarks.exporting [STORE] [--texts 212000]

With no store, one is imported from a generated corpus.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import NLITOOL, measure

BARE = """
import csv, json, sqlite3, sys
store, format, path = sys.argv[1:]
columns = ("corpus id l1 l1_code l1_label l1_basis author prompt proficiency split date url "
           "tokens flags metadata text").split()
rows = sqlite3.connect(store).execute(f"SELECT {','.join(columns)} FROM documents WHERE flags = ''")
with open(path, "w", encoding="utf-8", newline="") as file:
    if format == "jsonl":
        file.writelines(json.dumps(dict(zip(columns, row))) + "\\n" for row in rows)
    else:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)
"""

# The format, further options, and the format of the bare script that it is compared with.
CASES = [
    ("jsonl", "", "jsonl"),
    ("csv", "", "csv"),
    ("parquet", "", "jsonl"),
    ("huggingface", "", "jsonl"),
    ("jsonl", "--join 250 --balance", None),
    ("jsonl", "--splits 80,10,10", None),
]


def compare(store, folder):
    bare = {
        format: measure(sys.executable, "-c", BARE, store, format, folder / "bare")
        for format in ("jsonl", "csv")
    }
    print(f"{'Export':<28}{'Wall s':>8}{'CPU s':>8}{'MB':>6}  Speed against bare (wall, CPU)")

    def show(name, run, against=None):
        line = f"{name:<28}{run.seconds:8.2f}{run.cpu_seconds:8.2f}{run.peak_mb:6.0f}"
        if against:
            line += f"  {against.seconds / run.seconds:.2f}"
            line += f", {against.cpu_seconds / run.cpu_seconds:.2f}"
        print(line)

    for format, run in bare.items():
        show(f"bare {format}", run)
    for format, options, against in CASES:
        command = ("export", "--db", store, "--format", format, "-o", folder / format)
        show(
            f"{format} {options}", measure(*NLITOOL, *command, *options.split()), bare.get(against)
        )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("store", type=Path, nargs="?")
    parser.add_argument("--texts", type=int, default=212_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = given.store or folder / "nli.db"
        if not given.store:
            # A process of its own, since a child's peak memory starts from its parent's.
            measure(sys.executable, "-m", "benchmarks.generate", given.texts, folder / "in.jsonl")
            measure(*NLITOOL, "import", "table", folder / "in.jsonl", "--db", store)
        compare(store, folder)


if __name__ == "__main__":
    main()
