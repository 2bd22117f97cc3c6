"""The table of commands. A command is a function in one of this package's modules."""

import inspect
from collections.abc import Callable
from importlib import import_module
from keyword import iskeyword
from typing import Any

from typer import Typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from nlitool.cli.help import OptionsByGroup
from nlitool.cli.options import with_groups_expanded

# Under each heading of the help: the commands, and the module that holds each.
COMMANDS = {
    "Start here": {"demo": "demo"},
    "Rebuild a corpus from the web": dict.fromkeys(
        ["fetch", "discover", "status", "verify", "manifest"], "fetching"
    ),
    "Bring corpora in and out": {
        "import": "importing",
        "catalog": "importing",
        "get": "importing",
        "translate": "translating",
        "merge": "merging",
        "export": "exporting",
        "remove": "removing",
    },
    "Look at the texts": dict.fromkeys(["stats", "search", "audit", "contrast"], "analysis"),
    "Score systems": {
        "crosseval": "evaluating",
        "evaluate": "evaluating",
        "score": "evaluating",
        "runs": "experiments",
        "compare": "experiments",
        "reproduce": "experiments",
    },
    "Train and use a model": {
        "recipes": "models",
        "train": "models",
        "predict": "models",
        "explain": "explaining",
    },
}
# The function of `fetch lang8` is `fetch_lang8`.
SUBCOMMANDS = {
    "fetch": (
        "Rebuild a web corpus from a list of addresses.",
        ["lang8", "site", "news", "tweets"],
    ),
    "discover": ("Make a list of addresses, if you have none.", ["lang8", "news"]),
}


class DeferredCommand(TyperCommand):
    """Stands for a command until it is run, since making its options imports its work."""

    def __init__(self, name: str, module: str, function: str) -> None:
        super().__init__(name)
        self.module, self.function = f"nlitool.cli.{module}", function

    def _load(self) -> Callable[..., None]:
        return getattr(import_module(self.module), self.function)

    def get_short_help_str(self, limit: int = 45) -> str:
        self.help = inspect.getdoc(self._load())
        return super().get_short_help_str(limit)

    def built(self) -> Any:
        command_class = getattr(import_module(self.module), "COMMAND_CLASS", OptionsByGroup)
        app = Typer(add_completion=False, rich_markup_mode=None)
        app.command(self.name, cls=command_class)(with_groups_expanded(self._load()))
        return get_command(app)

    def make_context(self, *arguments: Any, **keywords: Any) -> Any:
        return self.built().make_context(*arguments, **keywords)


def _command(name: str, module: str) -> TyperCommand | TyperGroup:
    if name not in SUBCOMMANDS:
        return DeferredCommand(name, module, f"{name}_" if iskeyword(name) else name)
    help, words = SUBCOMMANDS[name]
    commands = [DeferredCommand(word, module, f"{name}_{word}") for word in words]
    return TyperGroup(
        name=name, commands=commands, help=help, no_args_is_help=True, rich_markup_mode=None
    )


class AllCommands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for modules in COMMANDS.values():
            for name, module in modules.items():
                self.add_command(_command(name, module))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in COMMANDS.items():
            rows = [(name.ljust(9), self.commands[name].get_short_help_str(85)) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)
