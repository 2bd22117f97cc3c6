"""An archive's index of captures, as the Wayback Machine, pywb and Common Crawl write it."""

import json
from typing import NamedTuple

from scrapers.errors import Failed

MAX_INDEX_BYTES = 64 * 2**20


class Capture(NamedTuple):
    """`record` is where Common Crawl keeps it, as FILE@OFFSET+LENGTH."""

    time: str
    url: str
    status: str
    digest: str
    length: int
    record: str | None = None


def _capture(time: str, url: str, status: str, digest: str, length: str) -> Capture:
    if not (time.isascii() and time.isdigit()):
        raise ValueError(time)
    return Capture(time[:14], url, status, digest, int(length) if length.isdecimal() else 0)


def _from_json(line: str) -> Capture:
    row = {name: str(value) for name, value in json.loads(line).items()}
    fields = (row.get(name, "-") for name in ("status", "digest", "length"))
    capture = _capture(row["timestamp"], row["url"], *fields)
    if "filename" in row and "offset" in row:
        return capture._replace(record=f"{row['filename']}@{row['offset']}+{capture.length}")
    return capture


def _from_text(line: str) -> Capture:
    _, time, *url, _, status, digest, length = line.split(" ")
    return _capture(time, "%20".join(url), status, digest, length)


def read_index(body: bytes) -> tuple[list[Capture], str | None]:
    """The captures on a page of the index, and the key to the next page if there is one."""
    text = "\n" + body.decode(errors="replace").replace("\r", "").rstrip()
    rows, _, key = text.partition("\n\n")
    lines = list(filter(None, rows.split("\n")))
    captures: list[Capture] = []
    for line in lines:
        try:
            captures.append(_from_json(line) if line.startswith("{") else _from_text(line))
        except (ValueError, KeyError):
            continue
    if len(captures) * 2 < len(lines):  # a dirty row is usual; an error page is no empty index
        raise Failed("bad_index")
    return captures, key.strip() or None


def likeliest(captures: list[Capture]) -> list[Capture]:
    """One capture of each content with status 200, the longest first: notices are short."""
    sound = {
        capture.digest if capture.digest != "-" else capture.time: capture
        for capture in captures
        if capture.status == "200"
    }
    return sorted(sound.values(), key=lambda capture: (-capture.length, capture.time))
