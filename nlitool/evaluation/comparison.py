"""A paired test of two runs on the test texts that they share."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError, UsageError
from corpora.options import Option
from corpora.selection import corpus_and_splits
from corpora.store.connection import Store
from corpora.store.corpus import find_corpora
from nlitool.evaluation.measures import percent, writer_interval
from nlitool.evaluation.results import Score
from nlitool.evaluation.runs import recall
from nlitool.result import Result
from nlitool.systems.recipes.loading import dotted
from nlitool.systems.system import Rows

SMALLEST_P = 1e-10
"""Below this, rounding hides the exact value."""
STAGE = Option(
    "The score to compare: plain, masked, bias or adapted. The default is adapted if both runs "
    "were adapted alike, and plain otherwise.",
    "STAGE",
)


@dataclass(frozen=True)
class ComparedRun:
    """One run at one stage. `accuracy` is on the shared texts; `texts` counts all that it has."""

    run: int | None
    recipe: str
    pair: str
    stage: str
    texts: int
    accuracy: float
    only_right: int
    signature: str


@dataclass(frozen=True)
class Comparison(Result):
    """`difference` is the second's accuracy less the first's, in points, with its 95% interval."""

    first: ComparedRun
    second: ComparedRun
    texts: int
    writers: int
    difference: float
    interval: tuple[float, float]
    p_value: float
    changed_settings: list[str]
    warnings: list[str]


def permutation_test(leads: Rows) -> float:
    """The chance of a total so far from 0 if each writer's lead were as likely to be a loss.

    The distribution is a convolution, so it needs no sampling. With one text for each writer, this
    is McNemar's exact test.
    """
    sizes, counts = np.unique(np.abs(leads), return_counts=True)
    total = int(sizes @ counts)
    turns = -2j * np.pi * np.fft.rfftfreq(total + 1)
    transform = np.ones(len(turns), complex)
    for size, count in zip(sizes, counts, strict=True):
        transform *= ((1 + np.exp(turns * size)) / 2) ** count
    chances = np.fft.irfft(transform, total + 1)
    is_as_far = np.abs(2 * np.arange(total + 1) - total) >= abs(leads.sum())
    return float(np.clip(chances[is_as_far].sum(), SMALLEST_P, 1))


def compare(
    store: Store,
    first: int | str | Score,
    second: int | str | Score,
    *,
    stage: Annotated[str | None, STAGE] = None,
) -> Comparison:
    """Test whether two runs differ in accuracy on the test texts that they share.

    Args:
        first, second: A score, a run's number, or a number with a stage, such as "3:plain".
            A stage that only one of two runs is given holds for both.
    """
    one, one_stage = _find_run(store, first)
    other, other_stage = _find_run(store, second)
    corpora = [corpus.name for corpus in find_corpora(store)]
    if len({corpus_and_splits(score.test, corpora)[0] for score in (one, other)}) > 1:
        raise _no_shared_text(one, other)
    usual = _like_stage(one, other, (stage or "").lower())
    if not stage and one.run != other.run:
        usual = one_stage or other_stage or usual
    return compare_scores(one, other, (one_stage or usual, other_stage or usual))


def _find_run(store: Store, run: int | str | Score) -> tuple[Score, str]:
    if isinstance(run, Score):
        return run, ""
    number, _, stage = map(str.strip, str(run).replace(",", "").partition(":"))
    if not number.isdecimal() or len(number) > 18:
        raise UsageError(f"{run!r} is no run. Give a number from `nlitool runs`: 3, or 3:plain.")
    return recall(store, int(number)), stage.lower()


def _self_trains(score: Score) -> bool:
    return "bias" in score.predictions.predicted


def _adapted_alike(first: Score, second: Score) -> bool:
    """Whether both were adapted to the same shares, on the same texts."""
    return (
        first.last_stage == second.last_stage == "adapted"
        and first.signed["prior"] == second.signed["prior"]
        and first.protocol["adapt_on"] == second.protocol["adapt_on"]
    )


def _like_stage(first: Score, second: Score, asked: str) -> str:
    """Where only one run goes on to self-training, it is compared before that step."""
    stage = asked or ("adapted" if _adapted_alike(first, second) else "plain")
    if _self_trains(first) != _self_trains(second):
        return stage.replace("adapted", "bias")
    return stage


def compare_scores(first: Score, second: Score, stages: tuple[str, str]) -> Comparison:
    """Both must have been tested on one corpus, since an id names a text only within that."""
    scores = (first, second)
    shared, places = _shared_texts(first, second)
    right = list(map(_is_right, scores, stages, places))
    leads = right[1].astype(int) - right[0]
    writers = np.array(first.predictions.writers)[places[0]]
    compared = [
        ComparedRun(
            run=score.run,
            recipe=score.recipe,
            pair=score.pair,
            stage=stage,
            texts=len(set(score.predictions.ids)),
            accuracy=100 * int(is_right.sum()) / len(is_right),
            only_right=int((is_right & ~other).sum()),
            signature=score.signature,
        )
        for score, stage, is_right, other in zip(scores, stages, right, right[::-1], strict=True)
    ]
    warnings = []
    if shared < max(run.texts for run in compared):
        warnings.append(
            f"The test sets differ: they have {compared[0].texts:,} and {compared[1].texts:,} "
            f"texts, and only the {shared:,} that they share count here."
        )
    elif first.signed["test"] != second.signed["test"]:
        warnings.append(
            "The test corpus, or the selection from it, changed between the runs. Texts are "
            "paired by their ids."
        )
    are_alike = _adapted_alike(first, second) and _self_trains(first) == _self_trains(second)
    if all(stage.endswith("adapted") for stage in stages) and not are_alike:
        warnings.append("The runs were adapted in different ways, which is part of the difference.")
    settings = [dotted(score.settings) for score in scores]
    keys = sorted(settings[0] | settings[1])
    return Comparison(
        first=compared[0],
        second=compared[1],
        texts=shared,
        writers=len(set(writers.tolist())),
        difference=percent(leads.mean()),
        interval=writer_interval(leads, writers, seed=0),
        p_value=permutation_test(np.bincount(writers, leads).astype(int)),
        changed_settings=[k for k in keys if str(settings[0].get(k)) != str(settings[1].get(k))],
        warnings=warnings,
    )


def _shared_texts(first: Score, second: Score) -> tuple[int, list[list[int]]]:
    """How many texts both runs tested, and where each run has its predictions for them."""
    both = f"Runs {first.run} and {second.run}"
    if first.l1s != second.l1s:
        raise NliError(
            f"{both} choose among different L1s ({', '.join(sorted({*first.l1s} ^ {*second.l1s}))} "
            "in only one), so their accuracies do not compare. Run both with the same `l1s=`."
        )
    if bool(first.protocol.get("per_writer")) != bool(second.protocol.get("per_writer")):
        raise NliError(f"{both} do not compare: one judges writers, and the other single texts.")
    entries = [_entries(first), _entries(second)]
    if not (keys := [key for key in entries[0] if key in entries[1]]):
        raise _no_shared_text(first, second)
    return len({id for id, *_ in keys}), [[places[key] for key in keys] for places in entries]


def _no_shared_text(first: Score, second: Score) -> NliError:
    return NliError(
        f"Runs {first.run} and {second.run} share no test text: they tested {first.test} and "
        f"{second.test}. Compare runs of one test set."
    )


def _entries(score: Score) -> dict[tuple[str, int, int], int]:
    predictions = score.predictions
    if min(predictions.truth) < 0:
        raise NliError(f"Run {score.run} tested texts with no labels, so it has no accuracy.")
    entries = zip(predictions.ids, predictions.repeats, predictions.truth, strict=True)
    return {entry: place for place, entry in enumerate(entries)}


def _is_right(score: Score, stage: str, places: list[int]) -> NDArray[np.bool_]:
    predicted = score.predictions.predicted
    kept_as = stage if _self_trains(score) else stage.replace("bias", "adapted")
    if kept_as not in predicted:
        raise UsageError(f"Run {score.run} has no stage {stage!r}. It has: {', '.join(predicted)}.")
    return np.equal(predicted[kept_as], score.predictions.truth)[places]
