"""Saved pages: folders, zips and WARC files."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

from corpora.files.archives import open_members
from corpora.files.member import Member, damaged
from corpora.outcome import Page
from scrapers.addresses import with_scheme
from scrapers.errors import Miss, Rejected
from scrapers.extract.fragments import own_addresses
from scrapers.options import MAX_REPLY_BYTES
from scrapers.site import Site

NAME = "files"
RECORDS = (b"WARC/", b"filedesc://")


class SavedPages(ExitStack):
    """Opens the files while its block runs. `strays` names those that are no page of the site."""

    def __init__(self, site: Site, paths: Iterable[str | os.PathLike[str]]) -> None:
        super().__init__()
        self.site = site
        self.strays: list[str] = []
        with ExitStack() as stack:
            self.members = [m for path in paths for m in stack.enter_context(open_members(path))]
            self.push(stack.pop_all())

    def read(self, advance: Callable[[], None]) -> Iterator[tuple[str, str, Page | Miss]]:
        """The id, the address and the page of each entry. `advance` is told of each file."""
        self.strays = []
        for member in self.members:
            with member.open() as file:
                body = file.read(2**16)
                if not body.startswith(RECORDS):
                    body += file.read(MAX_REPLY_BYTES)
            copies = self._records(member) if body.startswith(RECORDS) else self._page(member, body)
            for url, copy in copies:
                yield self.site.identify(url) or "", url, copy
            advance()

    def _records(self, member: Member) -> Iterator[tuple[str, Page | Miss]]:
        from scrapers.sources.warc import DAMAGE, read_records

        with member.open() as file:
            try:
                yield from read_records(file, NAME, self.site.identify)
            except DAMAGE as error:
                raise damaged(member.place, error) from error

    def _page(self, member: Member, body: bytes) -> Iterator[tuple[str, Page | Miss]]:
        url = next(filter(self.site.identify, _addresses(member, body)), None)
        if url is None:
            self.strays.append(member.place)
        else:
            yield (
                url,
                Rejected("too_large") if len(body) > MAX_REPLY_BYTES else Page(url, body, NAME),
            )


def _addresses(member: Member, body: bytes) -> Iterator[str]:
    """What the page calls itself; then what its path says, if a mirroring tool saved it."""
    yield from own_addresses(body)
    parts = member.place.replace(os.sep, "/").split("/")
    for start, part in enumerate(parts[:-1]):
        if "." in part.strip("."):
            yield with_scheme("/".join(parts[start:]).removesuffix("/index.html"))
