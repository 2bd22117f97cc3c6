"""Running systems on plans: one matrix for all, a job for each fold, a score for each plan."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from corpora.progress import Progress, silent
from corpora.store.annotations import AnnotationCache
from corpora.store.connection import Store
from corpora.store.corpus import families
from corpora.store.runs import find_run
from nlitool.evaluation.cautions import Cautions
from nlitool.evaluation.pool import Pool, find_parts
from nlitool.evaluation.protocol import Protocol
from nlitool.evaluation.results import Evaluation, Predictions, Score
from nlitool.evaluation.runs import keep, recall
from nlitool.evaluation.signature import sign
from nlitool.evaluation.systems import Foreign, Job, Material, Outcome, System, run_job
from nlitool.evaluation.trial import Plan, TooFewTexts, Trial, prepare_trial
from nlitool.features.extraction import Extractor
from nlitool.features.matrix import build_matrix
from nlitool.learn.sample import Labels, Rows, Sample, numbered
from nlitool.learn.telling import sightings
from nlitool.parallel import Workers
from nlitool.recipes.recipe import Recipe


@dataclass
class Experiment:
    store: Store
    pool: Pool
    protocol: Protocol
    workers: Workers = field(default_factory=Workers)
    progress: Progress = silent
    telling: int = 0
    """How many of each L1's most telling features to name."""

    def run(self, plans: Sequence[Plan], systems: Sequence[System], resume: bool) -> Evaluation:
        """With `resume`, a recipe's score that the store has from the very same texts is reused."""
        return self.run_each(dict.fromkeys(plans, systems), resume)

    def run_each(self, plans: Mapping[Plan, Sequence[System]], resume: bool) -> Evaluation:
        """As `run`, where each plan has systems of its own."""
        self.protocol.prior.check(self.pool.l1s)
        trials, skipped = [], []
        for plan in plans:
            try:
                trials.append(prepare_trial(self.pool, plan, self.protocol))
            except TooFewTexts as error:
                skipped.append(str(error))
        if not trials:
            raise TooFewTexts("\n".join(skipped))

        scores, pending = [], []
        for trial in trials:
            cautions = Cautions(self.pool, trial, self.protocol)
            for system in plans[trial.plan]:
                score = self._blank_score(trial, system, cautions)
                key = self._key(trial, score)
                can_resume = resume and isinstance(system, Recipe) and not self.telling
                if can_resume and (number := find_run(self.store, key)):
                    score = replace(recall(self.store, number), recipe=system.name)
                else:
                    adapts = not cautions.why_not_adapted()
                    pending.append((score, trial, key, list(self._jobs(trial, system, adapts))))
                scores.append(score)

        outcomes = self._work([job for *_, jobs in pending for job in jobs])
        for score, trial, key, jobs in pending:
            self._fill(score, trial, jobs[0], list(islice(outcomes, len(jobs))))
            keep(self.store, key, score)
        corpora = list(dict.fromkeys(document.corpus for document in self.pool.documents))
        return Evaluation(scores, skipped, self.pool.selection, corpora)

    @property
    def _extractor(self) -> Extractor:
        return Extractor(self.workers, AnnotationCache(self.store), self.progress)

    def _labels(self, trial: Trial, rows: Rows) -> Labels:
        """The rows' L1s as places in the trial's list."""
        places = [trial.l1s.index(l1) if l1 in trial.l1s else -1 for l1 in self.pool.l1s]
        return np.array([*places, -1])[self.pool.labels[rows]]

    def _jobs(self, trial: Trial, system: System, adapts: bool) -> Iterator[Job]:
        adapts &= isinstance(system, Foreign) or system.adaptation.method != "none"
        development = None
        if self.protocol.adapt_on:
            development = self.pool.rows(find_parts(self.store, [self.protocol.adapt_on]))
            left_out = np.flatnonzero(~np.isin(self.pool.l1s, trial.l1s))
            development = development[~np.isin(self.pool.labels[development], left_out)]
            if not len(development):
                raise TooFewTexts(f"{self.protocol.adapt_on} has no text of {trial.plan}'s L1s.")
        for number, fold in enumerate(trial.folds):
            yield Job(
                system=system,
                train=fold.train,
                labels=self._labels(trial, fold.train),
                classes=len(trial.l1s),
                test=fold.test,
                expected=self.protocol.prior.shares(trial.l1s) if adapts else None,
                development=development,
                seed=self.protocol.seed + fold.repeat,
                workers=self.workers.local,
                telling=0 if number else self.telling,
            )

    def _work(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        recipes = [job.system for job in jobs if isinstance(job.system, Recipe)]
        extractions = [extraction for recipe in recipes for extraction in recipe.extractions()]
        matrix = build_matrix(self.pool.texts, extractions, self._extractor)
        texts = self.pool.texts if len(recipes) < len(jobs) else []
        material = Material(Sample.of(matrix, self.pool.documents, families(self.store)), texts)
        for done, outcome in enumerate(self.workers.imap(run_job, jobs, shared=material), 1):
            self.progress(done, len(jobs))
            yield outcome

    def _blank_score(self, trial: Trial, system: System, cautions: Cautions) -> Score:
        plan, rules = trial.plan, self.protocol
        extra = {"folds": plan.division} if plan.division != "none" else {}
        signature = sign(
            system,
            train=self.pool.signed(plan.trained_on),
            test=self.pool.signed([plan.test]),
            selection=self.pool.selection.settings() | ({"l1s": plan.l1s} if plan.l1s else {}),
            protocol=plan.setting + "".join(f",{k}={v}" for k, v in (rules.unusual()).items()),
            **extra,
            prior=rules.prior,
            seed=rules.seed,
        )
        return Score(
            train=[str(part) for part in plan.trained_on],
            test=str(plan.test),
            setting=plan.setting,
            recipe=system.name,
            l1s=trial.l1s,
            training_texts=len(trial.folds[0].train),
            same_family=plan.test.corpus.family in {p.corpus.family for p in plan.trained_on},
            bases=cautions.bases(),
            left_out=trial.left_out,
            withheld=dict(trial.withheld),
            warnings=[*cautions.warnings(), *filter(None, [cautions.why_not_adapted()])],
            signature=signature,
            settings=system.settings(),
            protocol=vars(rules) | {"prior": str(rules.prior), "division": plan.division},
            predictions=Predictions([], [], [], [], {}),
        )

    def _key(self, trial: Trial, score: Score) -> str:
        digest = hashlib.sha256(f"{score.signature}{self.protocol.prior.given}".encode())
        for rows in (rows for fold in trial.folds for rows in (fold.train, fold.test)):
            own = (self.pool.documents[row] for row in rows.tolist())
            digest.update(
                repr([(d.id, d.l1, d.author, d.prompt, d.proficiency) for d in own]).encode()
            )
        return digest.hexdigest()

    def _fill(self, score: Score, trial: Trial, first: Job, outcomes: list[Outcome]) -> None:
        rows = np.concatenate([fold.test for fold in trial.folds])
        score.predictions = Predictions(
            ids=[self.pool.documents[row].id for row in rows],
            writers=numbered(self.pool.writers[rows].tolist()).tolist(),
            repeats=[fold.repeat for fold in trial.folds for _ in fold.test],
            truth=self._labels(trial, rows).tolist(),
            answers={
                stage: np.concatenate([outcome.answers[stage] for outcome in outcomes]).tolist()
                for stage in outcomes[0].answers
            },
        )
        for label, markers in enumerate(outcomes[0].markers):
            assert isinstance(first.system, Recipe)
            texts = [self.pool.texts[row] for row in first.train[first.labels == label]]
            seen = sightings(first.system, markers, texts, self._extractor)
            score.telling[trial.l1s[label]] = [
                seen[m].description.name for m in markers if m in seen
            ]
