"""Article extraction against trafilatura's defaults: time, and agreement with the true text.

Takes a clone of github.com/scrapinghub/article-extraction-benchmark, and uses its English pages.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.measure import DATA
from corpora.manifest import Row
from corpora.outcome import Page
from nlitool.translation.translating import is_all_english
from scrapers.extract.news import news_site
from scrapers.newspapers import Newspaper

URL = "https://paper.example/a-long-slug-of-an-article"
SITE = news_site([Newspaper("paper", "paper.example", "Hindi")])


def with_nlitool(body):
    document = SITE.read(Page(URL, body, "files"), Row(URL, id="1")).document
    return document.text if document else ""


def with_trafilatura(body):
    import trafilatura

    found = trafilatura.bare_extraction(body, include_comments=False, with_metadata=True)
    return found.text if found else ""


def four_grams(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=DATA / "article-extraction-benchmark"
    )
    folder = parser.parse_args().folder
    truths = json.loads((folder / "ground-truth.json").read_text("utf-8"))
    pages = [
        (gzip.decompress((folder / f"html/{name}.html.gz").read_bytes()), truth["articleBody"])
        for name, truth in truths.items()
        if is_all_english(truth["articleBody"])
    ]
    for extract in with_trafilatura, with_nlitool:
        extract(pages[0][0])  # so that importing is not timed
        start = time.process_time()
        texts = [extract(body) for body, _ in pages]
        milliseconds = 1000 * (time.process_time() - start) / len(pages)
        pairs = [
            (four_grams(a), four_grams(b)) for a, (_, b) in zip(texts, pages, strict=True) if a
        ]
        precision = mean((got & true).total() / got.total() for got, true in pairs)
        recall = mean((got & true).total() / true.total() for got, true in pairs)
        print(
            f"{extract.__name__:17}{milliseconds:5.1f} CPU ms a page; text from {len(pairs)} of "
            f"{len(pages)} pages, with precision {precision:.3f} and recall {recall:.3f}"
        )


if __name__ == "__main__":
    main()
