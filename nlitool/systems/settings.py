"""Checking the tables of a recipe file against the parameters of a dataclass or function."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from corpora.errors import suggestion

Section = TypeVar("Section")

KINDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text in quotes",
    "object": "a table",
}


class Mistake(Exception):
    """A setting that is wrong, before it is known which file holds it."""


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {key: parameter for key, parameter in parameters.items() if key != "batch"}


def as_table(where: str, table: Any) -> Mapping[str, Any]:
    if not isinstance(table, Mapping):
        raise Mistake(f"{where} must be a table. Write [{where}] on a line of its own.")
    return table


def known_keys(where: str, table: Any, known: list[str]) -> dict[str, Any]:
    spellings = {key.lower(): key for key in known}
    found = {}
    for key, value in as_table(where, table).items():
        if not (spelled := spellings.get(key.lower().replace("-", "_"))):
            raise Mistake(
                f"{f'[{where}]' if where else 'a recipe'} has no setting {key!r}."
                f"{suggestion(key, known)} It has: {', '.join(known)}."
            )
        found[spelled] = value
    return found


def read_table(where: str, table: Any, function: Callable[..., Any]) -> dict[str, Any]:
    """The table's values, checked against the parameters of a function or dataclass."""
    parameters = parameters_of(function)
    return {
        key: read_value(f"{where}.{key}", value, parameters[key].annotation)
        for key, value in known_keys(where, table, list(parameters)).items()
    }


def read_section(tables: Mapping[str, Any], name: str, kind: type[Section]) -> Section:
    """A recipe's table of this name as a dataclass, whose defaults fill in what it lacks."""
    return kind(**read_table(name, tables.get(name, {}), kind))


def read_value(where: str, value: Any, annotation: Any) -> Any:
    adapter = _adapter(annotation)
    for spelling in _spellings(value):
        # Strict JSON reads a path from text, but no number from text or from true.
        with suppress(ValidationError):
            checked = adapter.validate_json(json.dumps(spelling, default=str), strict=True)
            return _existing_file(where, checked) if isinstance(checked, Path) else checked
    raise Mistake(f"{where} is {value!r}; it must be {_expected(adapter.json_schema())}.")


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config={"allow_inf_nan": False})


def _spellings(value: Any) -> list[Any]:
    """A choice may have any letter case and either dash, and a list of one needs no brackets."""
    lower = value.lower() if isinstance(value, str) else None
    choices = [lower.replace("_", "-"), lower.replace("-", "_")] if lower else []
    return [value, *choices, [value]]


def _existing_file(where: str, path: Path) -> Path:
    if not (path := path.expanduser()).is_file():
        raise Mistake(f"{where} names {path}, which is no file.")
    return path.absolute()


def _expected(schema: dict[str, Any]) -> str:
    """A JSON schema in words."""
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return f"one of: {', '.join(map(str, schema['enum']))}"
    if "items" in schema:
        return f"a list in which each item is {_expected(schema['items'])}"
    kind = KINDS.get(schema.get("type", ""), "something else")
    if "minimum" in schema and "maximum" in schema:
        return f"{kind} from {schema['minimum']:g} to {schema['maximum']:g}"
    return kind
