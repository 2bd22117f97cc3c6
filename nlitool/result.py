"""What every call that reports something returns."""

from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from nlitool.report.table import Table


class Result:
    """A result holds numbers. These methods only hand it to `report`, which presents it."""

    def to_json(self) -> dict[str, Any]:
        """The result as the command's JSON output has it; by default, the dataclass's fields."""
        return json_fields(self)

    def tables(self) -> "list[Table]":
        """The tables that the command prints."""
        from nlitool.report.presenting import presenter

        return presenter(self, "tables")(self)

    def to_frame(self) -> "DataFrame":
        """The main table as a pandas DataFrame."""
        from nlitool.report.presenting import frame_of

        return frame_of(self)

    def _repr_html_(self) -> str:
        return "\n".join(table._repr_html_() for table in self.tables())


def json_fields(record: Any) -> dict[str, Any]:
    """The fields of a dataclass or a named tuple, as JSON values."""
    names = [field.name for field in fields(record)] if is_dataclass(record) else record._fields
    return {name: as_json(getattr(record, name)) for name in names}


def as_json(value: Any) -> Any:
    """Plain lists, dictionaries, strings and numbers. A value with its own `to_json` uses that."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if is_dataclass(value) or hasattr(value, "_fields"):
        return json_fields(value)
    match value:
        case dict():
            return {key: as_json(item) for key, item in value.items()}
        case list() | tuple():
            return [as_json(item) for item in value]
        case Enum():
            return value.value
        case Path():
            return str(value)
    return value
