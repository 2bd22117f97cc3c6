"""Systems that run elsewhere: writing their training and test sets, and scoring what comes back."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NoReturn

import numpy as np
import orjson

from corpora.errors import NliError, UsageError
from corpora.files.destination import replacing
from corpora.options import Option
from corpora.sampling import numbered
from corpora.store.connection import Store
from nlitool.evaluation.breakdown import break_down, checked_key
from nlitool.evaluation.options import BY, RunOptions
from nlitool.evaluation.partition import Partition
from nlitool.evaluation.prediction_files import read_predictions
from nlitool.evaluation.repeating import description_of, partition_from
from nlitool.evaluation.results import Evaluation
from nlitool.evaluation.runs import keep
from nlitool.evaluation.scoring import add_predictions, blank_scores, pooled, protocol_facts
from nlitool.evaluation.signature import texts_hash
from nlitool.features.prepare import Preparation, prepare_texts
from nlitool.systems.adaptation import with_shares
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import BaseSystem, Resources, Rows

log = logging.getLogger("nlitool")

DESCRIPTION = "split.json"
"""The file that says how a subfolder's texts were chosen. It holds no label of a test text."""


def export_splits(
    partitions: Sequence[Partition], options: RunOptions, resources: Resources
) -> None:
    unusable = ("controls", "by", "adapt_on", "background")
    if given := [name for name in unusable if getattr(options, name)]:
        raise UsageError(f"`export_splits=` trains nothing, so leave out `{given[0]}=`.")
    pool, texts = partitions[0].pool, [d.text for d in partitions[0].pool.documents]
    if options.masked:
        texts = prepare_texts(pool.documents, Preparation().masking(), resources.extractor)
    with replacing(options.export_splits or "", folder=True) as root:
        for partition in partitions:
            pair = partition.pair
            train = [str(part) for part in pair.trained_on]
            facts = description_of(train, str(pair.test), pair.setting, protocol_facts(partition))
            facts |= {"texts": texts_hash(partition), "masked": bool(options.masked)}
            for number, fold in enumerate(partition.folds):
                folder = _new_subfolder(root, partition, number)
                for role, rows in (("train", fold.train), ("test", fold.test)):
                    _write_set(folder / f"{role}.jsonl", partition, number, rows, texts)
                described = facts | {"fold": number, "choices": partition.l1s}
                (folder / DESCRIPTION).write_text(json.dumps(described, indent=2), "utf-8")
    count = sum(len(partition.folds) for partition in partitions)
    log.info(
        f"Wrote a subfolder for each pair or fold to {options.export_splits}: {count:,} in all. "
        "Give `nlitool score` a subfolder with your predictions for its test.jsonl."
    )


def _new_subfolder(root: Path, partition: Partition, fold: int) -> Path:
    pair = partition.pair
    name = f"{'+'.join(map(str, pair.trained_on))}--{pair.test}"
    name = re.sub(r"[^\w+-]", "_", name)[:150]
    name += f"--{pair.train_size}-texts" if pair.train_size else ""
    if (count := len(partition.folds)) > 1:
        name += f"--fold-{fold + 1:0{len(str(count))}}"
    while (root / name).exists():
        name += "_"
    (root / name).mkdir(parents=True)
    return root / name


def _ids(partition: Partition, fold: int, rows: Rows, role: str) -> list[str]:
    """They follow from the texts alone, so they reveal no L1, writer or file name."""
    documents = enumerate(partition.pool.documents_at(rows))
    keys = (f"{role} {fold} {place} {document.text_hash}" for place, document in documents)
    # The letter keeps a spreadsheet from taking an id for a number.
    return ["t" + hashlib.sha256(key.encode()).hexdigest()[:15] for key in keys]


def _write_set(path: Path, partition: Partition, fold: int, rows: Rows, texts: list[str]) -> None:
    with path.open("wb") as file:
        for id, row in zip(_ids(partition, fold, rows, path.stem), rows.tolist(), strict=True):
            label = {"l1": partition.pool.documents[row].l1} if path.stem == "train" else {}
            file.write(orjson.dumps({"id": id, **label, "text": texts[row]}) + b"\n")


@dataclass(frozen=True)
class OutsideSystem(BaseSystem):
    """All that is known of a system that ran elsewhere is what it predicted."""

    predictions_hash: str

    def settings(self) -> dict[str, object]:
        return {"system": "outside", "predictions": self.predictions_hash}

    def fit(self, documents: object, l1s: object, seed: int) -> NoReturn:
        raise NliError("Predictions that were made elsewhere cannot be made again here.")


