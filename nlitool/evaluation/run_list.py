"""The kept runs, and how those that were tested on the same texts stand against each other."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from corpora.errors import UsageError
from corpora.selection import Selection, corpus_and_splits
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from corpora.store.runs import documents_without_texts, run_numbers
from nlitool.evaluation.breakdown import break_down, checked_key
from nlitool.evaluation.comparison import compare_scores
from nlitool.evaluation.options import BY
from nlitool.evaluation.results import Evaluation, Score
from nlitool.evaluation.runs import recall
from nlitool.result import as_json

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class Standing:
    """A run's plain score against the best of the runs that have its training and test corpora.

    Attributes:
        column: Runs with one number here were tested on the very same texts.
        p_value: Of the paired test against the best run, with Holm's correction in the column.
        is_significant: For the best run, it beats every other; for another, the best beats it.
    """

    run: int | None
    column: int
    is_best: bool
    p_value: float | None
    is_significant: bool


@dataclass
class RunList(Evaluation):
    """`chosen` says that the runs were asked for by number, and so are shown in full."""

    chosen: bool = False
    detailed: bool = True
    verbose: bool = True

    @cached_property
    def standings(self) -> dict[int | None, Standing]:
        """By run, for the runs that have an accuracy."""
        columns = defaultdict(list)
        for score in (score for score in self.scores if score.measures):
            predictions = score.predictions
            texts = (predictions.ids, predictions.truth, score.protocol.get("per_writer", False))
            columns[score.pair, *score.l1s, str(texts)].append(score)
        return {
            standing.run: standing
            for column, scores in enumerate(columns.values())
            for standing in _standings(scores, column)
        }

    def to_json(self) -> dict[str, Any]:
        listed = [score.to_json() | {"settings": score.settings} for score in self.scores]
        if not self.chosen:
            return {"runs": listed}
        return {"runs": listed, "standings": as_json(list(self.standings.values()))}


def _standings(scores: list[Score], column: int) -> list[Standing]:
    best = max(scores, key=lambda score: score.measures["plain"].accuracy)
    tests = [compare_scores(s, best, ("plain", "plain")) for s in scores if s is not best]
    standings, corrected = [], 0.0
    for rank, test in enumerate(sorted(tests, key=lambda test: test.p_value)):
        corrected = max(corrected, min(test.p_value * (len(tests) - rank), 1))
        is_tied, is_beaten = not test.difference, corrected < SIGNIFICANCE_LEVEL
        standings.append(Standing(test.first.run, column, is_tied, corrected, is_beaten))
    beats_all = bool(tests) and corrected < SIGNIFICANCE_LEVEL
    return [Standing(best.run, column, True, None, beats_all), *standings]


def runs(
    store: Store,
    numbers: int | Iterable[int] = (),
    *,
    by: Annotated[str | None, BY] = None,
    with_documents: bool = True,
) -> RunList:
    """The kept runs of these numbers, or by default all.

    Args:
        with_documents: Look up each test text's writer, level and prompt, which
            `write_predictions` writes. Leaving that out halves the time for a large run.
    """
    numbers = [numbers] if isinstance(numbers, int) else list(dict.fromkeys(numbers))
    if not numbers:
        if by:
            raise UsageError("Name the runs to break down. `nlitool runs` lists their numbers.")
        return RunList([recall(store, number) for number in run_numbers(store)])
    scores = [recall(store, number) for number in numbers]
    known = {corpus.name for corpus in find_corpora(store)}

    def corpus_of(part: str) -> str:
        return corpus_and_splits(part, known)[0]

    is_in_runs = by in (None, "l1") or (
        by == "length" and all(s.predictions.tokens for s in scores)
    )
    tested = {corpus_of(score.test) for score in scores if with_documents or not is_in_runs}
    documents = {corpus: documents_without_texts(store, corpus) for corpus in tested}
    for score in scores:
        by_id = documents.get(corpus_of(score.test), {})
        score.test_documents = [by_id.get(id) for id in score.predictions.ids]
    if by:
        per_writer = any(score.protocol.get("per_writer") for score in scores)
        judged = [document for score in scores for document in score.test_documents]
        if per_writer:  # a writer's prediction is kept under the id of just one text
            judged = [document for corpus in documents.values() for document in corpus.values()]
        key = checked_key(by, judged, per_writer)
        for score in scores:
            break_down(score, key)
    named = {corpus_of(part) for score in scores for part in (*score.train, score.test)}
    first, *others = (score.protocol.get("selection", {}) for score in scores)
    selection = Selection(**first) if all(other == first for other in others) else Selection()
    return RunList(scores, selection=selection, corpora=sorted(named & known), chosen=True)
