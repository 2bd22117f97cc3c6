"""The table of commands, and their help pages. A command is a function in this package."""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from keyword import iskeyword
from typing import Any

from typer import Typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from nlitool.cli.options import with_groups_expanded

TYPE = re.compile(r" <(list\S*|str|path)>$|(?<=int) range|(?<=float) range")
LAST_GROUPS = {"Output": 1, "Report": 2, "Cores and clusters": 3}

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
    "Score systems": dict.fromkeys(
        ["crosseval", "evaluate", "score", "runs", "compare", "reproduce"], "evaluating"
    ),
    "Train and use a model": dict.fromkeys(["recipes", "train", "predict", "explain"], "models"),
}
# The function of `fetch lang8` is `fetch_lang8`.
SUBCOMMANDS = {
    "fetch": (
        "Rebuild a web corpus from a list of addresses.",
        ["lang8", "site", "news", "tweets"],
    ),
    "discover": ("Make a list of addresses, if you have none.", ["lang8", "news"]),
}


class OptionsByGroup(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, records in help_records(self, ctx).items():
            with formatter.section(heading):
                formatter.write_dl(records)


def help_records(command: Any, context: Any) -> dict[str, list[tuple[str, str]]]:
    """Each parameter's spelling and help, by heading. The arguments come first."""
    groups = defaultdict(list)
    parameters = sorted(command.get_params(context), key=lambda p: p.param_type_name != "argument")
    for parameter in parameters:
        if record := parameter.get_help_record(context):
            is_argument = parameter.param_type_name == "argument"
            heading = getattr(parameter, "rich_help_panel", None) or "Options"
            groups["Arguments" if is_argument else heading].append(
                (TYPE.sub("", record[0]), record[1])
            )
    return dict(sorted(groups.items(), key=lambda group: LAST_GROUPS.get(group[0], 0)))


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
