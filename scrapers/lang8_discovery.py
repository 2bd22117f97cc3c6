"""Finding Lang-8's writers and their entries, and a fair share of those for each L1."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from corpora.document import Flag
from corpora.l1 import find_l1
from corpora.manifest import Row
from corpora.outcome import Attempt
from corpora.selection import Selection
from scrapers.errors import IndexRefused, Miss, Stop
from scrapers.extract.lang8 import LANG8, entry_id, entry_url, listed_entries, user_id
from scrapers.pacing import Breaker
from scrapers.sources.base import one_by_one
from scrapers.sources.cdx import Capture
from scrapers.sources.wayback import Wayback

# A search for a quota goes on until it could be filled with this many entries from each writer.
ENTRIES_PER_WRITER = 10
PAGES_PER_WRITER = 3
WITHOUT_INDEX = (
    "You need no index to fetch the bundled manifest, a published list of addresses (see `nlitool "
    "catalog`), or to add to a manifest with `extend=`."
)


@dataclass(slots=True)
class Lang8Writer:
    """`seen` says whether one of their pages has been read, or their L1 is known otherwise."""

    l1: str | None = None
    seen: bool = False
    learns_english: bool = True
    entries: dict[str, Row] = field(default_factory=dict)


class Lang8Writers:
    def __init__(self, selection: Selection, quota: int | None) -> None:
        self.selection, self.quota = selection, quota
        self.by_user: defaultdict[str, Lang8Writer] = defaultdict(Lang8Writer)
        self._supply: Counter[str | None] = Counter()

    def add(self, row: Row) -> Lang8Writer | None:
        """Note an entry and return its writer; None if the address is no entry's."""
        user, id = user_id(row.address), entry_id(row.address)
        if not user or not id:
            return None
        writer, row.id = self.by_user[user], id
        known = writer.entries.get(id)
        if known is None or _certainty(row) > _certainty(known):
            writer.entries[id] = row
            if known is None and writer.seen and len(writer.entries) <= ENTRIES_PER_WRITER:
                self._supply[self._group(writer)] += 1
        if row.l1 and not writer.seen:
            writer.l1, writer.seen = row.l1, True
            self._supply[self._group(writer)] += min(len(writer.entries), ENTRIES_PER_WRITER)
        return writer

    def add_capture(self, capture: Capture) -> Lang8Writer | None:
        user, id = user_id(capture.url), entry_id(capture.url)
        if not user or not id or capture.status != "200":
            return None
        # An archive finds a page only under the path that it captured.
        title = capture.url.partition(f"/journals/{id}")[2].partition("#")[0]
        return self.add(Row(entry_url(user, id) + title, None, capture.time))

    def learn(self, row: Row, attempt: Attempt) -> None:
        """From a page that was read: its writer's L1, and the other entries that it lists."""
        document, page = attempt.document, attempt.page
        if not document or not page or not (writer := self.add(row)):
            return
        if Flag.NOT_ENGLISH in document.flags and document.metadata.get("language") != "English":
            writer.learns_english = writer.seen and writer.learns_english
            writer.seen = True
            return
        if not writer.learns_english:
            writer.learns_english, writer.seen = True, False
        source = page.source if page.capture else None
        self.add(Row(row.address, document.l1, page.capture, document.text_hash, source))
        writer.seen = True
        for id in listed_entries(page.body):
            self.add(Row(entry_url(user_id(row.address) or "", id)))

    def _group(self, writer: Lang8Writer) -> str | None:
        """The L1 whose quota a writer's entries count against; None if they are not wanted."""
        l1 = find_l1(writer.l1)
        if not l1 or not writer.learns_english or not self.selection.takes(l1):
            return None
        return self.selection.relabel(l1).name

    def are_enough(self) -> bool:
        wanted, quota = self.selection.wanted_l1s, self.quota
        return bool(wanted and quota and all(self._supply[l1.name] >= quota for l1 in wanted))

    def rows(self) -> Iterator[Row]:
        """A quota takes each writer's first entry before anyone's second."""
        groups: defaultdict[str | None, list[tuple[int, str, Row]]] = defaultdict(list)
        is_selective = self.quota or self.selection.wanted_l1s
        for user, writer in self.by_user.items():
            group = self._group(writer)
            if group or (writer.learns_english and not is_selective):
                surest = sorted(writer.entries.values(), key=_certainty, reverse=True)
                for place, row in enumerate(surest):
                    row.l1 = row.l1 or writer.l1
                    groups[group].append((place, user, row))
        for group_rows in groups.values():
            yield from (row for *_, row in sorted(group_rows, key=lambda r: r[:2])[: self.quota])


def _certainty(row: Row) -> int:
    """An entry that was read beats one that the index lists, and that one a mere link."""
    if row.hash:
        return 2
    return 1 if row.capture else 0


async def search_archive(
    archive: Wayback, writers: Lang8Writers, read_pages: bool, advance: Callable[[], None]
) -> None:
    """Add the entries in the archive's index, and read a page of each writer for their L1."""
    breaker = Breaker(archive.name)

    async def read_writer(writer: Lang8Writer) -> None:
        for row in list(islice(writer.entries.values(), PAGES_PER_WRITER)):
            if writer.seen or writers.are_enough():
                break
            attempt = await archive.attempt(row)
            breaker.note(attempt)
            writers.learn(row, attempt)
        advance()

    async def read_unseen(found: Iterable[Lang8Writer | None]) -> None:
        unseen = {id(writer): writer for writer in found if writer and not writer.seen}
        if read_pages:
            await archive.each(one_by_one(unseen.values()), read_writer)

    filters = ["statuscode:200", *LANG8.index_filters]
    try:
        async for page in archive.index(
            "lang-8.com/", prefix=True, collapse="urlkey", filter=filters
        ):
            await read_unseen(map(writers.add_capture, page.captures))
            if writers.are_enough():
                return
    except IndexRefused as refusal:
        await read_unseen(writers.by_user.values())
        raise Stop(f"{refusal.sentence} {WITHOUT_INDEX}") from refusal
    except Miss as miss:
        raise Stop(f"The archive's index failed ({miss.reason}). {WITHOUT_INDEX}") from miss
