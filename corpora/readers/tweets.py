"""Posts saved from the X API: v1.1, v2, twarc and twarc2."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from corpora.document import Document
from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.records import parse_json
from corpora.files.text import EndsInsideCharacter, read_lines, read_text
from corpora.posts import post_fields, post_text, read_posts, reason_to_leave_out
from corpora.readers.fetched import FETCHED
from corpora.readers.reading import Reading
from corpora.regions import DEFAULT_MAP, region_map

CARD = replace(
    FETCHED["tweets"],
    layout="posts as twarc, twarc2 or the X API (v1.1 or v2) gives them, in JSON or JSON Lines. "
    "For a list of post IDs, use `nlitool fetch tweets --manifest`.",
)
SKIPPED = {"retweet": "retweets", "no_text": "posts with no words of their own"}


def read(reading: Reading) -> Iterator[Document]:
    seen: set[str] = set()
    map_name = reading.options.region_map or DEFAULT_MAP
    l1s = region_map(map_name)
    single = len(reading.members) == 1
    for member in reading.members if single else reading.files(r".*\.(jsonl?|ndjson)"):
        for place, record in _records(reading, member):
            posts = read_posts(record, place)
            if not posts:
                reading.skip("records that hold no post")
            for post in posts:
                if reason := reason_to_leave_out(post):
                    reading.skip(SKIPPED[reason])
                elif post.id in seen:
                    reading.skip("repeats of a post")
                else:
                    seen.add(post.id)
                    label = l1s.get(post.region or "")
                    fields = post_fields(post, None if reading.options.l1 else map_name)
                    yield reading.document(post.id, post_text(post), label, post.writer, **fields)


def _records(reading: Reading, member: Member) -> Iterator[tuple[str, Any]]:
    first = next(filter(None, map(str.strip, read_lines(member))), "{}")
    if not first.startswith(("{", "[")):
        raise reading.wrong_layout()
    if first.startswith("{") and first.endswith("}"):
        return _stream(reading, member)
    whole = parse_json(read_text(member), member.place)
    records = enumerate(whole if isinstance(whole, list) else [whole], 1)
    return ((f"{member.place}, record {number}", record) for number, record in records)


def _stream(reading: Reading, member: Member) -> Iterator[tuple[str, Any]]:
    """JSON Lines, in which a recording may have stopped inside a record."""
    number, cut_lines = 0, []
    try:
        for number, line in enumerate(read_lines(member, newline=None), 1):
            try:
                yield f"{member.place}, line {number}", parse_json(line, member.place, number)
            except NliError:
                if line.startswith("{"):
                    cut_lines.append(number)
                elif not line.isspace():
                    raise
    except EndsInsideCharacter:
        cut_lines.append(number + 1)
    if cut_lines:
        reading.skip("records that were cut off", len(cut_lines))
        reading.note(f"{member.place}, line {cut_lines[0]}: the record is cut off.")
