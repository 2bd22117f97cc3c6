"""How a fetching command runs and ends, and which command it prints for going on."""

import shlex
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from corpora.errors import UsageError
from corpora.store.connection import Store
from nlitool.cli.help import OptionsByGroup
from nlitool.cli.output import Output, progress_bar, say

if TYPE_CHECKING:
    from nlitool.rebuilding.fetching import Fetched

UNFINISHED = 3
BUNDLED = "(bundled)"


class FetchCommand(OptionsByGroup):
    """Lets --manifest stand without a file, as `BUNDLED`, and keeps the words for `resume`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        if ("--manifest", "") in pairwise(args) or "--manifest=" in args:
            raise UsageError("--manifest got an empty name. Is a shell variable unset?")
        filled = [
            f"{word}={BUNDLED}" if word == "--manifest" and following.startswith("-") else word
            for word, following in pairwise([*args, "-"])
        ]
        return super().parse_args(ctx, filled)


def _command_without(context: typer.Context, option: str, *added: str) -> str:
    typed = context.meta["typed"]
    words = [
        word
        for before, word in pairwise(["", *typed])
        if option not in (before, word.partition("=")[0])
    ]
    if db := context.find_root().params.get("db"):
        words = ["--db", db, *words]
    return f"{context.command_path} {shlex.join([*words, *added])}".rstrip()


def resume(context: typer.Context, spent: str = "--retry", *added: str) -> typer.Exit:
    """Print the command that goes on, and return the exit to raise.

    It lacks the option `spent`: --retry would ask again for rows that have just been settled.
    """
    say(f"To go on, run: {_command_without(context, spent, *added)}")
    return typer.Exit(UNFINISHED)


def run_fetch(
    context: typer.Context,
    fetch: Callable[..., "Fetched"],
    db: Path | None,
    output: Output,
    create: bool,
) -> "Fetched":
    """Call `fetch` on the store and show its account. Exit with status 3 if rows are left."""
    try:
        with Store(db, create=create) as store, progress_bar("Fetching") as progress:
            result = fetch(store, progress=progress)
    except KeyboardInterrupt:
        say("Interrupted. What was fetched is in the store.")
        raise resume(context) from None
    output.show(result)
    for cause in result.stopped:
        say(f"Stopped early. {cause}")
    if result.left:
        say(f"Rows that are failed or pending: {result.left:,}.")
        raise resume(context)
    if result.sample and result.sample.rows_left:
        say(f"To fetch the rest, run: {_command_without(context, '--sample')}")
    return result