def score(
    store: Store,
    folder: str | os.PathLike[str],
    predictions: str | os.PathLike[str],
    *,
    name: Annotated[
        str | None, Option("The system's name; by default the table's.", "NAME")
    ] = None,
    encoding: Annotated[str, Option("The table's encoding, such as cp1252.", "NAME")] = "utf-8",
    by: Annotated[str | None, BY] = None,
) -> Evaluation:
    """Score predictions that were made elsewhere, and keep them as a run.

    Args:
        folder: A subfolder that `export_splits` wrote, or the folder of all folds of one corpus.
        predictions: A table with the columns id and l1, or with id and a score for each L1.
    """
    partition, folds, is_masked = _exported_partition(store, Path(folder).expanduser())
    ids = [_ids(partition, n, partition.folds[n].test, "test") for n in folds]
    exported = len(partition.folds)
    _keep_only(partition, folds)
    table = read_predictions(
        predictions, [id for some in ids for id in some], partition.l1s, encoding
    )
    system = OutsideSystem(hashlib.sha256(table.scores.tobytes()).hexdigest()[:12])
    recipe = Recipe((name or "").strip() or Path(predictions).stem, system)
    [result] = blank_scores(partition, [recipe.masked() if is_masked else recipe])
    stages_by_fold, ends = [], np.cumsum([len(some) for some in ids])
    for fold, scores in zip(partition.folds, np.split(table.scores, ends[:-1]), strict=True):
        plain = pooled(scores, fold.units)
        stages_by_fold.append({"plain": plain})
        if table.has_scores and result.protocol["adapts"]:
            stages_by_fold[-1]["adapted"] = with_shares(plain, partition.prior.shares(result.l1s))
    add_predictions(result, stages_by_fold)
    if not table.has_scores:
        result.predictions.probabilities = None
    if table.outside_l1s:
        counts = ", ".join(f"{l1} ({n:,})" for l1, n in table.outside_l1s.most_common(10))
        result.warnings.append(f"These predictions are outside the set of L1s: {counts}.")
    if len(folds) < exported:
        result.warnings.append(f"{result.pair}: this scores {len(folds)} of the {exported} folds.")
    if by:
        tested = partition.pool.documents_at(partition.pool.rows([partition.pair.test]))
        break_down(result, checked_key(by, tested, partition.protocol.per_writer))
    keep(store, result)
    corpora = sorted({part.corpus.name for part in partition.pair.parts})
    return Evaluation([result], [], partition.pool.selection, corpora, detailed=True)


def _keep_only(partition: Partition, numbers: Sequence[int]) -> None:
    """Drop the other folds, and number the repeats that are left from 0."""
    folds = [partition.folds[number] for number in numbers]
    repeats = numbered(fold.repeat for fold in folds)
    partition.folds = [replace(f, repeat=repeat) for f, repeat in zip(folds, repeats, strict=True)]
    partition.protocol = replace(partition.protocol, repeats=repeats[-1] + 1)


def _exported_partition(store: Store, folder: Path) -> tuple[Partition, list[int], bool]:
    """The partition that was exported, the folds of it that the folder has, and if it is masked."""
    files = list(folder.glob(DESCRIPTION)) or sorted(folder.glob(f"*/{DESCRIPTION}"))
    if not files:
        raise NliError(
            f"{folder} has no {DESCRIPTION}. Name a subfolder that `export_splits=` wrote."
        )
    try:
        described: list[Mapping[str, Any]] = [json.loads(file.read_bytes()) for file in files]
        if len({description["texts"] for description in described}) > 1:
            names = ", ".join(file.parent.name for file in files[:10])
            raise NliError(f"{folder} holds several pairs. Name one of its subfolders: {names}.")
        first, folds = described[0], sorted(int(each["fold"]) for each in described)
        partition = partition_from(store, first)
        if texts_hash(partition) != first["texts"]:
            raise NliError(
                f"The corpora in {store.path} are not those that {folder} was written from. Name "
                "that store, or export the splits again."
            )
        if not set(folds) <= set(range(len(partition.folds))):
            raise ValueError("there is no such fold")
        return partition, folds, first["masked"]
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise NliError(f"{files[0]} is damaged ({error}). Export the splits again.") from None
