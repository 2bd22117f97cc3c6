"""`import tweets` and `import spinn3r` against plain scripts, on made-up posts."""

import argparse
import json
import random
import re
import sys
import tempfile
from html import escape, unescape
from pathlib import Path

from benchmarks.measure import NLITOOL, measure

WORDS = "the and that you have with this from what about rain tea train office match today".split()  # noqa: SIM905
HINDI = "आज मौसम अच्छा है कल हम घर गए पानी चाय".split()  # noqa: SIM905


def write_tweets(path, count, rng):
    with path.open("w") as file:
        for number in range(1, count + 1):
            text = f"@name{number} {' '.join(rng.choices(WORDS, k=16))} https://t.co/{number}"
            user = {"id_str": str(number % 5000), "description": " ".join(rng.choices(WORDS, k=20))}
            place = {"country_code": "IN", "full_name": rng.choice(["Delhi", "Hyderabad"])}
            post = {"id_str": str(10**17 + number), "text": text, "lang": "en", "place": place}
            post |= {"created_at": "Thu Nov 08 02:31:41 +0000 2012", "user": user}
            print(json.dumps(post), file=file)


def write_blogs(path, count, rng):
    """One post in 200 is in Hindi."""
    with path.open("w", encoding="utf-8") as file:
        file.write('<dataset xmlns:dc="http://purl.org/dc/elements/1.1/">\n')
        for number in range(count):
            language, words = ("en", WORDS) if number % 200 else ("hi", HINDI)
            markup = "".join(f"<p>{' '.join(rng.choices(words, k=40))}</p>" for _ in range(6))
            file.write(
                f"<item><link>http://blog.example/{number}</link><dc:lang>{language}</dc:lang>"
                f"<description>{escape(markup)}</description></item>\n"
            )
        file.write("</dataset>")


def plain_tweets(path):
    for post in map(json.loads, path.open()):
        text = re.sub(r"@\w+", "@user", re.sub(r"https?://\S+", "URL", unescape(post["text"])))
        l1 = {"Delhi": "Hindi", "Hyderabad": "Telugu"}[post["place"]["full_name"]]
        yield {"id": post["id_str"], "text": text, "l1": l1, "author": post["user"]["id_str"]}


def plain_spinn3r(path):
    from bs4 import BeautifulSoup
    from lxml import etree

    for _, item in etree.iterparse(path, tag="item"):
        if item.findtext("{*}lang") in ("hi", "te"):
            text = BeautifulSoup(item.findtext("description"), "lxml").get_text("\n")
            yield {"id": item.findtext("link"), "text": text}
        item.clear()


FORMATS = {"tweets": (write_tweets, plain_tweets), "spinn3r": (write_blogs, plain_spinn3r)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=200_000)
    parser.add_argument("--plain", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plain:
        from sqlite_utils import Database

        name, path = options.plain
        Database(f"{path}.db")["documents"].insert_all(FORMATS[name][1](Path(path)), pk="id")
        return
    for name, (write, _) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "posts")
            write(path, options.posts, random.Random(0))
            runs = {
                "plain": measure(sys.executable, "-m", __spec__.name, "--plain", name, path),
                "nlitool": measure(*NLITOOL, "import", name, path, "--db", Path(folder, "nli.db")),
            }
        for way, run in runs.items():
            times = f"{run.seconds:6.2f} s {run.cpu_seconds:6.2f} CPU s"
            print(f"{name:8}{way:8}{times} {run.peak_mb:5.0f} MB")


if __name__ == "__main__":
    main()
