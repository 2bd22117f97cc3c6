"""Our figure for each cell of a paper's or an experiment's tables, or what the store lacks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from corpora.errors import NliError, UsageError
from corpora.grouping import grouped
from corpora.l1 import parse_l1s
from corpora.options import Option
from corpora.progress import Progress, silent
from corpora.selection import corpus_and_splits, listed_names, parse_pairs
from corpora.store.connection import Store
from nlitool.evaluation.evaluating import resources_for
from nlitool.evaluation.options import Agreement
from nlitool.evaluation.pairs import Pair
from nlitool.evaluation.partition import NotScorable, Partition
from nlitool.evaluation.pool import Part, Pool
from nlitool.evaluation.repeating import partition_from
from nlitool.evaluation.reproduction.experiment_file import load_experiment
from nlitool.evaluation.reproduction.paper import (
    EVERYTHING,
    Cell,
    Holding,
    Paper,
    RecordedRun,
    choose_corpora,
    load_paper,
)
from nlitool.evaluation.results import CONTROLS, Score, signature_fields
from nlitool.evaluation.running import Runner
from nlitool.parallel import Workers
from nlitool.result import Result
from nlitool.systems.recipes.recipe import Recipe, check_recipe, names_code
from nlitool.systems.system import Resources

TABLES = Option(
    "Rerun only these tables of the paper.",
    "N,...",
    flags=("--table",),
    typed_as=list[str],
    parse=listed_names,
)
USE = Option(
    "Use your corpus in place of one of the paper's, as in lang8=mine.",
    "KEY=CORPUS",
    typed_as=list[str],
    parse=lambda typed: parse_pairs(",".join(typed), "`use=`", "lang8=mine"),
)
MRC = Option("Your copy of mrc2.dct, the MRC Psycholinguistic Database.", "FILE", typed_as=Path)


@dataclass
class Figure:
    """`ours` is None where the store `lacks` something. `absent_l1s` make it an easier task."""

    cell: Cell
    lacks: list[str]
    ours: float | None = None
    score: Score | None = None
    absent_l1s: list[str] = field(default_factory=list)

    @property
    def same(self) -> bool | None:
        """For a figure of an experiment file that was rerun, whether it came out the same."""
        if not self.cell.run or self.ours is None:
            return None
        return isclose(self.ours, self.cell.published, abs_tol=1e-6)

    @property
    def changed(self) -> list[str]:
        """The fields in which our signature differs from that in the experiment file."""
        if not self.cell.run or not self.score:
            return []
        theirs, ours = signature_fields(self.cell.run.signature), self.score.signed
        return [name for name in theirs | ours if theirs.get(name) != ours.get(name)]

    def to_json(self) -> dict[str, Any]:
        found = {key: getattr(self.cell, key) for key in ("table", "row", "column", "published")}
        found |= {"ours": self.ours, "lacks": self.lacks, "absent_l1s": self.absent_l1s}
        found |= {"same": self.same, "changed": self.changed} if self.cell.run else {}
        of_run = ("run", "l1s", "texts", "training_texts", "signature") if self.score else ()
        return found | {key: getattr(self.score, key) for key in of_run}


@dataclass
class Reproduction(Result):
    paper: Paper
    holdings: Mapping[str, Holding]
    figures: list[Figure]

    @property
    def same(self) -> bool | None:
        """For an experiment file, whether every figure was rerun and came out the same."""
        return all(figure.same for figure in self.figures) if self.paper.is_experiment else None

    def corpora(self) -> list[dict[str, Any]]:
        return [
            {
                "key": key,
                "title": source.title,
                "corpus": holding.corpus.name if holding else None,
                "documents": len(holding.documents) if holding else None,
                "published_documents": source.documents,
            }
            for key, source in self.paper.needed_sources.items()
            for holding in [self.holdings.get(key)]
        ]

    def to_json(self) -> dict[str, Any]:
        figures = [figure.to_json() for figure in self.figures]
        found = {"paper": self.paper.name, "corpora": self.corpora(), "figures": figures}
        return found | ({"same": self.same} if self.paper.is_experiment else {})


def reproduce(
    store: Store,
    paper: str | os.PathLike[str],
    tables: Annotated[int | str | Iterable[int | str], TABLES] = (),
    *,
    use: Annotated[Mapping[str, str] | None, USE] = None,
    mrc: Annotated[str | os.PathLike[str] | None, MRC] = None,
    yes: Agreement = False,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Reproduction:
    """Rerun each figure of a paper or an experiment file that the store has the corpora for.

    Args:
        paper: "brooke2013", "bykh2013", or a file that `write_experiment` wrote.
        use: In Python, a dictionary such as `{"lang8": "mine"}`. The other corpora are found by
            their texts, source or family.
        yes: Agree, or give a function that asks, where an experiment runs Python code or sends
            texts away.
    """
    numbers = list(map(str, [tables] if isinstance(tables, int | str) else tables))
    if (path := Path(paper).expanduser()).suffix == ".toml" or path.is_file():
        if numbers:
            raise UsageError("An experiment file is rerun whole, so name no table.")
        found = load_experiment(path)
    else:
        found = load_paper(str(paper), numbers)
    norms = Path(mrc).expanduser() if mrc else None
    if norms and not norms.is_file():
        raise NliError(f"`mrc=` names {norms}, which is no file. Name your copy of mrc2.dct.")
    holdings = {
        key: Holding(corpus, list(found.sources[key].read(store, corpus)))
        for key, corpus in choose_corpora(store, found.sources, use or {}).items()
        if corpus and key in found.needed_sources
    }
    resources = resources_for(store, workers, progress, yes)
    return Reproduction(found, holdings, Rerun(store, found, holdings, norms, resources).figures())


class Task(NamedTuple):
    figure: Figure
    partition: Partition
    recipe: Recipe


@dataclass
class Rerun:
    store: Store
    paper: Paper
    holdings: Mapping[str, Holding]
    mrc: Path | None
    resources: Resources
    _partitions: dict[object, Partition] = field(default_factory=dict)
    _recipes: dict[str, Recipe] = field(default_factory=dict)

    def figures(self) -> list[Figure]:
        figures = [
            Figure(cell, list(dict.fromkeys(self._lacks(cell)))) for cell in self.paper.cells
        ]
        tasks = []
        for figure in (figure for figure in figures if not figure.lacks):
            if (cell := figure.cell).tokens_of:
                figure.ours = self.holdings[cell.tokens_of].tokens[cell.row] / 1000
                continue
            try:
                tasks.append(Task(figure, self._partition(cell), self._recipe(cell)))
            except NotScorable:
                figure.lacks.append("two L1s to train and test on")
        for batch in self._batches(tasks):
            self._run(batch)
        return figures

    def _lacks(self, cell: Cell) -> Iterator[str]:
        for part in cell.parts:
            key, splits = corpus_and_splits(part, self.paper.sources)
            title, holding = self.paper.sources[key].title, self.holdings.get(key)
            if not holding:
                yield title
            elif not holding.documents and not cell.run:
                yield f"labelled {title}"
            elif holding.documents:
                absent = (split for split in splits if split not in holding.splits)
                yield from (f"{title}'s labelled {split} split" for split in absent)
        if cell.needs_mrc and not self.mrc:
            yield "the MRC database"
        if cell.run and not cell.run.settings:
            yield "its system, which was no recipe"

    def _part(self, name: str) -> Part:
        key, splits = corpus_and_splits(name, self.paper.sources)
        return Part(self.holdings[key].corpus, splits)

    @cached_property
    def _pool(self) -> Pool:
        return Pool((d for each in self.holdings.values() for d in each.documents), EVERYTHING)

    def _partition(self, cell: Cell) -> Partition:
        if cell.run:
            if (key := str(cell.run.texts)) not in self._partitions:
                self._partitions[key] = self._recorded_partition(cell.run)
            return self._partitions[key]
        if (pair := self._pair(cell)) not in self._partitions:
            self._partitions[pair] = Partition(self._pool, pair, self.paper.protocol)
        return self._partitions[pair]

    def _recorded_partition(self, run: RecordedRun) -> Partition:
        try:
            return partition_from(self.store, run.texts, lambda name: str(self._part(name)))
        except (KeyError, TypeError, AttributeError) as error:
            raise NliError(f"{self.paper.name} is damaged ({error}). Ask for it again.") from None

    def _pair(self, cell: Cell) -> Pair:
        train, test = tuple(map(self._part, cell.train)), self._part(cell.test)
        l1s = [l1.name for l1 in parse_l1s(cell.l1s)]
        if cell.largest_l1s:
            first, _ = corpus_and_splits([*cell.train, cell.test][0], self.paper.sources)
            tokens = self.holdings[first].tokens
            l1s = sorted(l1s, key=lambda l1: -tokens[l1])[: cell.largest_l1s]
        is_target = [part.corpus == test.corpus for part in train]
        setting = "closed" if all(is_target) else "open-2" if any(is_target) else "open-1"
        return Pair(train, test, setting, "none" if train else "writer", True, tuple(sorted(l1s)))

    def _recipe(self, cell: Cell) -> Recipe:
        if not (settings := cell.run and cell.run.settings):
            keys = cell.corpora(self.paper.sources)
            families = {key: self.holdings[key].corpus.family for key in keys}
            return cell.load_recipe(self.mrc, families)
        if (key := f"{cell.row}{settings}") not in self._recipes:
            question = f"{self.paper.name} runs Python code that it names, as {cell.row}. Run it?"
            if names_code(settings) and not self.resources.confirm(question):
                raise NliError("Nothing was run. If you trust that code, agree with `yes=True`.")
            self._recipes[key] = check_recipe(
                cell.row, settings, self.paper.name, may_run_code=True
            )
        return self._recipes[key]

    def _batches(self, tasks: list[Task]) -> Iterable[list[Task]]:
        """A paper's runs share a matrix, but for features that only closed runs use: those are not
        taken from the other corpora, which are far larger. An experiment's runs are made singly."""
        if self.paper.is_experiment:
            return grouped(tasks, lambda task: id(task.figure.cell.run)).values()
        is_open = [task for task in tasks if task.partition.pair.setting != "closed"]
        everywhere = {group for task in is_open for group in _groups(task.recipe)}
        return grouped(tasks, lambda task: everywhere >= _groups(task.recipe)).values()

    def _run(self, tasks: list[Task]) -> None:
        """A paper's kept runs are reused. An experiment is truly run again."""
        recipes: dict[Partition, dict[str, Recipe]] = defaultdict(dict)
        for _, partition, recipe in tasks:
            recipes[partition].setdefault(recipe.hash, recipe)
        stages = {task.figure.cell.stage for task in tasks}
        controls = [control for control in CONTROLS if control in stages]
        pool, resume = tasks[0].partition.pool, not self.paper.is_experiment
        runner = Runner(self.store, pool, self.resources, controls, resume)
        scores = runner.run({partition: list(some.values()) for partition, some in recipes.items()})
        keys = [(partition, key) for partition, some in recipes.items() for key in some]
        found = dict(zip(keys, scores, strict=True))
        for figure, partition, recipe in tasks:
            figure.score = score = found[partition, recipe.hash]
            figure.ours = score.accuracy_at(figure.cell.stage)
            figure.absent_l1s = [l1 for l1 in partition.pair.l1s if l1 not in score.l1s]
            if figure.ours is None:
                figure.lacks.append("enough test texts to adapt")


def _groups(recipe: Recipe) -> set[str]:
    """Its feature groups, without the settings that only weigh their features."""
    weighting = ("idf", "cutoff", "weight", "separate")
    return {
        str({key: value for key, value in group.items() if key not in weighting})
        for group in recipe.settings()["features"].values()
    }
