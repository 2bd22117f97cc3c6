"""The options that choose a system, which the commands that train share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from corpora.options import Option
from nlitool.evaluation.options import SYSTEM


@dataclass(frozen=True)
class Method:
    """A recipe with its changed settings."""

    recipe: Annotated[
        str, Option("The system to use. `nlitool recipes` lists the names.", "NAME|FILE", SYSTEM)
    ] = "default"
    set: Annotated[
        Sequence[str],
        Option(
            "Change one of the recipe's settings, as in classifier.C=2.",
            "KEY=VALUE",
            SYSTEM,
            typed_as=list[str],
        ),
    ] = ()
    no_join: Annotated[bool, Option("Do not join short training texts.", group=SYSTEM)] = False

    @property
    def settings(self) -> dict[str, Any]:
        from nlitool.systems.recipes.loading import parse_settings

        return parse_settings(self.set) | ({"training.join": 0} if self.no_join else {})
