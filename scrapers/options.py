"""Where to fetch from, and how hard. Light enough for the command line's help to import."""

import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from corpora.errors import UsageError, suggestion
from corpora.selection import split_names

SOURCES = ("wayback", "commoncrawl", "live", "files")
CRAWL = re.compile(r"CC-MAIN-\d{4}(?:-\d{2,4})?")


def server_url(url: str, option: str) -> str:
    """A server that the user names, without its last slash."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or "@" in parts.netloc:
        raise UsageError(f"{option} cannot use {url!r}. Write it like https://archive.example.org.")
    return url.strip().rstrip("/")


@dataclass(frozen=True, kw_only=True)
class Network:
    """How hard to press a server.

    Attributes:
        rate: Requests a second; 0 for no limit. Else each service's own limit.
        tries: How often a request is made before its row counts as failed.
    """

    rate: float | None = None
    tries: int = 5

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 <= self.rate < float("inf"):
            raise UsageError("--rate takes requests a second, or 0 for no limit.")
        if self.tries < 1:
            raise UsageError("--tries must be at least 1.")


@dataclass(frozen=True, kw_only=True)
class Sources(Network):
    """Where pages come from. Lists may also be strings with commas.

    Attributes:
        via: Of wayback, commoncrawl, live and files, in order. Else `files` alone where they are
            given, else wayback, followed by commoncrawl where `crawls` are given.
        files: Folders, zips and WARC files of saved pages. They come first unless `via` says so.
        crawls: Common Crawl's crawls to search, such as CC-MAIN-2018-47.
        wayback_url: Another archive that replays as the Wayback Machine does, such as a pywb.
        commoncrawl_url: A mirror of Common Crawl's index and data.
        live_url: A mirror to ask in place of the live site.
    """

    via: str | Sequence[str] = ()
    files: Sequence[str | os.PathLike[str]] = ()
    crawls: str | Sequence[str] = ()
    wayback_url: str = "https://web.archive.org"
    commoncrawl_url: str | None = None
    live_url: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.files, str | os.PathLike):
            object.__setattr__(self, "files", [self.files])
        for name in ("wayback_url", "commoncrawl_url", "live_url"):
            if (url := getattr(self, name)) is not None:
                object.__setattr__(self, name, server_url(url, f"--{name.replace('_', '-')}"))
        for name in self.order:
            if name not in SOURCES:
                raise UsageError(
                    f"--via has no source {name!r}.{suggestion(name, SOURCES)} "
                    f"It takes: {', '.join(SOURCES)}."
                )
        if "files" in self.order and not self.files:
            raise UsageError("--via files needs --from FOLDER, ZIP or WARC.")
        for crawl in self.crawl_ids:
            if not CRAWL.fullmatch(crawl):
                raise UsageError(f"--crawl cannot use {crawl!r}. Write it like CC-MAIN-2018-47.")
        if self.crawl_ids and "commoncrawl" not in self.order:
            raise UsageError("--crawl needs commoncrawl among the sources of --via.")

    @property
    def crawl_ids(self) -> list[str]:
        return list(dict.fromkeys(crawl.upper() for crawl in split_names(self.crawls)))

    @property
    def order(self) -> list[str]:
        names = [name.lower() for name in split_names(self.via)]
        if not names:
            names = ["files" if self.files else "wayback", *["commoncrawl"] * bool(self.crawls)]
        if self.files and "files" not in names:
            names.insert(0, "files")
        return list(dict.fromkeys(names))


class Shard(NamedTuple):
    """One of `parts` shares of a manifest. A row's share depends on its id alone."""

    part: int = 1
    parts: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Self:
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", "1/1" if text is None else text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UsageError(f"--shard cannot use {text!r}. Write K/N with K from 1 to N, as 2/3.")
        return cls(int(found[1]), int(found[2]))

    def takes(self, id: str) -> bool:
        return self.parts == 1 or zlib.crc32(id.encode()) % self.parts == self.part - 1
