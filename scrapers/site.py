"""A site whose pages make a corpus: which addresses are its entries, and what a page holds."""

import os
import re
import tomllib
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, TypeVar
from urllib.parse import unquote

from corpora.document import ENGLISH, Document
from corpora.errors import NliError, suggestion
from corpora.files.text import read_text
from corpora.l1 import require_l1
from corpora.manifest import Row
from corpora.options import checks_keywords
from corpora.outcome import Attempt, Outcome, Page
from corpora.store.corpus import Corpus
from scrapers.addresses import Hosts, index_key, is_among, spellings, url_key, with_scheme
from scrapers.errors import Miss, Rejected

# A page rejected for these may be an entry in markup that the extractor has yet to learn.
NO_ENTRY, UNREADABLE = "no_entry", "unreadable"
FROM_FILE = "site"
SELECTORS = ("text", "l1", "writer", "date", "ignore")
# The module whose `SITE` serves each family of corpora. Only the one asked for is loaded.
SITES = {
    "lang8": "scrapers.extract.lang8",
    "news": "scrapers.extract.news",
    "tweets": "scrapers.extract.tweets",
}

Described = TypeVar("Described")


@checks_keywords
@dataclass(frozen=True, kw_only=True)
class Site:
    """A site to rebuild a corpus from, with `fetch_site`. A site's TOML file has the same keys.

    Attributes:
        name: The corpus's name in the store.
        hosts: The only hosts whose pages are asked for. "*.blog.example" takes its subdomains.
        entry: A regular expression that finds an entry's address up to its number. Whatever
            follows, such as a title, does not make it another entry.
        text: A CSS selector for the writer's words. Without one, trafilatura finds them.
        l1, writer, date: CSS selectors, which may end in ::attr(NAME) to take an attribute.
        ignore: A CSS selector for parts that are not the writer's, such as quotations.
        extract: A function to use in place of the selectors. It gets a page's HTML and returns a
            dict with "text" and any of "l1", "writer" and "date", or None if there is no entry.
        language: The language that the texts are written in.
        family: The name shared by corpora of the same writers; by default `name`.
        year: The year whose markup the selectors fit. Captures nearest to it are taken first; by
            default the newest.
    """

    name: str
    hosts: Sequence[str] | str
    entry: str | None = None
    text: str | None = None
    l1: str | None = None
    writer: str | None = None
    date: str | None = None
    ignore: str | None = None
    extract: Callable[[str], Mapping[str, str | None] | None] | None = None
    language: str = ENGLISH
    family: str | None = None
    year: int | None = None

    # The sites that nlitool knows are subclasses, which may also set these.
    version: ClassVar[int | None] = None  # of the extractor; raise it when its texts change
    manifest: ClassVar[Path | None] = None
    index_filters: ClassVar[Sequence[str]] = ()
    markup_advice: ClassVar[str] = "Check that the site's selectors fit the pages of those years."

    def __post_init__(self) -> None:
        if self.version:
            return
        from scrapers.extract.selected import check_selector

        if not self.all_hosts.names:
            raise NliError('a site needs its hosts, as in hosts = ["forum.example"].')
        try:
            re.compile(self.entry or "")
        except (re.error, OverflowError) as error:
            raise NliError(f"entry is no regular expression: {error}.") from error
        if self.year is not None and not 1996 <= self.year <= 2999:
            raise NliError("year must have four digits, and be 1996 or later.")
        for key in SELECTORS:
            check_selector(key, getattr(self, key))
        object.__setattr__(self, "language", require_l1(self.language).name)

    @cached_property
    def all_hosts(self) -> Hosts:
        return Hosts([self.hosts] if isinstance(self.hosts, str) else self.hosts)

    @property
    def named_hosts(self) -> Collection[str]:
        """The hosts that the user named, which may be private addresses."""
        return () if self.version else self.all_hosts.names

    @property
    def near(self) -> str:
        """The capture time to ask an archive for, where the manifest has none."""
        return f"{self.year}0701000000" if self.year else "29991231235959"

    @property
    def extractor(self) -> str:
        """What a manifest says of how its texts were made."""
        selectors = repr([getattr(self, key) for key in SELECTORS]).encode()
        version = self.version or ("code" if self.extract else f"{zlib.crc32(selectors):08x}")
        return f"{self.name} {version}"

    @property
    def has_titles(self) -> bool:
        """Whether an entry may have been captured under a longer address than its own."""
        return self.entry is not None

    def corpus(self, name: str | None = None) -> Corpus:
        source = self.name if self.version else FROM_FILE
        return Corpus(name or self.name, self.family or self.name, source, self.language)

    def without_title(self, address: str) -> str:
        url = with_scheme(address).partition("#")[0]
        return url.removesuffix(self._title_in(url) or "")

    def _title_in(self, url: str) -> str | None:
        """What follows the match of `entry`, which may spell the host otherwise than an archive."""
        for spelling in spellings(url) if self.entry else ():
            if found := re.search(self.entry or "", spelling):
                return spelling[found.end() :]
        return None

    def identify(self, address: str) -> str | None:
        """The document's id for an address, or None if it is no entry's address."""
        url = self.without_title(address)
        if not is_among(url, self.all_hosts) or (self.entry and self._title_in(url) is None):
            return None
        return unquote(url_key(url))

    def index_key(self, address: str) -> str:
        return index_key(self.without_title(address))

    def is_page_of(self, url: str, row: Row) -> bool:
        if not is_among(url, self.all_hosts):
            return False
        return self.identify(url) == row.id or self.index_key(url) == self.index_key(row.address)

    def url_to_ask(self, row: Row) -> str:
        return with_scheme(row.address).partition("#")[0]

    def address_to_publish(self, address: str) -> str:
        return address

    def writer_at(self, address: str) -> str | None:
        """The pseudonym of the writer at an address, where the address shows it."""
        return None

    def document(self, page: Page, row: Row) -> Document:
        """The document in a page, or `Rejected`. The store sets its corpus and id."""
        from scrapers.extract.selected import selected_document

        return selected_document(self, page, row)

    def read(self, page: Page, row: Row) -> Attempt:
        try:
            document = self.document(page, row)
            stored = Attempt(Outcome.STORED, document=document, page=page, extractor=self.extractor)
            if page.capture and page.url != row.address and self.is_page_of(page.url, row):
                is_elsewhere = url_key(page.url) != url_key(row.address)
                stored.address = page.url if is_elsewhere else None
            return stored
        except Miss as miss:
            attempt = miss.attempt
        except (ValueError, LookupError, RecursionError):  # one odd page must not end a day's run
            attempt = Rejected(UNREADABLE).attempt
        if attempt.reason in (NO_ENTRY, UNREADABLE):
            attempt.page, attempt.author = page, self.writer_at(row.address)
        return attempt


