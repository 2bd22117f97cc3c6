"""What a report holds, and its rendering as one page of HTML."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from nlitool.report.table import Table, TableFormat, cell_text
from nlitool.version import __version__

TABLE_SOURCES = {
    "Markdown": TableFormat.MARKDOWN,
    "LaTeX": TableFormat.LATEX,
    "CSV": TableFormat.CSV,
}


class Figure(NamedTuple):
    """`name` becomes the name of its file. `svg` comes from `charts`, which escapes all text."""

    name: str
    caption: str
    svg: str


class Terms(str):
    """A table cell that lists things which may hold any punctuation. The page boxes each."""

    terms: Sequence[str]

    def __new__(cls, terms: Sequence[str]) -> Self:
        cell = super().__new__(cls, " · ".join(terms))
        cell.terms = terms
        return cell


class Paste(NamedTuple):
    """Text to copy into a paper."""

    title: str
    text: str
    code: bool = False


@dataclass
class Section:
    """A section with nothing but a title and an introduction is left out."""

    title: str
    introduction: str = ""
    warnings: Sequence[str] = ()
    verdict: str = ""
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    pastes: Sequence[Paste] = ()

    def __bool__(self) -> bool:
        return any((self.warnings, self.verdict, self.figures, self.tables, self.pastes))


@dataclass
class Page:
    """`headlines` are pairs of a figure and what it is. `quotes` says that it holds corpus text."""

    title: str
    subject: str
    headlines: list[tuple[str, str]]
    sections: list[Section] = field(default_factory=list)
    quotes: bool = False

    def html(self) -> str:
        environment = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"cell": cell_text, "drawn": Markup, "code_spans": _code_spans}
        return environment.get_template("page.html").render(
            page=self,
            sections=list(filter(None, self.sections)),
            sources=TABLE_SOURCES,
            version=__version__,
        )

    def figure_files(self) -> Iterator[tuple[str, str]]:
        """A distinct, plain file name for each figure, and its SVG."""
        taken = set()
        for figure in (figure for section in self.sections for figure in section.figures):
            name = stem = re.sub(r"[\W_]+", "-", figure.name.lower())[:60].strip("-")
            copy = 1
            while name in taken:
                name = f"{stem}-{(copy := copy + 1)}"
            taken.add(name)
            yield f"{name}.svg", figure.svg


def _code_spans(text: str) -> Markup:
    """What a message puts in backticks, in code type."""
    parts = enumerate(re.split("`([^`]+)`", text))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)
