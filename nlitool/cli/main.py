"""The front door: finds the command, runs it, and turns errors into messages."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from typing import Annotated

import typer

from corpora.errors import NliError
from corpora.store.connection import DatabaseError
from nlitool.cli.commands import AllCommands
from nlitool.cli.output import MessageHandler, say
from nlitool.version import __version__

OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    cls=AllCommands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"nlitool {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    db: Annotated[
        str | None, typer.Option(metavar="FILE", help="The store; commands take this too.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Rebuild learner corpora, and evaluate native language identification across them."""
    if db:
        os.environ["NLITOOL_DB"] = db


def _set_up_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console may lack a character, but a file or a pipe must lose none.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # `Workers` fills the cores
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end as with Ctrl-C
    # Imports and documents make many objects and little garbage, and at exit none need be sought.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> None:
    _set_up_process()
    log = logging.getLogger("nlitool")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="nlitool")
    except NliError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_status)
    except DatabaseError as error:
        say(f"Error: the store says: {error}. What was committed before is safe.")
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        say(f"Error: {place}{error.strerror or error}.")
        sys.exit(1)
