"""Where a report may be written."""

from pathlib import Path

from corpora.errors import UsageError
from corpora.files.destination import check_writable


def check_destinations(page: Path | None, figures: Path | None) -> None:
    """The page's suffix is required so that a slip cannot replace a store or a corpus file."""
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is an HTML file, and {page} is not. Give --report NAME.html.")
    if page and page.parent != figures:  # that folder is made if need be
        check_writable(page)
    if figures and figures.exists() and not figures.is_dir():
        raise UsageError(f"{figures} is a file. Give --figures a folder.")
