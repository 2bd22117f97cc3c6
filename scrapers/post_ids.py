"""A manifest's rows as posts: their IDs and their regions."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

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
# An ID ends in a counter of the posts in one millisecond. Where that is 0, a double holds the ID
# exactly. These shares of true IDs are set high, so that a true list is not refused.
EXACT_SHARE, EARLY_EXACT_SHARE, PADDED_SHARE = 0.6, 0.9, 0.1
FIRST_ID_OF_2015 = 550_000_000_000_000_000
SPARED_SHARE = 0.02  # of a rounded list, as where someone has added a few IDs by hand
ODDS_TO_REFUSE, ODDS_TO_WARN = 10_000, 50
BY_REGION = "l1_from_region"

log = logging.getLogger("nlitool")


def post_id(address: str) -> str | None:
    """From an ID or a post's URL. An apostrophe or ="" is how people keep an ID from rounding."""
    link = POST_URL.match(address)
    id = link[1] if link else address.strip("'=\" ")
    return id if ID.fullmatch(id) and int(id) < 2**63 else None


def _check_rounding(lines: Mapping[int, int], place: str) -> None:
    """Judge a whole list, since any one ID that looks rounded may be a true one.

    `lines` has the line of each ID that is too long for a double to be sure to hold it.
    """
    cut_ids, doubles = [], 0
    log_odds = 0.0  # that the list went through a double, against that it did not
    for id in lines:
        digits = len(str(id))
        cut = round(id, SPREADSHEET_DIGITS - digits)
        if digits > SPREADSHEET_DIGITS + 1 and id in (cut, int(float(cut))):
            cut_ids.append(id)
        chance = EXACT_SHARE if id >= FIRST_ID_OF_2015 else EARLY_EXACT_SHARE
        if id == int(float(id)):
            doubles += 1
            log_odds += math.log((1 - SPARED_SHARE) / chance)
        elif id == Decimal(repr(float(id))):  # as JavaScript prints a double
            doubles += 1
            log_odds += math.log((1 - SPARED_SHARE) / PADDED_SHARE)
        else:
            log_odds += math.log(SPARED_SHARE / (1 - chance))
    if len(cut_ids) > len(lines) / 10:
        evidence = (
            f"{place}: {len(cut_ids):,} of {len(lines):,} IDs, such as {cut_ids[0]} on line "
            f"{lines[cut_ids[0]]}, have only 15 digits that count"
        )
        if len(cut_ids) > len(lines) / 2:
            raise NliError(f"{evidence}, so they have been rounded. {ROUNDING_ADVICE}")
        log.warning(f"{evidence}. If they were rounded, they will pass for deleted.")
    evidence = (
        f"{place}: {doubles:,} of {len(lines):,} IDs are floating-point numbers, as only about "
        "half of true IDs are"
    )
    if log_odds > math.log(ODDS_TO_REFUSE):
        raise NliError(
            f"{evidence}, so they have been rounded. R, pandas and JavaScript do that when they "
            "read IDs as numbers. Use the original list, or read its IDs as text."
        )
    if log_odds > math.log(ODDS_TO_WARN):
        log.warning(f"{evidence}. If they were rounded, they will pass for deleted.")


def checked_rows(rows: Iterable[Row], place: str, region_map: str) -> Iterator[Row]:
    """The rows with their regions as codes, and with the region's L1 where they have none.

    After the last row, this raises if the IDs have been rounded.
    """
    long_ids: dict[int, int] = {}
    for row in rows:
        where = f"{place}, line {row.line}"
        if ROUNDED.fullmatch(row.address):
            raise NliError(f"{where}: the ID {row.address} has been rounded. {ROUNDING_ADVICE}")
        if id := post_id(row.address):
            row.address = id  # a post's URL holds its writer's name
            if int(id) > 2**53:
                long_ids.setdefault(int(id), row.line)
        yield _labelled(row, where, region_map)
    _check_rounding(long_ids, place)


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
