"""What a report holds, and its rendering as one page of HTML."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup, escape

from nlitool.report.table import Table, cell_text, is_best, is_significant, printable
from nlitool.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.figure import Figure as Drawing

MADE_BY = "Made by nlitool"
"""Every page and figure says this, which is how it is told from a user's own file."""


class Figure(NamedTuple):
    """`name` becomes the name of its files."""

    name: str
    caption: str
    drawing: "Drawing"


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
    citations: str = ""

    def figures(self) -> dict[str, Figure]:
        """Each figure, under a distinct and plain name for its files."""
        named: dict[str, Figure] = {}
        for section in self.sections:
            for figure in section.figures:
                name = stem = re.sub(r"[\W_]+", "-", figure.name.lower())[:60].strip("-")
                copies = 1
                while name in named:
                    copies += 1
                    name = f"{stem}-{copies}"
                named[name] = figure
        return named

    def html(self, spell_options: Callable[[str], str] = str) -> str:
        template = _templates(spell_options).get_template("page.html")
        sections = [section for section in self.sections if section]
        return template.render(page=self, sections=sections, made_by=f"{MADE_BY} {__version__}")


def table_html(table: Table) -> str:
    return _templates(str).get_template("table.html").render(table=table, heading=None)


@cache
def _templates(spell_options: Callable[[str], str]) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_controls,
    )
    environment.filters["cell"] = cell_text
    environment.filters["svg"] = _inline_svg
    environment.filters["spelled"] = spell_options
    environment.filters["message"] = lambda text: _with_code_spans(spell_options(text))
    environment.tests |= {"best": is_best, "significant": is_significant}
    return environment


def _without_controls(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n")))
    return value


def _inline_svg(drawing: "Drawing") -> Markup:
    """matplotlib has escaped the labels. What only a file needs is cut off."""
    from nlitool.report.charts import rendered

    svg = rendered(drawing, "svg").decode().replace("<use xlink:href", "<use href")
    return Markup(re.sub(r"(?s)^.*?(?=<svg)|<metadata>.*?</metadata>", "", svg))


def _with_code_spans(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))
