"""Running recipes on partitions: a job for each fold, and a kept score for each partition."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from corpora.document import Document
from corpora.store.connection import Store
from nlitool.evaluation.partition import Fold, Partition
from nlitool.evaluation.pool import NO_ROWS, Pool, union
from nlitool.evaluation.results import Score, stage_name
from nlitool.evaluation.runs import keep, take_kept_predictions
from nlitool.evaluation.scoring import add_predictions, blank_scores, pooled
from nlitool.features.hints import with_hints
from nlitool.features.prepare import Preparation, prepare_documents
from nlitool.parallel import Workers
from nlitool.systems.adaptation import Adaptation, Shares, adapt, background_means, with_shares
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import BaseSystem, Resources, Rows, Scores, blinded, share_work

JobOutput = tuple[dict[str, Scores], Sequence[Any]]
"""The scores at each stage of adaptation, and each L1's top features."""


@dataclass(frozen=True)
class SharedInputs:
    """What all jobs use, and a cluster is sent once. The prepared documents are found by row."""

    systems: Sequence[BaseSystem]
    labelled: Mapping[int, Document]
    unlabelled: Mapping[int, Document]


@dataclass(frozen=True)
class Job:
    """`system` is a place among the shared systems. With no `expected` shares, nothing adapts."""

    system: int
    fold: Fold
    l1s: list[str]
    adaptation: Adaptation
    expected: Shares | None
    seed: int
    top_features: int


def run_job(inputs: SharedInputs, job: Job) -> JobOutput:
    """One system's work on one fold. It needs no store, so it runs alike here and on a cluster."""

    def unlabelled(rows: Rows) -> list[Document]:
        return [inputs.unlabelled[row] for row in rows.tolist()]

    system, fold, test_set = inputs.systems[job.system], job.fold, unlabelled(job.fold.test)
    system = system.for_test_texts(test_set)
    training_rows = fold.train.tolist() if system.traits.needs_training else []
    fitted = system.fit([inputs.labelled[row] for row in training_rows], job.l1s, job.seed)
    offsets = background_means(fitted, unlabelled(fold.background)) if len(fold.background) else 0

    def scores_of(documents: list[Document]) -> Scores:
        return fitted.scores(documents) - offsets

    stages = {"plain": (plain := pooled(scores_of(test_set), fold.units))}
    if job.expected is not None:
        if fold.development is not None:
            guide = scores_of(unlabelled(fold.development))
            stages["adapted"] = with_shares(plain, job.expected, guide)
        else:
            stages |= adapt(job.adaptation, fitted, test_set, plain, job.expected, job.seed)
    return stages, system.top_features(fitted, job.top_features) if job.top_features else []


def under_control(preparation: Preparation, control: str) -> Preparation:
    if control == "masked":
        return preparation.masking()
    if control == "content_masked":
        return replace(preparation.masking(), mask_content=True)
    if control == "hinted":
        return replace(preparation, plant_hints=True)
    return preparation


class Pending(NamedTuple):
    """A score that still lacks its predictions under one control, or under none."""

    score: Score
    partition: Partition
    recipe: Recipe
    control: str

    @property
    def preparation(self) -> Preparation:
        return under_control(self.recipe.prepare, self.control)


