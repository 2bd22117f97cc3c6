"""A recipe: how texts are prepared, the system that scores them, and how scores are adapted."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from corpora.errors import NliError, suggestion
from nlitool.features.prepare import Preparation
from nlitool.systems.adaptation import Adaptation
from nlitool.systems.settings import Mistake, known_keys, read_section
from nlitool.systems.system import BaseSystem

SYSTEMS = {
    "linear": "linear.system:LinearSystem",
    "chat": "chat.system:ChatSystem",
    "finetune": "finetune:FinetuneSystem",
    "python": "python:OwnSystem",
    "combination": "combination:CombinationSystem",
}
"""What `system = NAME` chooses. Each class names its `TABLES`, and is made by `from_tables`."""
COMMON_KEYS = ["description", "system", "prepare", "adaptation", "sweep"]


@dataclass(frozen=True)
class Recipe:
    """A system with the steps before and after it. `load_recipe` makes one from a name or file."""

    name: str
    system: BaseSystem
    prepare: Preparation = field(default_factory=Preparation)
    adaptation: Adaptation = field(default_factory=Adaptation)
    description: str = ""

    def settings(self) -> dict[str, Any]:
        """Every setting spelled out, in the shape of a recipe file."""
        settings = self.system.settings()
        return {**settings, "prepare": asdict(self.prepare), "adaptation": asdict(self.adaptation)}

    @cached_property
    def hash(self) -> str:
        """Of the settings and the contents of the files that they name."""
        spelled = json.dumps(self.settings(), sort_keys=True, default=_file_hash)
        return hashlib.sha256(spelled.encode()).hexdigest()[:10]

    def to_json(self) -> dict[str, Any]:
        heading = {"name": self.name, "description": self.description, "hash": self.hash}
        return heading | self.settings()

    def masked(self) -> "Recipe":
        return replace(self, name=f"{self.name} masked", prepare=self.prepare.masking())


def _file_hash(value: object) -> str:
    if not isinstance(value, Path):
        raise NliError(f"A system's identity must hold JSON values only, and has {value!r}.")
    with value.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_recipe(
    name: str, tables: Mapping[str, Any], place: str, *, may_run_code: bool = False
) -> Recipe:
    """The recipe that a file's tables describe, or an error that says what is wrong with them."""
    try:
        if not may_run_code and names_code(tables):
            raise Mistake("it names Python code to run, which only a recipe file may do.")
        return read_recipe(name, tables)
    except Mistake as mistake:
        raise NliError(f"{place}: {mistake}") from None


def read_recipe(name: str, tables: Mapping[str, Any]) -> Recipe:
    if (kind := _kind(tables)) not in SYSTEMS:
        raise Mistake(
            f"there is no system {kind!r}.{suggestion(kind, SYSTEMS)} The systems are: "
            f"{', '.join(SYSTEMS)}."
        )
    system_class = resolve_name(f"nlitool.systems.{SYSTEMS[kind]}")
    tables = known_keys("", tables, [*COMMON_KEYS, *system_class.TABLES])
    prepare = read_section(tables, "prepare", Preparation)
    adaptation = read_section(tables, "adaptation", Adaptation)
    system = system_class.from_tables(tables, prepare)
    return Recipe(name, system, prepare, adaptation, str(tables.get("description", "")))


def _kind(tables: Mapping[str, Any]) -> str:
    return str(tables.get("system", "linear")).lower()


def names_code(tables: Any) -> bool:
    """At any depth, since the members of a combination are recipes too."""
    if not isinstance(tables, Mapping):
        return False
    return _kind(tables) == "python" or any(map(names_code, tables.values()))
