"""The baseline: a Lang-8 rebuild as one would first write it with Scrapy and Beautiful Soup.

python -m benchmarks.fetch_plain URLS DB --wayback-url URL
"""

import argparse
import json
from pathlib import Path

import langdetect
import scrapy
import sqlite_utils
from bs4 import BeautifulSoup
from scrapy.crawler import CrawlerProcess

FIELDS = {
    "title": "#subject_show",
    "l1": "#author_box li.speaking",
    "language": "#tools_for_journal li.studying",
    "date": "span.journal_date",
}
ROWS_PER_INSERT = 100
OFF = ("COOKIES", "HTTPPROXY", "REMOTE_CONTROL", "TELNETCONSOLE")


def entry_in(html: str) -> dict | None:
    soup = BeautifulSoup(html, "lxml")
    if not (body := soup.find(id="body_show_ori")):
        return None
    for line_break in body("br"):
        line_break.replace_with("\n")
    found = {name: soup.select_one(selector) for name, selector in FIELDS.items()}
    entry = {name: tag and next(tag.stripped_strings, None) for name, tag in found.items()}
    return entry | {"text": body.get_text().strip()}


class PlainSpider(scrapy.Spider):
    name = "plain"

    def __init__(self, urls: list[str], table, archive: str) -> None:
        super().__init__()
        self.urls, self.table, self.archive, self.unsaved = urls, table, archive, []

    async def start(self):
        for url in self.urls:
            yield scrapy.Request(f"{self.archive}/web/2023id_/{url}", meta={"entry": url})

    def parse(self, response) -> None:
        if entry := entry_in(response.text):
            try:
                entry["detected"] = langdetect.detect(entry["text"])
            except langdetect.LangDetectException:
                entry["detected"] = None
            self.unsaved.append(entry | {"url": response.meta["entry"]})
        if len(self.unsaved) == ROWS_PER_INSERT:
            self.closed()

    def closed(self, reason=None) -> None:
        self.table.insert_all(self.unsaved, pk="url", replace=True)
        self.unsaved.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urls", type=Path)
    parser.add_argument("db")
    parser.add_argument("--wayback-url", required=True)
    given = parser.parse_args()
    langdetect.DetectorFactory.seed = 0
    table = sqlite_utils.Database(given.db)["entries"]
    have = {row["url"] for row in table.rows_where(select="url")}
    urls = [url for url in given.urls.read_text().split() if url not in have]
    settings = {f"{name}_ENABLED": False for name in OFF} | {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "LOG_LEVEL": "INFO",
    }
    process = CrawlerProcess(settings)
    process.crawl(PlainSpider, urls, table, given.wayback_url)
    process.start()
    print(json.dumps({"stored": table.count if table.exists() else 0}))


if __name__ == "__main__":
    main()
