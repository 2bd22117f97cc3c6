"""The objects in a JSON or JSON Lines file."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic_core import from_json

from corpora.errors import NliError
from corpora.files.member import Member
from corpora.files.text import read_lines, read_text


def parse_json(text: str, place: str, first_line: int = 1) -> Any:
    try:
        try:
            return from_json(text, cache_strings="keys")  # orjson would round long ids
        except ValueError:  # the slower parser takes control characters and half characters
            return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise NliError(
            f"{place}, line {line}: not JSON ({error.msg}, at character {error.colno}). Mend the "
            "line, or save the file again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise NliError(
            f"{place}, line {first_line}: nested too deeply, or with an endless number. Mend it."
        ) from error


def read_json_lines(member: Member, newline: str | None = None) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_lines(member, newline), 1):
        if not line.isspace():
            yield number, parse_json(line, member.place, number)


def _records_in(value: Any) -> list[Any]:
    """A list of records; or an object that wraps one, or holds columns, or is one record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if "text" not in value:
        if "columns" in value and "data" in value:
            return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
        for part in parts:
            if part and isinstance(part, list) and isinstance(part[0], dict):
                return part
    if parts and all(isinstance(part, list) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=False)]
    if parts and all(isinstance(part, dict) for part in parts):
        if "text" in value:
            return [{name: value[name].get(row) for name in value} for row in value["text"]]
        return [{"id": key} | record for key, record in value.items()]
    return [value]


def read_records(member: Member) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, or with its position where the file is one JSON value."""
    top = list(islice(filter(None, map(str.strip, read_lines(member))), 2))
    if not top or (len(top) == 2 and top[0].startswith("{") and top[0].endswith("}")):
        values = read_json_lines(member)
    else:
        values = enumerate(_records_in(parse_json(read_text(member), member.place)), 1)
    for number, value in values:
        if not isinstance(value, dict):
            raise NliError(
                f"{member.place}, record {number}: expected an object such as "
                '{"l1": "Korean", "text": "..."}.'
            )
        yield number, value
