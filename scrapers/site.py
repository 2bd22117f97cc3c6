"""What the page spider must know of a corpus."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from corpora.document import Document
from corpora.manifest import Row
from corpora.outcome import Answer, Outcome, Page
from scrapers.errors import Miss, Rejected

# A page rejected for these may be an entry in markup that the extractor has yet to learn.
NO_ENTRY, UNREADABLE = "no_entry", "unreadable"


@dataclass(frozen=True, kw_only=True)
class Site:
    """A corpus of web pages.

    Attributes:
        name: The spider's name, and the corpus's family.
        hosts: The only hosts whose pages are asked for, with a port where it is not the usual one.
        named_hosts: Those of `hosts` that the user named, which may be private addresses.
        identify: The document id for an address, or None if it is no entry's address.
        extract: The document in a page; raises `Rejected` if there is none. The store sets its
            corpus and id.
        tidy: The address to ask for, given one from a manifest.
        writer: The pseudonym of the writer at an address, where the address shows it.
        version: Of the extractor; raise it when the texts that it gives change.
        near: The capture time to ask an archive for, where the manifest has none.
    """

    name: str
    hosts: Collection[str]
    identify: Callable[[str], str | None]
    extract: Callable[[Page, Row], Document]
    named_hosts: Collection[str] = ()
    tidy: Callable[[str], str] = str
    writer: Callable[[str], str | None] = lambda address: None
    near: str = "29991231235959"
    version: int = 1

    @property
    def extractor(self) -> str:
        return f"{self.name} {self.version}"

    def read(self, page: Page, row: Row) -> Answer:
        try:
            document = self.extract(page, row)
            return Answer(Outcome.STORED, document=document, page=page, extractor=self.extractor)
        except Miss as miss:
            answer = miss.answer
        except (ValueError, LookupError, RecursionError):  # one odd page must not end a day's run
            answer = Rejected(UNREADABLE).answer
        if answer.reason in (NO_ENTRY, UNREADABLE):
            answer.page, answer.author = page, self.writer(row.address)
        return answer
