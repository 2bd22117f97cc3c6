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
    """With a `width`, notes are wrapped, and figures too many for a line go on in a block below."""
    lines = [[cell_text(cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if table.is_numeric(i) else str.ljust for i in range(len(widths))]
    lines.insert(1, ["-" * own for own in widths])
    blocks = (
        "\n".join("  ".join(pads[i](line[i], widths[i]) for i in own).rstrip() for line in lines)
        for own in _blocks(widths, width)
    )
    notes = list(map(cell_text, table.notes))
    if width:
        wrapper = textwrap.TextWrapper(width, "", "  ", break_long_words=False)
        wrapper.break_on_hyphens = False
        notes = list(map(wrapper.fill, notes))
    return "\n".join([cell_text(table.title), "\n\n".join(blocks), *notes])


def _blocks(widths: list[int], width: int | None) -> list[list[int]]:
    """The columns of each block. Each starts with the first, and passages are not parted."""
    blocks = [[0]]
    for column in range(1, len(widths)):
        needed = sum(widths[own] + 2 for own in blocks[-1]) + widths[column]
        if width and needed > width and max(widths) < width / 2:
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