def site_of(corpus: Corpus) -> Site | None:
    """The known site that a corpus comes from, if any."""
    if corpus.family not in SITES or corpus.source == FROM_FILE:
        return None
    return import_module(SITES[corpus.family]).SITE


def load_site(path: str | os.PathLike[str]) -> Site:
    """Read a site's file. The site is named after the file unless that gives a name."""
    keys = {"name": Path(path).stem} | read_toml(Path(path))
    return from_keys(Site, keys, str(path), hidden=["extract"])


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise NliError(
            f"{path} is not TOML: {error}. Mend that line. A value with a backslash goes between "
            "single quotes."
        ) from error


def from_keys(
    kind: type[Described], keys: dict[str, Any], place: str, hidden: Collection[str] = ()
) -> Described:
    """Make a dataclass of what a file says. The file may not set the `hidden` fields."""
    from pydantic import TypeAdapter, ValidationError

    keys = {key.lower(): value for key, value in keys.items()}
    known = [f.name for f in fields(kind) if f.name not in hidden]  # type: ignore[arg-type]
    for key in keys:
        if key not in known:
            raise NliError(
                f"{place}: a site has no key {key!r}.{suggestion(key, known)} Its keys are: "
                f"{', '.join(known)}."
            )
    try:
        return TypeAdapter(kind).validate_python(keys)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = (
            "is missing" if fault["type"] == "missing" else f"is wrong: {fault['msg'].lower()}"
        )
        raise NliError(f"{place}: the key {fault['loc'][0]} {problem}.") from error
    except NliError as error:
        raise NliError(f"{place}: {error}") from error
