"""Results as tables, and tables as text, Markdown, CSV and LaTeX."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

Cell = str | int | float | None


class TableFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CSV = "csv"
    LATEX = "latex"


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: list[str] = field(default_factory=list)

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows)

    def render(self, format: TableFormat | str = TableFormat.TEXT) -> str:
        return RENDERERS[TableFormat(format)](self)


class Result(Protocol):
    """What every reporting call returns."""

    def to_json(self) -> dict[str, Any]: ...

    def tables(self) -> list[Table]: ...


def cell_text(cell: Cell) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, float):
        return f"{cell:,.1f}"
    return "-" if cell is None else re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", cell)


def as_text(table: Table, width: int | None = None) -> str:
    """With a `width`, prose is wrapped, and figures too many for a line go on in a block below."""
    lines = [[cell_text(cell) for cell in row] for row in (table.columns, *table.rows)]
    lines = _wrapped(lines, width) if width else lines
    widths = _widths(lines)
    pads = [str.rjust if table.is_numeric(i) else str.ljust for i in range(len(widths))]
    lines.insert(1, ["-" * own for own in widths])
    is_figures = 2 * pads.count(str.rjust) > len(pads)
    blocks = (
        "\n".join("  ".join(pads[i](line[i], widths[i]) for i in own).rstrip() for line in lines)
        for own in _blocks(widths, width if is_figures else None)
    )
    notes = list(map(cell_text, table.notes))
    if width:
        notes = [line for note in notes for line in _wrap(note, width)]
    return "\n".join([cell_text(table.title), "\n\n".join(blocks), *notes])


def _widths(lines: list[list[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*lines, strict=True)]


def _wrapped(lines: list[list[str]], width: int) -> list[list[str]]:
    """Where one column of prose makes the table too wide, its cells take several lines."""
    widths = _widths(lines)
    *others, widest = sorted(widths)
    room = max(width - sum(others) - 2 * len(others), width // 3)
    if widest <= room or max(others, default=0) > width // 3:
        return lines
    column, (header, *rows) = widths.index(widest), lines
    return [header] + [
        [part if place == column else cell * (not number) for place, cell in enumerate(row)]
        for row in rows
        for number, part in enumerate(_wrap(row[column], room) or [""])
    ]


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(
        text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _blocks(widths: list[int], width: int | None) -> list[list[int]]:
    """The columns of each block. Each starts with the first."""
    blocks = [[0]]
    for column in range(1, len(widths)):
        needed = sum(widths[own] + 2 for own in blocks[-1]) + widths[column]
        if width and needed > width and blocks[-1][1:]:
            blocks.append([0])
        blocks[-1].append(column)
    return blocks


def _markdown(table: Table) -> str:
    def escape(cell: Cell) -> str:
        return re.sub(r"([\\|*_`<>\[\]&])", r"\\\1", cell_text(cell))

    rule = ["---:" if table.is_numeric(i) else "---" for i in range(len(table.columns))]
    lines = [map(escape, table.columns), rule, *(map(escape, row) for row in table.rows)]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([f"**{escape(table.title)}**", body, *map(escape, table.notes)])


def _csv(table: Table) -> str:
    from corpora.spreadsheet import guard_cell

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [guard_cell(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return out.getvalue().rstrip("\n")


LATEX_SPECIALS = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"[": "{[}", "*": "{*}", "→": r"$\rightarrow$", "–": "--", "±": r"$\pm$", "†": r"\dag{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _latex(table: Table) -> str:
    def escape(cell: Cell) -> str:
        return cell_text(cell).translate(LATEX_SPECIALS)

    def line(row: Sequence[Cell]) -> str:
        return " & ".join(map(escape, row)) + r" \\"

    footnotes = [note for note in table.notes if note.startswith("†")]
    alignment = "".join("r" if table.is_numeric(i) else "l" for i in range(len(table.columns)))
    return "\n".join(
        [
            r"\begin{table}\centering % needs booktabs",
            rf"\begin{{tabular}}{{{alignment}}}\toprule",
            line(table.columns) + r" \midrule",
            *map(line, table.rows),
            r"\bottomrule\end{tabular}",
            rf"\caption{{{escape('. '.join([table.title, *footnotes]))}}}",
            *(f"% {cell_text(note)}" for note in table.notes),
            r"\end{table}",
        ]
    )


RENDERERS = {
    TableFormat.TEXT: as_text,
    TableFormat.MARKDOWN: _markdown,
    TableFormat.CSV: _csv,
    TableFormat.LATEX: _latex,
}
