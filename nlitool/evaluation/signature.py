"""The line that tells two people whether their numbers are comparable."""

from collections.abc import Mapping

from nlitool.evaluation.systems import System
from nlitool.recipes.recipe import Recipe
from nlitool.version import __version__


def parser_of(system: System) -> str | None:
    if not isinstance(system, Recipe) or not system.needs_parser:
        return None
    from nlitool.annotate.model import parser_version

    return parser_version(system.prepare.parser)


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_spelled(item)}" for key, item in value.items()) or "default"
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def sign(system: System, **facts: object) -> str:
    fields = {"recipe": f"{system.name.split()[0]}#{system.hash}", **facts}
    fields |= {"parser": parser_of(system) or "none", "version": __version__}
    return "|".join(f"{name}:{_spelled(value)}" for name, value in fields.items())
