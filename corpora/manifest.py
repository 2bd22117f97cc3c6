"""Manifests: the addresses of a corpus, with what is known of each, and no text."""

import gzip
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import chain, dropwhile, islice, zip_longest
from pathlib import Path

from corpora.errors import NliError
from corpora.files.archives import open_members
from corpora.files.destination import OutputKind, begins_with, replacing
from corpora.files.member import Member
from corpora.files.tables import TABLE_SUFFIXES, read_rows
from corpora.l1 import find_l1, is_blank, l1_suggestion
from corpora.regions import find_region
from corpora.spreadsheet import guard_cell

FORMAT = 1
MANIFEST = OutputKind("a manifest", begins_with(rb"# nlitool manifest \d"))
SPELLINGS = {
    "address": ("url", "address", "link", "uri", "post_id", "tweet_id", "status_id", "id"),
    "l1": ("l1", "native_language", "first_language", "mother_tongue"),
    "capture": ("capture", "capture_time"),
    "hash": ("hash", "text_hash"),
    "source": ("source",),
    "record": ("record",),
}
KNOWN = frozenset(chain(*SPELLINGS.values(), ["region"]))
BARE = "bare_line"
VERSION_LINE = re.compile(rb"# nlitool manifest (\d{1,9})")
ADDRESS = re.compile(r"\W*(?:\w+:/|[\w.:-]+/|[\d.,E+]{5,}\b)")
CAPTURE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ]?(\d\d):?(\d\d):?(\d\d)?(?:Z|\+00:?00)?)?")
CAPTURE_AS_NUMBER = re.compile(r"(\d\d(?:[,. ]?\d{3}){4})(?:\.0+)?|(\d\.\d{13})[eE]\+?13")
PAIR = re.compile(r"(\S+)[,;] ?([\w -]{1,40})")
URL_IN_LINE = re.compile(r"(?:(?P<number>\d{1,9})[\s,;]+)?(?P<rest>[^\s,;/]*/.*)")
# A rounded number may have a decimal comma, and a label may have a space.
CELL = re.compile(r"\d,\d+[eE]\+\d+|\d[^\s,;|]*|[^\s,;|][^\t,;|]*")
GROUPED_DIGITS = re.compile(r"\b\d{1,3}([,.\s])\d{3}(?:\1\d{3}){2,}\b")
SEVERAL_CELLS = re.compile(r"\S\t|^[\d\"]+[ ,;]+\S")
JUDGED_ROWS, LONG_ID_DIGITS = 100, 17
HASH = re.compile("[0-9a-f]{32}")

log = logging.getLogger("nlitool")


@dataclass(slots=True)
class Row:
    """A URL or post ID. `capture`, `source` and `record` pin the copy that `hash` was made from.

    `extra` holds the manifest's other columns. The store fills in `id`, and `attempts` with each
    source's outcome and reason so far.
    """

    address: str
    l1: str | None = None
    capture: str | None = None
    hash: str | None = None
    source: str | None = None
    record: str | None = None
    extra: dict[str, str] = field(default_factory=dict)
    line: int = 0
    id: str = ""
    attempts: dict[str, list[str]] = field(default_factory=dict)


def bundled_manifest(name: str) -> Path:
    return Path(str(files("manifests") / f"{name}.tsv.gz"))


def read_manifest(path: str | os.PathLike[str]) -> Iterator[Row]:
    """Stream a manifest, a table or a bare list of addresses; also gzipped or in a zip."""
    empty = True
    with open_members(path) as members:
        for member in members if len(members) == 1 else filter(_lists_addresses, members):
            for row in _read_member(member):
                empty = False
                yield row
    if empty:
        raise NliError(
            f"{path} lists no URL or post ID. Put one on each line, or in a column named url or id."
        )


def _lists_addresses(member: Member) -> bool:
    """Published lists come zipped with a script and a read-me."""
    lines = member.head(2**12).replace(b"\0", b"").decode("ascii", "ignore").split("\n")
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    listed = sum(bool(ADDRESS.match(line)) for line in lines)
    return member.suffix in TABLE_SUFFIXES or listed > len(lines) / 2


def _read_member(member: Member) -> Iterator[Row]:
    if (version := VERSION_LINE.search(member.head())) and int(version[1]) > FORMAT:
        raise NliError(
            f"{member.place} has manifest format {int(version[1])}, and this nlitool reads up to "
            f"{FORMAT}. Upgrade nlitool."
        )
    rows = read_rows(member, KNOWN, [BARE])
    top = list(islice(rows, JUDGED_ROWS))
    present = {key for _, cells in top for key in cells}
    # A header may have another separator than its rows, which then come as one cell each.
    if len(present) == 1:
        [key] = present
        if key == BARE or any(SEVERAL_CELLS.search(cells.get(key, "")) for _, cells in top):
            lines = ((number, cells.get(key, "")) for number, cells in chain(top, rows))
            yield from _bare_rows(lines, member.place)
            return
    keys = [next((key for key in names if key in present), "") for names in SPELLINGS.values()]
    if top and not keys[0]:
        raise NliError(f"{member.place} has no column of addresses. Name one url or id.")
    for line, cells in chain(top, rows):
        address, l1, capture, text_hash, source, record = [cells.pop(k, "").strip() for k in keys]
        if not address or address[0] == "#":
            continue
        if text_hash and not HASH.fullmatch(text_hash := text_hash.lower()):
            if not is_blank(text_hash):
                raise _bad_cell(member, line, text_hash, "text hash of 32 hexadecimal digits")
            text_hash = ""
        if capture and not (len(capture) == 14 and capture.isascii() and capture.isdigit()):
            capture = _capture_time(capture, member, line)
        yield Row(
            address,
            None if not l1 or is_blank(l1) else l1,
            capture or None,
            text_hash or None,
            source.lower() or None,
            record or None,
            {key: cell.strip() for key, cell in cells.items() if cell.strip()} if cells else {},
            line,
        )


