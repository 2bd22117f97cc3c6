"""Excel and Parquet files, whose libraries need to seek."""

import io
import logging
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any

from corpora.errors import NliError
from corpora.files.header import Line
from corpora.files.member import DAMAGE, Member, reporting_damage

log = logging.getLogger("nlitool")


def _seekable(member: Member) -> IO[bytes]:
    file = member.open()
    if file.seekable():
        return file
    file.close()
    return io.BytesIO(member.read_bytes())


def cell_text(value: Any) -> str:
    """A cell as its owner sees it: 7 and not 7.0, a date with no midnight."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def read_sheets(member: Member) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each visible sheet's name and rows."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Iterator[Line]:
        sheet.reset_dimensions()
        with reporting_damage(member.place, SyntaxError, ValueError):
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [unescape(cell_text(value)) for value in row]

    with _seekable(member) as file:
        try:
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(file, read_only=True, data_only=True)
        except (*DAMAGE, KeyError, SyntaxError, ValueError) as error:
            raise NliError(
                f"{member.place} is no Excel workbook that can be read. Save it as .xlsx or CSV."
            ) from error
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, rows(sheet)
            else:
                log.warning(f"Skipped the hidden sheet {sheet.title} of {member.place}.")


def read_parquet(member: Member) -> Iterator[tuple[int, dict[str, Any]]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with _seekable(member) as file, reporting_damage(member.place, pyarrow.ArrowException):
        parquet = ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        batches = parquet.iter_batches(1024, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
