"""A manifest's rows as posts: their IDs and their regions."""

import logging
import re
from collections.abc import Iterable, Iterator

from corpora.errors import NliError
from corpora.l1 import find_l1, is_blank, l1_suggestion
from corpora.manifest import Row
from corpora.posts import ID, ROUNDED, ROUNDING_ADVICE
from corpora.regions import find_region, region_l1

POST_URL = re.compile(
    r"(?:https?://)?(?:(?:www|mobile)\.)?(?:x|twitter)\.com/(?:#!/)?[\w/]{1,40}/status(?:es)?/(\d+)",
    re.IGNORECASE,
)
SPREADSHEET_DIGITS = 15
BY_REGION = "l1_from_region"

log = logging.getLogger("nlitool")


def post_id(row: Row) -> str | None:
    """From an ID or a post's URL. An apostrophe or ="" is how people keep an ID from rounding."""
    link = POST_URL.match(row.address)
    id = link[1] if link else row.address.strip("'=\" ")
    return id if ID.fullmatch(id) and int(id) < 2**63 else None


def _looks_rounded(id: str) -> bool:
    rounded = round(int(id), SPREADSHEET_DIGITS - len(id))
    return int(id) in (rounded, int(float(rounded)))


def checked_rows(rows: Iterable[Row], place: str, region_map: str) -> Iterator[Row]:
    """The rows with their regions as codes, and with the region's L1 where they have none.

    A few true IDs in a thousand end in zeros, so it takes most of a list to prove rounding.
    """
    long_ids, suspects, first = 0, 0, ""
    for row in rows:
        where = f"{place}, line {row.line}"
        if ROUNDED.fullmatch(row.address):
            raise NliError(f"{where}: the ID {row.address} has been rounded. {ROUNDING_ADVICE}")
        id = post_id(row) or ""
        row.address = id or row.address  # a post's URL holds its writer's name
        if len(id) > SPREADSHEET_DIGITS + 1:
            long_ids += 1
            if _looks_rounded(id):
                suspects, first = suspects + 1, first or f"{id} on line {row.line}"
        yield _labelled(row, where, region_map)
    evidence = f"{suspects:,} of {long_ids:,} IDs, such as {first}, have only 15 digits that count"
    if suspects > long_ids / 2:
        raise NliError(f"{place}: {evidence}, so they have been rounded. {ROUNDING_ADVICE}")
    if suspects > long_ids / 10:
        log.warning(f"{place}: {evidence}. If they were rounded, they will pass for deleted.")


def _labelled(row: Row, where: str, region_map: str) -> Row:
    written = row.extra.get("region")
    if row.l1 and not find_l1(row.l1):
        if written or not find_region(row.l1):
            raise NliError(f"{where}: {row.l1[:40]!r} is no language.{l1_suggestion(row.l1[:40])}")
        written, row.l1 = row.l1, None  # the second column of a list with no header
    row.extra = {}
    if not is_blank(written):
        if not (region := find_region(written)):
            raise NliError(
                f"{where}: {written!r:.40} is no region of India. Give a GeoNames code such as 07 "
                "or a state's name; or an l1 column instead."
            )
        row.extra = {"region": region}
        if not row.l1:  # so that the posts that are lost are counted by L1 too
            row.l1 = region_l1(region, region_map)
            row.extra[BY_REGION] = row.l1 or ""
    return row


def listed_l1(row: Row) -> str | None:
    """The L1 that the manifest itself gave, and not one that came from its region."""
    return None if row.extra.get(BY_REGION) in (row.l1, "") else row.l1
