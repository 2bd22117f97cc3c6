"""A paper's tables, as the TOML files beside this one give them, and its corpora in the store."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from corpora.document import Document
from corpora.errors import UsageError, suggestion
from corpora.l1 import L1, find_l1
from corpora.regions import region_l1
from corpora.selection import Selection, corpus_and_splits
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, find_corpora
from corpora.store.selected import Selected, fingerprint
from nlitool.evaluation.options import Protocol
from nlitool.evaluation.repeating import parts_named
from nlitool.systems.recipes.loading import load_recipe
from nlitool.systems.recipes.recipe import Recipe

EVERYTHING = Selection(include_flagged=True)

PAPERS = Path(__file__).parent


@dataclass(frozen=True)
class Source:
    """A corpus as a paper used it. Flagged documents are taken, except `without` these flags.

    Attributes:
        key: The source and, unless `family` says otherwise, the family to look for.
        documents: How many the paper had, where it says.
        region_map: Labels the documents that know their region, whatever labelled them before.
        fingerprint: Of its labelled texts, in an experiment file.
    """

    key: str
    title: str
    family: str = ""
    translated: bool = False
    documents: int | None = None
    l1s: str = ""
    map_l1: dict[str, str] = field(default_factory=dict)
    region_map: str = ""
    without: list[str] = field(default_factory=list)
    fingerprint: str = ""

    def find(self, store: Store) -> Corpus | None:
        """Of several, the one from this very source, then of this name, then the largest."""
        if self.fingerprint:
            corpora = sorted(find_corpora(store), key=lambda corpus: corpus.name != self.key)
            same = (c for c in corpora if fingerprint(self.read(store, c)) == self.fingerprint)
            return next(same, None) or next((c for c in corpora if c.name == self.key), None)

        def fitness(corpus: Corpus) -> tuple[bool, bool, int]:
            size = len(Selected(store, [corpus.name], EVERYTHING))
            return corpus.source == self.key, corpus.name == self.key, size

        candidates = [
            corpus
            for corpus in find_corpora(store)
            if corpus.source == self.key or corpus.family == (self.family or self.key)
            if (corpus.source == "translation") == self.translated
        ]
        return max(candidates, key=fitness, default=None)

    def read(self, store: Store, corpus: Corpus) -> Iterator[Document]:
        rules = Selection(l1s=self.l1s, map_l1=self.map_l1)
        for document in Selected(store, [corpus.name], EVERYTHING):
            l1 = L1(document.l1, document.l1_code) if document.l1 and document.l1_code else None
            if self.region_map and (region := document.metadata.get("region")):
                l1 = find_l1(region_l1(region, self.region_map))
            if l1 and rules.takes(l1) and set(self.without).isdisjoint(document.flags):
                document.l1, document.l1_code = rules.relabel(l1)
                yield document


@dataclass
class Holding:
    """The store's labelled documents of one source."""

    corpus: Corpus
    documents: list[Document]

    @cached_property
    def tokens(self) -> Counter[str | None]:
        """By L1."""
        tokens: Counter[str | None] = Counter()
        for document in self.documents:
            tokens[document.l1] += document.tokens
        return tokens

    @cached_property
    def splits(self) -> set[str]:
        return {document.split.lower() for document in self.documents if document.split}


def choose_corpora(
    store: Store, sources: Mapping[str, Source], use: Mapping[str, str]
) -> dict[str, Corpus | None]:
    keys = {key.lower(): key for key in sources}
    named = {
        keys.get(key.lower(), key): find_corpora(store, [name])[0] for key, name in use.items()
    }
    if unknown := named.keys() - sources.keys():
        raise UsageError(f"`use=` names {min(unknown)!r}; the paper has: {', '.join(sources)}.")
    chosen = {key: named.get(key) or source.find(store) for key, source in sources.items()}
    for corpus, times in Counter(filter(None, chosen.values())).items():
        if times > 1:
            raise UsageError(f"{corpus.name} stands for two of the paper's corpora. Change `use=`.")
    return chosen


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
