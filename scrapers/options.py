"""Where to fetch from, and how hard. Light enough for the command line's help to import."""

import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, NamedTuple, Self
from urllib.parse import urlsplit

from corpora.errors import UsageError, suggestion
from corpora.options import Option, checks_keywords
from corpora.selection import Names, listed_names

SOURCES = ("wayback", "commoncrawl", "live", "files")
CRAWL = re.compile(r"CC-MAIN-\d{4}(?:-\d{2,4})?")
MAX_REPLY_BYTES = 8 * 2**20
# The Wayback Machine allows twenty times as many requests for pages as queries of its index.
REPLAYS_A_QUERY = 20
WHERE, HOW_FAST, WHICH_ARTICLES = "Where pages come from", "How fast to ask", "Which articles"
WHICH_ROWS = "Which rows to fetch"

# The keywords that every fetching call takes.
CorpusName = Annotated[
    str | None, Option("The corpus's name in the store; by default the site's.", "NAME")
]
SampleSize = Annotated[
    int | None,
    Option(
        "Try N random rows, and estimate how many texts the rest will give and how long they will "
        "take.",
        "N",
        WHICH_ROWS,
    ),
]
ShardName = Annotated[
    str | None,
    Option("Divide the manifest into N shares, and fetch only the Kth.", "K/N", WHICH_ROWS),
]
Reasons = Annotated[
    Names,
    Option(
        "Ask again for rows with this reason or outcome. With 'changed', ask for texts that "
        "differ from the manifest's.",
        "REASON",
        WHICH_ROWS,
        typed_as=list[str],
    ),
]
Reextract = Annotated[
    bool, Option("Take the texts again from the pages in the store, with no request.")
]


def server_url(url: str, option: str) -> str:
    """A server that the user names, without its last slash."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or "@" in parts.netloc:
        raise UsageError(
            f"`{option}=` cannot use {url!r}. Write it like https://archive.example.org."
        )
    return url.strip().rstrip("/")


@checks_keywords
@dataclass(frozen=True, kw_only=True)
class Network:
    """How fast to ask a server, and how often. The fields are the options of `nlitool fetch`."""

    rate: Annotated[
        float | None,
        Option(
            "Send at most this many requests a second; 0 means no limit. By default each "
            "service's own limit is kept.",
            "PER_SECOND",
            HOW_FAST,
        ),
    ] = None
    tries: Annotated[
        int, Option("Try a request this many times before it counts as failed.", "N", HOW_FAST)
    ] = 5

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 <= self.rate < float("inf"):
            raise UsageError("`rate=` takes requests a second, or 0 for no limit.")
        if self.tries < 1:
            raise UsageError("`tries=` must be at least 1.")


@checks_keywords
@dataclass(frozen=True, kw_only=True)
class Sources(Network):
    """Where pages come from. The fields are the options of `nlitool fetch`; `files` is --from."""

    files: Annotated[
        Sequence[str | os.PathLike[str]],
        Option(
            "Read saved pages from a folder, a zip or a WARC file.",
            "PATH",
            WHERE,
            flags=("--from",),
            typed_as=list[Path],
        ),
    ] = ()
    via: Annotated[
        Names,
        Option(
            "Ask these sources in order: any of wayback, commoncrawl, live and files. The default "
            "is wayback, or files if you name some.",
            "LIST",
            WHERE,
            typed_as=str,
        ),
    ] = ()
    crawls: Annotated[
        Names,
        Option(
            "Also search this crawl of Common Crawl, such as CC-MAIN-2018-47.",
            "ID",
            WHERE,
            flags=("--crawl",),
            typed_as=list[str],
        ),
    ] = ()
    wayback_url: Annotated[
        str,
        Option(
            "Use another archive that works like the Wayback Machine, such as a pywb server.",
            "URL",
            WHERE,
        ),
    ] = "https://web.archive.org"
    commoncrawl_url: Annotated[
        str | None, Option("Use a mirror of Common Crawl's index and data.", "URL", WHERE)
    ] = None
    live_url: Annotated[
        str | None, Option("Use a mirror in place of the live site.", "URL", WHERE)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.files, str | os.PathLike):
            object.__setattr__(self, "files", [self.files])
        for name in ("wayback_url", "commoncrawl_url", "live_url"):
            if (url := getattr(self, name)) is not None:
                object.__setattr__(self, name, server_url(url, name))
        for name in self.order:
            if name not in SOURCES:
                raise UsageError(
                    f"`via=` has no source {name!r}.{suggestion(name, SOURCES)} "
                    f"It takes: {', '.join(SOURCES)}."
                )
        if "files" in self.order and not self.files:
            raise UsageError('`via="files"` needs `files=` with a folder, a zip or a WARC file.')
        for crawl in self.crawl_ids:
            if not CRAWL.fullmatch(crawl):
                raise UsageError(f"`crawls=` cannot use {crawl!r}. Write it like CC-MAIN-2018-47.")
        if self.crawl_ids and "commoncrawl" not in self.order:
            raise UsageError("`crawls=` needs commoncrawl among the sources in `via=`.")

    @property
    def crawl_ids(self) -> list[str]:
        return list(dict.fromkeys(crawl.upper() for crawl in listed_names(self.crawls)))

    @property
    def order(self) -> list[str]:
        names = [name.lower() for name in listed_names(self.via)]
        if not names:
            names = ["files" if self.files else "wayback"]
            if self.crawls:
                names.append("commoncrawl")
        if self.files and "files" not in names:
            names.insert(0, "files")
        return list(dict.fromkeys(names))


@checks_keywords
@dataclass(frozen=True)
class NewsSearch:
    """Which articles to look for. The fields are options of `nlitool discover news`."""

    site: Annotated[
        Names,
        Option(
            "Take only this newspaper. By default all in your own file are taken, or else "
            "the bundled ones that are in English.",
            "NAME",
            WHICH_ARTICLES,
            typed_as=list[str],
        ),
    ] = ()
    sites: Annotated[
        str | os.PathLike[str] | None,
        Option("A TOML file of your own newspapers.", "FILE", WHICH_ARTICLES, typed_as=Path),
    ] = None
    since: Annotated[
        str | date | None,
        Option("The first day, month or year.", "DATE", WHICH_ARTICLES, typed_as=str),
    ] = None
    until: Annotated[
        str | date | None,
        Option("The last day, month or year.", "DATE", WHICH_ARTICLES, typed_as=str),
    ] = None
    tokens: Annotated[
        int | None,
        Option(
            "Tokens to gather for each L1; by default a million.", "N", WHICH_ARTICLES, minimum=1
        ),
    ] = None


class Shard(NamedTuple):
    """One of `parts` shares of a manifest. A row's share depends on its id alone."""

    part: int = 1
    parts: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Self:
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", "1/1" if text is None else text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UsageError(f"`shard=` cannot use {text!r}. Write K/N with K from 1 to N, as 2/3.")
        return cls(int(found[1]), int(found[2]))

    def takes(self, id: str) -> bool:
        return self.parts == 1 or zlib.crc32(id.encode()) % self.parts == self.part - 1
