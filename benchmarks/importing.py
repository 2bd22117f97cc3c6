"""Time `import table` against two bare sqlite3 scripts.

    python -m benchmarks.importing [--texts 200000] [--file TEXTS.jsonl]

One only copies the file's four columns. The other stores the same rows as nlitool, with token
count, text hash and pseudonym. nlitool also cleans each text, looks up its L1, checks that it is
English and flags duplicates. It uses two processes, and the memory shown is the larger one's.
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import NLITOOL, measure

BARE = """
import csv, json, sqlite3, sys
file = open(sys.argv[1], encoding="utf-8", newline="")
rows = csv.DictReader(file) if sys.argv[1].endswith(".csv") else map(json.loads, file)
with sqlite3.connect(sys.argv[2]) as db:
    db.execute("CREATE TABLE documents (id TEXT PRIMARY KEY, l1 TEXT, author TEXT, text TEXT)")
    db.executemany("INSERT INTO documents VALUES (:id, :l1, :author, :text)", rows)
print(db.total_changes)
"""

SAME_ROWS = """
import csv, hashlib, json, sqlite3, sys, unicodedata
file = open(sys.argv[1], encoding="utf-8", newline="")
rows = csv.DictReader(file) if sys.argv[1].endswith(".csv") else map(json.loads, file)
def stored(row):
    words = unicodedata.normalize("NFC", row["text"]).split()
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]
    author = hashlib.sha256(row["author"].encode()).hexdigest()[:20]
    return row["id"], row["l1"], author, len(words), digest, row["text"]
with sqlite3.connect(sys.argv[2]) as db:
    db.execute("CREATE TABLE documents (id TEXT PRIMARY KEY, l1, author, tokens, hash, text)")
    db.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)", map(stored, rows))
print(db.total_changes)
"""


def as_csv(source, target):
    with source.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["id", "l1", "author", "text"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(json.loads, lines))
    return target


def compare(file, repeats):
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            bare = measure(sys.executable, "-c", BARE, file, Path(folder, "bare.db"))
            same = measure(sys.executable, "-c", SAME_ROWS, file, Path(folder, "same.db"))
            ours = measure(*NLITOOL, "import", "table", file, "--json", "--db", Path(folder, "db"))
        assert json.loads(ours.out)["added"] == int(bare.out)
        runs.append((bare, same, ours))
    bare, same, ours = map(min, zip(*runs, strict=True))
    print(f"{file.suffix}, {int(bare.out):,} texts")
    for name, run in (("bare copy", bare), ("bare, same rows", same), ("import table", ours)):
        print(f"  {name}: {run.seconds:.2f} s, {run.cpu_seconds:.2f} CPU s, {run.peak_mb:.0f} MB")
    ratios = (run.seconds / ours.seconds for run in (bare, same))
    print("  speed: {:.2f} of the copy's, {:.2f} of the same rows'".format(*ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--texts", type=int, default=200_000)
    parser.add_argument("--file", type=Path, help="JSON Lines with id, l1, author and text")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        texts = given.file or Path(folder, "texts.jsonl")
        if not given.file:
            measure(sys.executable, "-m", "benchmarks.generate", given.texts, texts)
        for file in (texts, as_csv(texts, Path(folder, "texts.csv"))):
            compare(file, given.repeats)
