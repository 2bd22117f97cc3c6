"""A paper's tables, as the TOML files beside this one give them."""

import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from corpora.errors import UsageError, suggestion
from nlitool.evaluation.options import Protocol, corpus_and_splits
from nlitool.evaluation.repeating import parts_named
from nlitool.evaluation.reproduction.sources import Source
from nlitool.systems.recipes.loading import load_recipe
from nlitool.systems.recipes.recipe import Recipe

PAPERS = Path(__file__).parent


@dataclass(frozen=True)
class RecordedRun:
    """A run as an experiment file gives it. A system that was no recipe has no `settings`."""

    texts: dict[str, Any]
    settings: dict[str, Any] | None
    signature: str


@dataclass(frozen=True)
class Cell:
    """One published figure, and all that it takes to get ours.

    Attributes:
        train, test: The paper's corpora, as `key` or `key:split+split`. With nothing to train on,
            the test corpus is cut into folds.
        largest_l1s: Take only so many of the `l1s`: those that the first corpus has most of.
        only: Keep this one feature group of the recipe.
        tokens_of: The figure is no accuracy, but this corpus's thousands of tokens in the row's L1.
        run: In an experiment file, this takes the place of the fields from `l1s` on.
    """

    table: str
    row: str
    column: str
    published: float
    l1s: str = ""
    train: list[str] = field(default_factory=list)
    test: str = ""
    largest_l1s: int | None = None
    recipe: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    only: str = ""
    stage: str = "plain"
    needs_mrc: bool = False
    tokens_of: str = ""
    run: RecordedRun | None = None

    @property
    def parts(self) -> list[str]:
        if self.run:
            return parts_named(self.run.texts)
        return [self.tokens_of] if self.tokens_of else [self.test, *self.train]

    def corpora(self, known: Collection[str]) -> set[str]:
        return {corpus_and_splits(part, known)[0] for part in self.parts}

    def load_recipe(self, mrc: Path | None, families: dict[str, str]) -> Recipe:
        """It joins the corpora that stand for Lang-8 and the tweets, whatever their families."""
        files = {"features.mrc.file": mrc} if self.needs_mrc else {}
        settings: dict[str, Any] = self.settings | files
        if self.only:
            groups = load_recipe(self.recipe, settings).settings()["features"]
            settings |= {f"features.{name}": False for name in groups if name != self.only}
        joined = load_recipe(self.recipe, settings).settings()["training"]["join_only"]
        settings["training.join_only"] = [families.get(key, key) for key in joined]
        name = f"{self.recipe} table {self.table}: {self.row}"
        return replace(load_recipe(self.recipe, settings), name=name)


@dataclass(frozen=True)
class PaperTable:
    number: str
    title: str
    cells: list[Cell]
    notes: list[str]


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    protocol: Protocol
    sources: dict[str, Source]
    tables: list[PaperTable]
    notes: list[str]
    is_experiment: bool = False

    @property
    def cells(self) -> list[Cell]:
        return [cell for table in self.tables for cell in table.cells]

    @property
    def needed_sources(self) -> dict[str, Source]:
        needed = {key for cell in self.cells for key in cell.corpora(self.sources)}
        return {key: source for key, source in self.sources.items() if key in needed}


def load_paper(name: str, numbers: Iterable[str] = ()) -> Paper:
    """The paper with the tables of these numbers; by default all."""
    known = sorted(path.stem for path in PAPERS.glob("*.toml"))
    if (name := name.lower()) not in known:
        raise UsageError(
            f"There is no paper {name!r}.{suggestion(name, known)} Name {', '.join(known)} "
            "or an experiment file."
        )
    data = tomllib.loads((PAPERS / f"{name}.toml").read_text("utf-8"))
    tables = {table["number"]: _table(data["every_cell"], **table) for table in data["tables"]}
    wanted = [number.lower() for number in numbers] or list(tables)
    if unknown := [number for number in wanted if number not in tables]:
        raise UsageError(f"{name} has no table {unknown[0]}. It has: {', '.join(tables)}.")
    return Paper(
        name,
        data["title"],
        Protocol(**data["protocol"], prior="uniform"),
        {key: Source(key, **facts) for key, facts in data["corpora"].items()},
        [table for number, table in tables.items() if number in wanted],
        data.get("notes", []),
    )


def _table(
    every_cell: dict[str, Any],
    number: str,
    title: str,
    rows: list[dict[str, Any]],
    columns: Iterable[dict[str, Any]] = ({"name": ""},),
    notes: Iterable[str] = (),
    **shared: Any,
) -> PaperTable:
    cells = []
    for row in rows:
        for column, published in zip(columns, row["published"], strict=True):
            facts = every_cell | shared | row | column | {"published": published}
            facts["settings"] = shared.get("settings", {}) | row.get("settings", {})
            cells.append(Cell(number, row["name"], facts.pop("name"), **facts))
    return PaperTable(number, title, cells, list(notes))
