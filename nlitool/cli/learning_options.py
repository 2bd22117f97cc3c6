"""Options shared by the commands that train."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from corpora.options import Option
from nlitool.cli.options import offered
from nlitool.evaluation.options import PRIOR, SYSTEM

Prior = Annotated[str | None, offered(PRIOR)]
MinTexts = Annotated[int, typer.Option(min=1, help="Leave out an L1 that has fewer texts.")]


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
