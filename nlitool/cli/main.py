"""The front door: finds the command, runs it, and turns errors into messages."""

import atexit
import gc
import inspect
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command
from typer.models import CommandInfo

from corpora.errors import NliError
from corpora.store.connection import DatabaseError
from nlitool.cli.help import CommandsByTask, OptionsByGroup
from nlitool.cli.options import with_groups_expanded
from nlitool.cli.output import MessageHandler, say
from nlitool.version import __version__

OBJECTS_BETWEEN_COLLECTIONS = 50_000

# The module in this package that holds each command. Only the one asked for is loaded.
COMMANDS = {
    "demo": ["demo"],
    "fetching": ["fetch", "discover"],
    "rebuilds": ["status", "manifest", "verify"],
    "merging": ["merge"],
    "importing": ["import", "catalog", "get"],
    "translating": ["translate"],
    "exporting": ["export"],
    "analysis": ["stats", "search", "audit", "contrast"],
    "removing": ["remove"],
    "evaluating": ["crosseval", "evaluate", "score"],
    "models": ["train", "predict", "recipes"],
    "experiments": ["runs", "compare", "reproduce"],
    "explaining": ["explain"],
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"nlitool {__version__}")
        raise typer.Exit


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


class DeferredCommand(TyperCommand):
    """Stands for a command until it is run, since making its options imports its work."""

    def __init__(self, info: CommandInfo) -> None:
        assert info.callback
        self.function = info.callback
        self.command_class = OptionsByGroup if info.cls is TyperCommand else info.cls
        super().__init__(info.name or self.function.__name__, help=inspect.getdoc(self.function))

    def built(self) -> Any:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(self.name, cls=self.command_class)(with_groups_expanded(self.function))
        return get_command(app)

    def make_context(self, *arguments: Any, **keywords: Any) -> Any:
        return self.built().make_context(*arguments, **keywords)


def _add_commands(group: Any, app: typer.Typer) -> None:
    for command in app.registered_commands:
        group.add_command(DeferredCommand(command))
    for nested in app.registered_groups:
        inner: Any = nested.typer_instance
        subgroup = TyperGroup(
            name=nested.name, help=inner.info.help, no_args_is_help=True, rich_markup_mode=None
        )
        _add_commands(subgroup, inner)
        group.add_command(subgroup)


def build_app(command: str | None = None) -> Any:
    app = typer.Typer(
        callback=_root,
        cls=CommandsByTask,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    root = get_command(app)
    modules = [module for module, commands in COMMANDS.items() if command in commands]
    for module in modules or COMMANDS:
        _add_commands(root, import_module(f"nlitool.cli.{module}").app)
    return root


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
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _set_up_process()
    log = logging.getLogger("nlitool")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        build_app(next(iter(arguments), None))(arguments, prog_name="nlitool")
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