@dataclass
class Runner:
    """Runs recipes on partitions of one pool.

    Attributes:
        controls: Those to run too. With None, names are masked for the systems that ask for it.
        resume: Reuse the predictions that the store has kept for the very same texts.
        top_features: How many of each L1's top features to name.
    """

    store: Store
    pool: Pool
    resources: Resources
    controls: Sequence[str] | None = ()
    resume: bool = False
    top_features: int = 0
    _jobs_done: int = field(default=0, init=False)
    _jobs_in_all: int = field(default=0, init=False)

    def run(self, recipes: Mapping[Partition, Sequence[Recipe]]) -> list[Score]:
        scores, pending = [], []
        for partition, listed in recipes.items():
            for recipe, score in zip(listed, blank_scores(partition, listed), strict=True):
                if self.resume and not (recipe.system.traits.runs_own_code or self.top_features):
                    take_kept_predictions(self.store, score)
                scores.append(score)
                for control in ("", *self._controls_of(recipe)):
                    if stage_name(control, "plain") not in score.predictions.predicted:
                        pending.append(Pending(score, partition, recipe, control))
        self._jobs_in_all += sum(len(each.partition.folds) for each in pending)
        with self.resources.workers.limiting_threads():
            # Main scores come first and in order, since their runs are numbered as they are kept.
            for is_control in (False, True):
                wanted = [each for each in pending if bool(each.control) == is_control]
                for preparation in dict.fromkeys(each.preparation for each in wanted):
                    self._run_alike([each for each in wanted if each.preparation == preparation])
        return scores

    def _controls_of(self, recipe: Recipe) -> Sequence[str]:
        if self.controls is not None:
            return self.controls
        is_cheap = recipe.system.traits.masked_by_default
        return ["masked"] if is_cheap and not recipe.prepare.mask_names else []

    def _run_alike(self, pending: list[Pending]) -> None:
        """Scores whose texts are prepared alike share those texts, and their systems' work."""
        preparation, documents = pending[0].preparation, list(self.pool.documents)
        folds = {each.partition: each.partition.folds for each in pending}
        if preparation.plant_hints:
            folds = {partition: list(_hinted(partition, documents)) for partition in folds}
        learning = [each.partition for each in pending if each.recipe.system.traits.needs_training]
        trained = [fold.train for partition in learning for fold in partition.folds]
        training_rows = union(trained).tolist()
        scored = [_scored_rows(fold) for each in pending for fold in folds[each.partition]]
        scored_rows = np.concatenate(scored).tolist()
        rows = sorted({*training_rows, *scored_rows})
        extractor = self.resources.extractor
        prepared = prepare_documents([documents[row] for row in rows], preparation, extractor)
        labelled = dict(zip(rows, prepared, strict=True))
        unlabelled = dict(zip(rows, map(blinded, prepared), strict=True))
        systems = share_work(
            [each.recipe.system for each in pending],
            [unlabelled[row] for row in training_rows],
            [unlabelled[row] for row in scored_rows],
            self.resources,
        )
        inputs = SharedInputs(systems, {row: labelled[row] for row in training_rows}, unlabelled)
        jobs = [
            self._job(each, number, fold)
            for number, each in enumerate(pending)
            for fold in folds[each.partition]
        ]
        limits = [limit for system in systems if (limit := system.traits.most_parallel_jobs)]
        workers = self.resources.workers
        if limits:
            workers = Workers(min(*limits, workers.cores))
        finished = workers.imap(run_job, jobs, shared=inputs)
        for (score, partition, _, control), system in zip(pending, systems, strict=True):
            outputs = [self._counted(output) for output in islice(finished, len(partition.folds))]
            add_predictions(score, [stages for stages, _ in outputs], control)
            if self.top_features:
                training_set = [labelled.get(row) for row in partition.folds[0].train.tolist()]
                for l1, features in zip(score.l1s, outputs[0][1], strict=False):
                    texts = [text for text in training_set if text and text.l1 == l1]
                    score.top_features[l1] = system.feature_names(features, texts, self.resources)
            keep(self.store, score)

    def _counted(self, output: JobOutput) -> JobOutput:
        self._jobs_done += 1
        self.resources.progress(self._jobs_done, self._jobs_in_all)
        return output

    def _job(self, pending: Pending, system: int, fold: Fold) -> Job:
        score, partition, recipe, control = pending
        adapts = score.protocol["adapts"] and recipe.adaptation.method != "none"
        is_first = fold.train is partition.folds[0].train and not control
        return Job(
            system=system,
            fold=fold,
            l1s=partition.l1s,
            # Self-training works on texts, not on writers.
            adaptation=Adaptation("bias") if partition.protocol.per_writer else recipe.adaptation,
            expected=partition.prior.shares(partition.l1s) if adapts else None,
            seed=partition.protocol.seed + fold.repeat,
            top_features=self.top_features if is_first else 0,
        )


def _scored_rows(fold: Fold) -> Rows:
    development = NO_ROWS if fold.development is None else fold.development
    return np.r_[fold.test, development, fold.background]


def _hinted(partition: Partition, documents: list[Document]) -> Iterator[Fold]:
    """Folds whose test texts, which are added to `documents`, point to an L1 that is not theirs."""
    for fold in partition.folds:
        first = len(documents)
        for document in partition.pool.documents_at(fold.test):
            others = [l1 for l1 in partition.l1s if l1 != document.l1]
            hinted_l1 = others[crc32(document.text_hash.encode()) % len(others)]
            text = with_hints(document.text, hinted_l1, document.language)
            documents.append(replace(document, text=text))
        yield replace(fold, test=np.arange(first, len(documents)))
