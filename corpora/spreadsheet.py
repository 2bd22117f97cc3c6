"""Keeping a spreadsheet from running a cell, in a way that can be undone."""

import re

# Spreadsheets in East Asian locales also run the full-width signs.
RUNNABLE = re.compile(r"'*[=+\-@\t\r＝＋－＠]")


def guard_cell(cell: str) -> str:
    return "'" + cell if RUNNABLE.match(cell) else cell


def unguard_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and RUNNABLE.match(cell) else cell
