"""Which tables and records present each result of `evaluation`."""

from collections.abc import Mapping
from typing import Any

from nlitool.evaluation.comparison import SMALLEST_P, Comparison
from nlitool.evaluation.measures import Measures
from nlitool.evaluation.results import CONTROLS, Evaluation, Score, keyed
from nlitool.evaluation.run_list import SIGNIFICANCE_LEVEL, RunList
from nlitool.report.table import Table
from nlitool.report.tables.naming import family_legend, with_dagger
from nlitool.report.tables.scores import (
    accuracy_table,
    breakdown_tables,
    controls_tables,
    l1_tables,
    omissions,
    warnings_of,
)
from nlitool.report.tables.systems import systems_tables

SETTINGS_SHOWN = 8
USUAL = {"selection": ["default"], "background": [], "prior": ["uniform", "none"], "seed": ["0"]}


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    if not (scores := evaluation.scores):
        return []
    accuracy = accuracy_table(evaluation, in_full=evaluation.verbose)
    accuracy.notes = warnings_of(evaluation)
    if evaluation.verbose:
        accuracy.notes += dict.fromkeys(
            f"{s.pair}: {note}" for s in scores for note in omissions(s)
        )
        accuracy.notes += [f"Signature of {score.pair}: {score.signature}" for score in scores]
    tables = [accuracy, *controls_tables(scores), *breakdown_tables(scores)]
    if evaluation.detailed and len(scores) == 1 and scores[0].measures:
        tables += l1_tables(scores[0])
    return tables


def score_tables(score: Score) -> list[Table]:
    return evaluation_tables(Evaluation([score], detailed=True))


def run_list_tables(runs: RunList) -> list[Table]:
    if not runs.chosen:
        return [_kept_runs(runs.scores)]
    if len(runs.scores) == 1:
        return evaluation_tables(runs)
    tables = systems_tables(runs)
    tables[0].notes = warnings_of(runs)
    return [*tables, *controls_tables(runs.scores), *breakdown_tables(runs.scores)]


def _kept_runs(scores: list[Score]) -> Table:
    columns = ["Run", "Recipe", "Hash", "Setting", "Train", "Test", "L1s", "Texts"]
    rows = [
        [
            score.run,
            score.recipe,
            score.signed["recipe"].rpartition("#")[2],
            score.setting,
            "+".join(score.train),
            with_dagger(score.test, score),
            len(score.l1s),
            score.texts,
            score.accuracy,
            score.accuracy_masked,
            score.accuracy_adapted,
        ]
        for score in scores
    ]
    notes = [f"Run {score.run}: {options}" for score in scores if (options := _unusual(score))]
    if not rows:
        notes.append("None yet. `crosseval`, `evaluate`, `score` and `reproduce` keep their runs.")
    columns += ["Plain", "Masked", "Adapted"]
    return Table("Kept runs", columns, rows, notes, family_legend(scores))


def _unusual(score: Score) -> str:
    """The options that were not the usual ones, so that like runs can be told apart."""
    signed = score.signed
    options = signed["protocol"].split(",")[1:]
    options += [f"{k}:{signed[k]}" for k in USUAL if k in signed and signed[k] not in USUAL[k]]
    return " ".join(options)


def comparison_tables(comparison: Comparison) -> list[Table]:
    columns = ["Run", "Recipe", "Pair", "Stage", "Accuracy", "Alone right"]
    rows = [
        (run.run, run.recipe, run.pair, run.stage, run.accuracy, run.only_right)
        for run in (comparison.first, comparison.second)
    ]
    p_value, (low, high) = comparison.p_value, comparison.interval
    p = f"p = {p_value:.2g}" if p_value > SMALLEST_P else f"p < {SMALLEST_P:g}"
    verdict = "significant" if p_value < SIGNIFICANCE_LEVEL else "not significant"
    legend = [
        f"The second differs from the first by {comparison.difference:+.1f} points, 95% interval "
        f"{low:+.1f} to {high:+.1f}.",
        f"That is {verdict} at {SIGNIFICANCE_LEVEL} ({p}, exact two-sided permutation test over "
        "writers).",
        "Alone right counts the texts that this run got right and the other got wrong.",
    ]
    if any(
        run.stage.endswith(("bias", "adapted")) for run in (comparison.first, comparison.second)
    ):
        legend.append("Adapted scores are transductive: they draw on all the test texts together.")
    notes = list(comparison.warnings)
    if changed := comparison.changed_settings:
        more = " and more" if len(changed) > SETTINGS_SHOWN else ""
        notes.append(f"The recipes differ in {', '.join(changed[:SETTINGS_SHOWN])}{more}.")
    title = f"Accuracy in percent on {comparison.texts:,} texts by {comparison.writers:,} writers"
    return [Table(title, columns, rows, notes, legend, not_in_latex=["Run"])]


def comparison_records(comparison: Comparison) -> list[dict[str, Any]]:
    record = {
        f"{place}_{name}": getattr(getattr(comparison, place), name)
        for place in ("first", "second")
        for name in ("run", "recipe", "pair", "stage", "accuracy")
    }
    record |= {"texts": comparison.texts, "difference": comparison.difference}
    record["interval_low"], record["interval_high"] = comparison.interval
    return [record | {"p_value": comparison.p_value}]


def score_records(score: Score) -> list[dict[str, Any]]:
    """One record or, where the score is broken down, one for each group."""
    facts = {
        "run": score.run,
        "recipe": score.recipe,
        "train": "+".join(score.train),
        "test": score.test,
        "setting": score.setting,
        "same_family": score.same_family,
        "l1s": len(score.l1s),
        "training_texts": score.training_texts,
        "chance": score.chance,
    }
    if score.by:
        return [
            facts | {"group": subset.group, "texts": subset.texts} | _figures(subset.measures)
            for subset in score.by
        ]
    survival = {keyed("survives", c): score.survives(c) for c in CONTROLS if c in score.measures}
    figures = _figures(score.measures) | survival
    return [facts | {"texts": score.texts} | figures | {"signature": score.signature}]


def _figures(by_stage: Mapping[str, Measures]) -> dict[str, Any]:
    figures: dict[str, Any] = dict.fromkeys(["accuracy", "accuracy_masked", "accuracy_adapted"])
    for stage, measures in by_stage.items():
        for name in ("accuracy", "balanced_accuracy", "macro_f1", "abstentions"):
            figures[keyed(name, stage)] = getattr(measures, name)
        low, high = measures.interval
        figures |= {keyed("interval_low", stage): low, keyed("interval_high", stage): high}
    return figures


def evaluation_records(result: Evaluation) -> list[dict[str, Any]]:
    return [record for score in result.scores for record in score_records(score)]


run_list_records = evaluation_records
