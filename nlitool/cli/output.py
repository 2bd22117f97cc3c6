"""Results go to standard output; messages, questions and progress to standard error."""

import json
import logging
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated, Any

import typer

from corpora.errors import NliError
from corpora.options import Option
from corpora.progress import Progress
from nlitool.report.table import Table, TableFormat, as_text, printable
from nlitool.result import Result

SECONDS_BETWEEN_LOG_LINES = 10
OPTION_IN_MESSAGE = re.compile(r"`([a-z][a-z0-9_]*)=([^`]*)`")
FLAG_NAMES = {
    "settings": "set",
    "files": "from",
    "crawls": "crawl",
    "all_rows": "all",
    "map_labels": "map-label",
}

_live_bars: list[Any] = []


def with_flags(message: str) -> str:
    """Spell the options that a message names as the command line does."""

    def flag(mention: re.Match[str]) -> str:
        name, value = FLAG_NAMES.get(mention[1], mention[1]).replace("_", "-"), mention[2]
        if value in ("", "True", "False"):
            return f"--no-{name}" if value == "False" else f"--{name}"
        return f"--{name} " + value.strip('"')

    return OPTION_IN_MESSAGE.sub(flag, message)


def say(message: str) -> None:
    lines = map(printable, with_flags(message).split("\n"))
    print("\n".join(lines), file=sys.stderr)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@dataclass(frozen=True)
class Output:
    json: Annotated[bool, Option("Print JSON in place of tables.", group="Output")] = False
    table_format: Annotated[TableFormat, Option("How to print tables.", group="Output")] = (
        TableFormat.TEXT
    )

    def show(self, result: Result) -> None:
        if self.json:
            print(json.dumps(result.to_json(), indent=2, default=str))
        elif tables := result.tables():
            print("\n\n".join(map(self._rendered, tables)))
            if self.table_format == TableFormat.CSV:  # which has no room for notes
                for note in dict.fromkeys(
                    note for table in tables for note in (*table.legend, *table.notes)
                ):
                    say(note)

    def _rendered(self, table: Table) -> str:
        table = replace(table, notes=list(map(with_flags, table.notes)))
        if self.table_format == TableFormat.TEXT and sys.stdout and sys.stdout.isatty():
            return as_text(table, shutil.get_terminal_size().columns)
        return table.render(self.table_format)


def agrees(question: str, yes: bool) -> bool:
    """Whether the user agrees, now or with --yes. They see the question either way."""
    if yes:
        say(f"{question} Agreed with --yes.")
        return True
    for bar in _live_bars:  # which would draw over the question
        bar.stop()
    try:
        return typer.confirm(with_flags(question), err=True)
    except (RuntimeError, OSError):  # Typer's Abort, or no standard input at all
        say("")
        return False
    finally:
        for bar in _live_bars:
            bar.start()


def confirm(question: str, yes: bool = False) -> None:
    """Go on only if the user agrees."""
    if not yes and not agrees(question, yes):
        raise NliError("Not confirmed, so nothing was done. Answer y, or add --yes.")


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A live bar on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _logged_progress(description)
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        _live_bars.append(bar)
        try:
            yield lambda done, total: bar.update(task, completed=done, total=total)
        finally:
            _live_bars.remove(bar)


def _logged_progress(description: str) -> Progress:
    last_line = started = time.monotonic()
    first: tuple[int, int | None] | None = None

    def report(done: int, total: int | None) -> None:
        nonlocal first, last_line, started
        now = time.monotonic()
        if first is None or total != first[1] or done < first[0]:  # a new step has begun
            first, started = (done, total), now
        if now - last_line < SECONDS_BETWEEN_LOG_LINES:
            return
        last_line, line = now, f"{description}: {done:,}" + (f" of {total:,}" if total else "")
        if total and done > first[0]:
            left = timedelta(seconds=round((now - started) * (total - done) / (done - first[0])))
            line += f", about {left} left"
        say(line)

    return report
