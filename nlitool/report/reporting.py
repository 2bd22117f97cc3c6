"""Writing a result as one self-contained page, and its figures as files."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from corpora.errors import UsageError
from corpora.files.destination import OutputKind, begins_with, check_writable, replacing
from corpora.options import Option
from corpora.store.connection import Store
from corpora.store.selected import Selected, snapshot
from nlitool.report.citations import bibtex as bibtex_of
from nlitool.report.citations import holds_only_our_entries
from nlitool.report.page import MADE_BY, Page

FIGURE_FORMATS = ("svg", "pdf", "png")
BEGINS_AS_OURS = begins_with(
    rb'<!DOCTYPE html>\s<html lang="en">\s<head>|<\?xml[^>]+>\s+<!DOCTYPE svg|%PDF|\x89PNG'
)


def _is_ours(path: Path) -> bool:
    """An editor that saves a page or a figure writes its first lines anew."""
    return BEGINS_AS_OURS(path) and MADE_BY.encode() in path.read_bytes()


REPORT = OutputKind("a report", _is_ours)
FIGURE = OutputKind("a figure", _is_ours)
BIBLIOGRAPHY = OutputKind("a BibTeX file", holds_only_our_entries)


@dataclass(frozen=True)
class ReportFiles:
    """Making one refuses what could not be written, so make it before a long run."""

    page: Annotated[
        Path | None,
        Option("Also write the results as one web page.", "FILE.html", "Report", ("--report",)),
    ] = None
    figures: Annotated[
        Path | None, Option("Also write each figure here, as SVG, PDF and PNG.", "FOLDER", "Report")
    ] = None
    report_texts: Annotated[bool, Option("Let the page quote the corpora.", group="Report")] = False
    bibtex: Annotated[
        Path | None,
        Option("Also write the citations of the corpora and methods.", "FILE.bib", "Report"),
    ] = None

    def __post_init__(self) -> None:
        if self.page and self.page.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"A report is an HTML file, so call it NAME.html and not {self.page}.")
        for file, kind in ((self.page, REPORT), (self.bibtex, BIBLIOGRAPHY)):
            if file and (file.parent != self.figures or file.exists()):  # that folder will be made
                check_writable(file, kind=kind)
        for place in [self.figures, *self.figures.parents] if self.figures else []:
            if place.exists() and not place.is_dir():
                raise UsageError(f"{place} is a file, but the figures need a folder. Name another.")

    @property
    def is_wanted(self) -> bool:
        return bool(self.page or self.figures or self.bibtex)

    def write_files(
        self, result: Any, store: Store | None, spell_options: Callable[[str], str] = str
    ) -> list[Path]:
        """`spell_options` rewrites the options that messages name, as the command line does."""
        page = _page(result, store, self.report_texts, figures_only=not self.page)
        written = []
        if self.figures:
            self.figures.mkdir(parents=True, exist_ok=True)
        if self.page:
            written.append(_write(self.page, REPORT, page.html(spell_options).encode()))
        if self.bibtex:
            written.append(_write(self.bibtex, BIBLIOGRAPHY, f"{page.citations}\n".encode()))
        if self.figures and page.figures():
            written.append(_write_figures(page, self.figures))
        return written


def write_report(
    result: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    store: Store | None = None,
    figures: str | os.PathLike[str] | None = None,
    bibtex: str | os.PathLike[str] | None = None,
    texts: bool = False,
) -> list[Path]:
    """Write the report of a result, and return the paths that were written.

    A file that is already there is replaced only if nlitool wrote it.

    Args:
        result: What `stats`, `audit`, `crosseval`, `evaluate`, `score` or `runs` returned.
        path: The HTML file. It has no scripts and loads nothing from elsewhere.
        store: The store that scores came from. Their report also audits and counts the corpora.
        figures: A folder in which to write each figure as SVG, PDF and PNG.
        bibtex: A file in which to write the citations.
        texts: Let the page quote the corpora, and show rare features and writers' pseudonyms.
    """
    page, folder, citations = (Path(p).expanduser() if p else None for p in (path, figures, bibtex))
    files = ReportFiles(page, folder, texts, citations)
    if not files.is_wanted:
        raise UsageError("Name a file for the report, a folder for its figures, or both.")
    return files.write_files(result, store)


def _write(path: Path, kind: OutputKind, content: bytes) -> Path:
    with replacing(path, kind=kind) as temporary:
        temporary.write_bytes(content)
    return path


def _write_figures(page: Page, folder: Path) -> Path:
    from nlitool.report.charts import rendered

    drawings = {
        folder / f"{name}.{format}": figure.drawing
        for name, figure in page.figures().items()
        for format in FIGURE_FORMATS
    }
    check_writable(*drawings, kind=FIGURE)
    for path, drawing in drawings.items():
        _write(path, FIGURE, rendered(drawing, path.suffix.lstrip(".")))
    return folder


def _page(result: Any, store: Store | None, texts: bool, figures_only: bool) -> Page:
    # Going by name spares each kind of page the imports of the others.
    kind = type(result).__name__
    if kind in ("Stats", "Audit"):
        from nlitool.report.pages.corpora import audit_page, stats_page

        page = stats_page(result) if kind == "Stats" else audit_page(result, texts)
        page.citations = bibtex_of(["nlitool", *(corpus.source for corpus in result.corpora)])
        return page
    if kind not in ("Evaluation", "RunList") or not result.scores:
        raise UsageError("Only scores, and the results of `stats` and `audit`, have a report.")
    if not store:
        raise UsageError("A report of scores also audits their corpora. Pass their `store`.")
    from nlitool.report.pages.scores import scores_page

    with snapshot(store):
        selected = Selected(store, result.corpora, result.selection) if result.corpora else None
        return scores_page(result, selected, texts, figures_only)
