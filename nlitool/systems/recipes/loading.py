"""Finding a recipe by name or file, with what it is based on, changed settings and sweeps."""

import hashlib
import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from corpora.errors import NliError, UsageError, suggestion
from corpora.files.text import read_text
from nlitool.result import Result
from nlitool.systems.python import OwnSystem, as_system
from nlitool.systems.recipes.recipe import Recipe, check_recipe
from nlitool.systems.system import BaseSystem, System

BUNDLED = Path(__file__).parent
DEEPEST_BASE = 10
MOST_VARIANTS = 1000
FILE_OPTIONS = ("file", "trees")
LONGEST_VALUE_IN_NAME = 60
NOT_IN_NAMES = ("chat.url", "chat.key_variable", "chat.parallel", "chat.timeout")

Tables = dict[str, Any]
RecipeSource = str | os.PathLike[str]
AnyRecipe = RecipeSource | Recipe | System
"""A recipe's name or file, a `Recipe`, a `System` or a scikit-learn classifier."""


def recipe_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


@dataclass
class RecipeList(Result):
    recipes: list[Recipe]


def list_recipes(source: RecipeSource | None = None) -> RecipeList:
    """The recipe of this name or file, with each variant of its sweep; by default all bundled."""
    sources = [source] if source else recipe_names()
    return RecipeList([recipe for each in sources for recipe in load_recipes(each)])


def load_recipes(
    source: AnyRecipe = "default", settings: Mapping[str, Any] | None = None
) -> list[Recipe]:
    """The recipe, or each variant that its `[sweep]` lists. `settings` has dotted keys."""
    if not isinstance(source, str | os.PathLike):
        if settings:
            raise UsageError("`settings=` changes a recipe that is given by name or file.")
        return [_recipe_of(source)]
    path = _find(source, Path())
    written, settings = _read(path), settings or {}
    tables = _changed(written, settings)
    place = f"recipe {path.stem}" if path.parent == BUNDLED else str(path)
    name = [path.stem, *_changes_made(written, settings, place)]
    return [
        check_recipe(" ".join(name + label), _changed(tables, changes), place, may_run_code=True)
        for label, changes in _variants(tables.get("sweep", {}), place, tables.get("features", {}))
    ]


def _changes_made(written: Tables, settings: Mapping[str, Any], place: str) -> list[str]:
    """A changed recipe must not pass for the one that it is named after."""
    usual = dotted(written)
    if settings:
        with suppress(NliError):  # the settings may be what completes it
            recipe = check_recipe("", written, place, may_run_code=True)
            usual |= dotted(_merged({}, recipe.settings()))
    return [
        _label(key, value)
        for key, value in settings.items()
        if usual.get(key.lower()) != value and not key.lower().endswith(NOT_IN_NAMES)
    ]


def _label(key: str, value: Any) -> str:
    text = " ".join(str(value).split())
    if len(text) > LONGEST_VALUE_IN_NAME:
        text = f"{text[:20]}...#{hashlib.sha256(str(value).encode()).hexdigest()[:6]}"
    return f"{key}={text}"


def _recipe_of(given: Any) -> Recipe:
    if hasattr(given, "load_recipe"):  # a RecipeClassifier, which need not leave the engine
        return given.load_recipe()
    if isinstance(given, Recipe):
        return replace(given, system=_recipe_of(given.system).system)
    if (system := as_system(given)) is None:
        raise UsageError(f"{given!r} is neither a recipe, a System nor a scikit-learn estimator.")
    name = getattr(system, "name", type(given).__name__)
    return Recipe(name, system if isinstance(system, BaseSystem) else OwnSystem(system))


def load_recipe(source: AnyRecipe = "default", settings: Mapping[str, Any] | None = None) -> Recipe:
    """One recipe: a bundled one by name, or a TOML file. `settings` has dotted keys."""
    first, *others = load_recipes(source, settings)
    if others:
        raise NliError(
            f"{source} sweeps {len(others) + 1} variants, and one is needed here. Choose one with "
            "`nlitool crosseval`, and take [sweep] out."
        )
    return first


