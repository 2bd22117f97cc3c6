"""An experiment file: kept runs, written so that a colleague can rerun them as a paper's tables."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from corpora.errors import NliError, UsageError
from corpora.files.destination import OutputKind, begins_with, replacing
from corpora.files.text import read_text
from corpora.selection import corpus_and_splits
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.selected import Selected, fingerprint
from nlitool.evaluation.options import Protocol
from nlitool.evaluation.repeating import description_of, parts_named
from nlitool.evaluation.reproduction.paper import (
    EVERYTHING,
    Cell,
    Paper,
    PaperTable,
    RecordedRun,
    Source,
)
from nlitool.evaluation.results import Score
from nlitool.evaluation.run_list import RunList
from nlitool.systems.recipes.loading import FILE_OPTIONS
from nlitool.systems.recipes.recipe import SYSTEMS

FORMAT = 1
HEADER = "# An nlitool experiment. `nlitool reproduce FILE` reruns it. It holds no text.\n"
EXPERIMENT = OutputKind("an experiment file", begins_with(rb"# An nlitool experiment\."))


def write_experiment(runs: RunList, path: str | os.PathLike[str], *, store: Store) -> None:
    """Write what a colleague needs to rerun some kept runs: recipes, protocols and figures."""
    if not runs.chosen:
        raise UsageError("Name the runs to write. `nlitool runs` lists their numbers.")
    entries = list(map(_entry, runs.scores))
    parts = (part for entry in entries for part in parts_named(entry["texts"]))
    known, corpora = [corpus.name for corpus in find_corpora(store)], {}
    for corpus in find_corpora(store, [corpus_and_splits(part, known)[0] for part in parts]):
        documents = [d for d in Selected(store, [corpus.name], EVERYTHING) if d.l1]
        corpora[corpus.name] = {
            "title": f"{corpus.name} (read as {corpus.source})",
            "family": corpus.family,
            "documents": len(documents),
            "fingerprint": fingerprint(documents),
        }
    tables = {"experiment": FORMAT, "corpora": corpora, "runs": entries}
    with replacing(path, kind=EXPERIMENT) as temporary:
        temporary.write_text(HEADER + tomli_w.dumps(tables), "utf-8")


def _entry(score: Score) -> dict[str, Any]:
    if "whole_test" not in score.protocol:
        raise NliError(
            f"Run {score.run} is from an earlier nlitool, which kept too little. Rerun it."
        )
    if not score.measures:
        raise NliError(f"Run {score.run} tested texts with no labels, so it has no figure.")
    entry = {
        "recipe": score.recipe,
        "signature": score.signature,
        "accuracy": {stage: measures.accuracy for stage, measures in score.measures.items()},
        "texts": description_of(score.train, score.test, score.setting, score.protocol),
    }
    settings = score.settings
    is_recipe = settings.get("system") in SYSTEMS or isinstance(settings.get("features"), dict)
    return entry | ({"settings": _with_files_in(Path(), settings)} if is_recipe else {})


def _with_files_in(folder: Path, value: Any, key: str = "") -> Any:
    """A recipe's files go beside the experiment file, so that it names no folder of its writer."""
    if key == "python" and isinstance(value, Mapping) and "object" in value:
        module, _, name = value["object"].rpartition(":")
        return {**value, "object": f"{Path(module).name}:{name}", "folder": str(folder)}
    if key == "arguments":  # they are another program's, whatever their names
        return value
    if isinstance(value, Mapping):
        return {k: _with_files_in(folder, item, k) for k, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_with_files_in(folder, item) for item in value]
    return str(folder / Path(value).name) if key in FILE_OPTIONS else value


def load_experiment(path: Path) -> Paper:
    """The experiment as a paper with a table for each stage: systems by pairs of corpora."""
    try:
        data = tomllib.loads(read_text(path))
        if data["experiment"] > FORMAT:
            raise NliError(f"{path} was written by a later nlitool. Upgrade nlitool.")
        cells: dict[str, list[Cell]] = {}
        for entry in data["runs"]:
            texts, settings = entry["texts"], entry.get("settings")
            run = RecordedRun(
                texts, settings and _with_files_in(path.parent, settings), entry["signature"]
            )
            column = f"{'+'.join(texts['train'])} → {texts['test']}"
            for stage, accuracy in entry["accuracy"].items():
                cell = Cell(stage, entry["recipe"], column, float(accuracy), stage=stage, run=run)
                cells.setdefault(stage, []).append(cell)
        sources = {key: Source(key, **facts) for key, facts in data["corpora"].items()}
        needed = {key for cell in cells["plain"] for key in cell.corpora(sources)}
        if unknown := needed - sources.keys():
            raise KeyError(f"corpora.{min(unknown)}")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise NliError(
            f"{path} is no experiment file, or is damaged ({error}). Write one with `nlitool runs "
            "N` and its option `experiment=`."
        ) from None
    tables = [PaperTable(stage, f"Stage {stage}", some, []) for stage, some in cells.items()]
    return Paper(path.name, path.name, Protocol(), sources, tables, [], is_experiment=True)