def _capture_time(cell: str, member: Member, line: int) -> str:
    """From a date, or from the number that a spreadsheet made of it if no digit was lost."""
    plain = unicodedata.normalize("NFKC", cell)
    if number := CAPTURE_AS_NUMBER.fullmatch(plain):
        return re.sub(r"\D", "", number[1] or number[2])
    if time := CAPTURE.fullmatch(plain):
        return "".join(time.groups("00"))
    if is_blank(cell):
        return ""
    raise _bad_cell(member, line, cell, "capture time such as 20181101093000")


def _bare_rows(lines: Iterable[tuple[int, str]], place: str) -> Iterator[Row]:
    """A list with no header, perhaps under a title. Its first lines show what each column holds."""
    split = ((number, _split(line)) for number, line in lines if line.strip()[:1] not in ("", "#"))
    filled = ((number, cells) for number, cells in split if cells)
    listed = dropwhile(lambda line: not _is_listed(line[1]), filled)
    top = list(islice(listed, JUDGED_ROWS))
    columns = list(zip_longest(*(cells for _, cells in top), fillvalue=""))
    if not columns:
        return
    address_at = max(range(len(columns)), key=lambda at: _address_length(columns[at]))
    later = range(address_at + 1, len(columns))
    l1_at = next((at for at in later if _holds_labels(columns[at])), None)
    if not later:
        l1_at = address_at + 1  # rows further down may have one
    elif l1_at is None:
        log.info("%s: the columns after the addresses hold no L1s, so they are not used.", place)
    for number, cells in chain(top, listed):
        address = cells[min(address_at, len(cells) - 1)]
        l1 = cells[l1_at] if l1_at and l1_at < len(cells) else ""
        yield Row(address.strip("<>"), l1 or None, line=number)


def _split(line: str) -> list[str]:
    line = line.partition(" #")[0].replace('"', "").strip().rstrip(",;")
    url = URL_IN_LINE.fullmatch(line)
    if not url:
        line = GROUPED_DIGITS.sub(lambda number: re.sub(r"\D", "", number[0]), line)
        return [cell.strip() for cell in CELL.findall(line)]
    # A comma may also be a part of a URL.
    rest = url["rest"]
    if (pair := PAIR.fullmatch(rest)) and find_l1(pair[2]):
        rest = f"{pair[1]} {pair[2]}"
    address, *others = rest.split(maxsplit=1)
    cells = [url["number"], address.rstrip(",;"), *"".join(others).split("\t")]
    return list(filter(None, cells))


def _is_listed(cells: list[str]) -> bool:
    return bool(ADDRESS.match(cells[0])) or cells[0].isdigit()


def _address_length(column: Sequence[str]) -> int:
    """URLs beat IDs, and IDs beat row numbers. Of two columns of long IDs, the first wins."""
    lengths = (
        LONG_ID_DIGITS + 1 if "/" in cell else min(len(cell), LONG_ID_DIGITS)
        for cell in column
        if _is_listed([cell])
    )
    return sum(lengths)


def _holds_labels(column: Sequence[str]) -> bool:
    """Whether a column names L1s or regions. Single digits are more often classes than regions."""
    cells = [cell for cell in column if not is_blank(cell)]
    if all(cell.isdigit() for cell in cells):
        return all(map(find_region, cells)) and any(len(cell) > 1 for cell in cells)
    names = (cell for cell in cells if cell[0].isalpha())
    known = sum(bool(find_l1(name) or find_region(name) or l1_suggestion(name)) for name in names)
    return known > len(cells) / 2


def _bad_cell(member: Member, line: int, cell: str, wanted: str) -> NliError:
    return NliError(
        f"{member.place}, line {line}: {cell[:60]!r} is no {wanted}. If a spreadsheet changed it, "
        "use the original file; or empty the cell."
    )


def write_manifest(
    path: str | os.PathLike[str],
    rows: Iterable[Row],
    about: dict[str, str],
) -> int:
    """Write and count the rows, gzipped if the name ends in .gz."""
    rows = iter(rows)
    first = list(islice(rows, 1))
    kind = "id" if first and "://" not in first[0].address else "url"
    notes = [f"nlitool manifest {FORMAT}", *(f"{key}: {value}" for key, value in about.items())]
    count = 0
    with replacing(path, kind=MANIFEST) as temporary, temporary.open("wb") as raw:
        # With no name and no time in the gzip header, equal manifests are equal files.
        zipped = temporary.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if zipped else raw as file:
            file.writelines(_line([f"# {note}"]) for note in notes)
            extras = list(first[0].extra) if first else []
            file.write(_line([kind, *list(SPELLINGS)[1:], *extras]))
            for row in chain(first, rows):
                cells = [row.address, row.l1, row.capture, row.hash, row.source, row.record]
                file.write(_line([*cells, *map(row.extra.get, extras)]))
                count += 1
    return count


def _line(cells: Iterable[str | None]) -> bytes:
    plain = (guard_cell(" ".join(cell.split())) if cell else "" for cell in cells)
    return ("\t".join(plain) + "\n").encode()