def parse_settings(assignments: Iterable[str]) -> Tables:
    """Read `classifier.C=2`. The value is TOML, or else plain text."""
    settings = {}
    for assignment in assignments:
        key, equals, value = map(str.strip, assignment.partition("="))
        if not key or not equals:
            raise UsageError(f"{assignment!r} is no setting. Write it like classifier.C=2.")
        try:
            settings[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key] = {"true": True, "false": False}.get(value.lower(), value)
    return settings


def _find(source: RecipeSource, folder: Path) -> Path:
    name = os.fspath(source)
    if name.lower() in recipe_names():
        return BUNDLED / f"{name.lower()}.toml"
    if not (path := folder / Path(name).expanduser()).is_file():
        raise UsageError(
            f"{name!r} is neither a recipe nor a file.{suggestion(name, recipe_names())} "
            f"The recipes are: {', '.join(recipe_names())}."
        )
    return path


def _read(path: Path, depth: int = 0) -> Tables:
    text = path.read_text("utf-8") if path.parent == BUNDLED else read_text(path)
    try:
        parsed = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NliError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, true and false are in "
            "lower case, and a Windows path needs 'single' quotes."
        ) from None
    return _completed(_merged({}, parsed), path, depth)


def _completed(tables: Tables, path: Path, depth: int) -> Tables:
    """A recipe or a member with what it is based on. Its paths start from its file's folder."""
    if depth > DEEPEST_BASE:
        raise NliError(
            f"{path}: based_on or members go round in a circle, or over {DEEPEST_BASE} deep."
        )
    if isinstance(python := tables.get("python"), dict) and "object" in python:
        python["folder"] = str(path.parent / str(python.get("folder", "")))
    members = tables.get("members")
    for name, member in members.items() if isinstance(members, dict) else ():
        if isinstance(member, dict):
            tables["members"][name] = _completed(member, path, depth + 1)
    features = tables.get("features")
    for group in features.values() if isinstance(features, dict) else ():
        for option in FILE_OPTIONS if isinstance(group, dict) else ():
            if isinstance(group.get(option), str):
                group[option] = path.parent / Path(group[option]).expanduser()
    if (base := tables.pop("based_on", None)) is None:
        return tables
    return _merged(_read(_find(str(base), path.parent), depth + 1), tables)


def _merged(
    base: Mapping[str, Any], changes: Mapping[str, Any], keeps_case: bool = False
) -> Tables:
    """Tables are merged key by key, and other values are replaced.

    Keys may have any letter case, but those of `arguments` go to other programs as they are.
    """
    merged = dict(base)
    for key, value in changes.items():
        key = key if keeps_case or ".arguments." in key else key.lower()
        if isinstance(value, Mapping):
            old = merged[key] if isinstance(merged.get(key), Mapping) else {}
            value = _merged(old, value, keeps_case or key == "arguments")
        merged[key] = value
    return merged


def _changed(tables: Tables, settings: Mapping[str, Any]) -> Tables:
    for key, value in settings.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        tables = _merged(tables, value)
    return tables


def dotted(table: Any, prefix: str = "") -> Tables:
    if not isinstance(table, Mapping):
        return {prefix[:-1]: table}
    return {k: v for key in table for k, v in dotted(table[key], f"{prefix}{key}.").items()}


def _variants(sweep: Any, place: str, features: Any) -> list[tuple[list[str], Tables]]:
    """Each combination of the swept values, whole and without each group to ablate."""
    swept = dotted(sweep)
    for key, values in swept.items():
        if not isinstance(values, list) or not values:
            raise NliError(f"{place}: sweep.{key} must be a list of values, such as [1, 2].")
    ablated = [str(name).lower() for name in swept.pop("ablate", [])]
    if unknown := [name for name in ablated if name not in features]:
        raise NliError(f"{place}: sweep.ablate names {unknown[0]!r}, which is no feature group.")
    if prod(map(len, swept.values())) * (len(ablated) + 1) > MOST_VARIANTS:
        raise NliError(f"{place} sweeps over {MOST_VARIANTS:,} variants. List fewer values.")
    variants = []
    for values in product(*swept.values()):
        changes = dict(zip(swept, values, strict=True))
        label = [_label(key, value) for key, value in changes.items()]
        variants.append((label, changes))
        variants += [([*label, f"-{n}"], changes | {f"features.{n}": False}) for n in ablated]
    return variants
