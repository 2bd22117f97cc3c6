"""Keeping a spreadsheet from running a cell, in a way that can be undone."""

import re
from collections.abc import Iterable
from typing import Any

# Spreadsheets in East Asian locales also run the full-width signs.
SIGNS = "=+-@\t\r＝＋－＠"
RUNNABLE = re.compile(f"'*[{re.escape(SIGNS)}]")
FIRST_CHARACTERS = frozenset("'" + SIGNS)


def guard_cell(cell: str) -> str:
    return "'" + cell if RUNNABLE.match(cell) else cell


def guard_row(row: Iterable[Any]) -> list[Any]:
    return [
        guard_cell(cell) if cell and isinstance(cell, str) and cell[0] in FIRST_CHARACTERS else cell
        for cell in row
    ]


def unguard_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and RUNNABLE.match(cell) else cell
