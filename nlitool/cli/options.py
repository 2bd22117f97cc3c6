"""How commands get their options, and the options that many of them share.

Beside typer's own parameters, a command may have two kinds that each stand for several options
(see `corpora.options`). One whose type is a dataclass gets an instance of it. One of the type
`Annotated[Keywords, OptionsOf("search")]` gets the keywords to pass on to `nlitool.search`.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

import nlitool
from corpora import options

Db = Annotated[
    Path | None, Option(metavar="FILE", help="The store. By default it is $NLITOOL_DB or nli.db.")
]
Corpora = Annotated[
    list[str] | None, Argument(metavar="CORPUS", help="Corpora in the store; by default all.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Keywords = dict[str, Any]


@dataclass(frozen=True)
class OptionsOf:
    """Names a public function, which is not imported until its command is run."""

    function: str


def _for_typer(declared: options.Declared) -> inspect.Parameter:
    name, kind, default, option = declared
    if option.typed_as:  # If it is not given, the library's own default holds.
        kind, default = option.typed_as | None, None
    # A switch that is off by default needs no form with "no-".
    flags = option.flags or ([f"--{name.replace('_', '-')}"] if default is False else [])
    offered = Option(
        *flags,
        help=option.help,
        metavar=option.metavar,
        min=option.minimum,
        max=option.maximum,
        rich_help_panel=option.group,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, offered]
    )


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it, with one parameter for each option."""
    parameters = []
    groups: dict[str, tuple[Callable[..., Any], list[options.Declared]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        match parameter.annotation, get_args(parameter.annotation):
            case _, (_, OptionsOf(function)):
                groups[name] = dict, options.declared_options(getattr(nlitool, function))
            case type() as group, _ if is_dataclass(group):
                groups[name] = group, options.declared_options(group)
            case _:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
    parameters += [_for_typer(member) for _, members in groups.values() for member in members]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        built = {}
        for name, (build, members) in groups.items():
            keywords = {}
            for member in members:
                if (value := given.pop(member.name)) is not None:
                    keywords[member.name] = member.option.parse(value)
            built[name] = build(**keywords)
        command(**given, **built)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
