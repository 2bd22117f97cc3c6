"""The tables and records that present each result of `evaluation`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from corpora.grouping import grouped
from nlitool.evaluation.comparison import SMALLEST_P, Comparison
from nlitool.evaluation.measures import Measures
from nlitool.evaluation.results import CONTROLS, Evaluation, Mean, Score, keyed
from nlitool.evaluation.run_list import SIGNIFICANCE_LEVEL, RunList, Standing
from nlitool.report.table import P_VALUE, Cell, Number, Table
from nlitool.report.tables.naming import (
    Row,
    family_legend,
    numbered_if_repeated,
    system_names,
    with_dagger,
)
from nlitool.report.tables.scores import (
    CORRECTED_MEAN,
    CORRECTION,
    accuracy_table,
    breakdown_tables,
    controls_tables,
    l1_tables,
    omissions,
    score_cells,
    table_of_rows,
    warnings_of,
)

SETTINGS_SHOWN = 8
USUAL = {"selection": ["default"], "background": [], "prior": ["uniform", "none"], "seed": ["0"]}

TEST = "paired permutation test over writers, with Holm's correction"
SIGNIFICANT = f"* Significantly better than every other system (p < {SIGNIFICANCE_LEVEL}, {TEST})."
P_VALUES = f"p compares the plain score with the best one on the same texts ({TEST})."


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


def systems_tables(runs: RunList) -> list[Table]:
    """For one test set, a row for each system. For several, systems by pairs come first."""
    ranked = (score for score in runs.scores if score.run in runs.standings)
    columns = grouped(ranked, lambda score: runs.standings[score.run].column)
    numbers = [score.run for score in runs.scores]
    names = dict(zip(numbers, system_names(runs.scores, with_sizes=True), strict=True))
    if len(columns) == 1 and len(runs.standings) == len(runs.scores):
        return [_each_run(runs, names, is_one_test_set=True)]
    by_pairs = [_systems_by_pairs(runs, list(columns.values()), names)] if columns else []
    return [*by_pairs, _each_run(runs, names, is_one_test_set=False)]


def _marked(score: Score, standing: Standing) -> Number:
    is_clear_winner = standing.is_best and standing.is_significant
    accuracy = score.measures["plain"].accuracy
    return Number(accuracy, best=standing.is_best, significant=is_clear_winner)


def _significance_legend(runs: RunList) -> list[str]:
    has_winner = any(each.is_best and each.is_significant for each in runs.standings.values())
    return [SIGNIFICANT] if has_winner else []


def _each_run(runs: RunList, names: dict[int | None, str], is_one_test_set: bool) -> Table:
    """What all rows have in common goes into the title."""
    rows, first = [], runs.scores[0]
    for score in runs.scores:
        standing = runs.standings.get(score.run)
        row: Row = {"Run": score.run, "System": names[score.run]}
        row["Pair"] = with_dagger(score.pair, score)
        row |= score_cells(score) | dict.fromkeys(["L1s", "Texts", "p"])
        if standing and standing.p_value is not None:
            row["p"] = Number(standing.p_value, P_VALUE)
        if standing and is_one_test_set:
            row |= {"Pair": None, "Chance": None, "Plain": _marked(score, standing)}
        rows.append(row)
    table = table_of_rows("Intervals and paired tests", rows)
    tests = [P_VALUES] if "p" in table.columns else []
    table.legend = [*table.legend, *tests, *family_legend(runs.scores)]
    if is_one_test_set:
        table.legend = [*_significance_legend(runs), *table.legend]
        table.title = (
            f"Accuracy in percent, {with_dagger(first.pair, first)} ({first.texts:,} texts, "
            f"{len(first.l1s)} L1s, chance {first.chance:.1f})"
        )
    return table


def _systems_by_pairs(
    runs: RunList, columns: list[list[Score]], names: dict[int | None, str]
) -> Table:
    firsts = [scores[0] for scores in columns]
    pairs = [with_dagger(score.pair, score) for score in firsts]
    titles = numbered_if_repeated(pairs, pairs)
    by_system: dict[str, dict[int, Score]] = defaultdict(dict)
    for column, scores in enumerate(columns):
        for score in scores:
            by_system[names[score.run]][column] = score

    def cell(score: Score | None, rivals: list[Score]) -> Cell:
        if score and len(rivals) > 1:
            return _marked(score, runs.standings[score.run])
        return score.accuracy if score else None

    rows: list[list[Cell]] = [
        [name, *(cell(scores.get(column), rivals) for column, rivals in enumerate(columns))]
        for name, scores in by_system.items()
    ]
    totals: list[list[Cell]] = [
        ["Chance", *(score.chance for score in firsts)],
        ["Test texts", *(score.texts for score in firsts)],
    ]
    legend = _significance_legend(runs)
    if titles != pairs:
        legend.append(
            "A pair has several columns where the runs were not tested on the same texts."
        )

    averaged = [column for column, score in enumerate(firsts) if not score.same_family]
    is_corrected = len({firsts[column].chance for column in averaged}) > 1
    means = [_mean_over(averaged, scores, is_corrected) for scores in by_system.values()]
    if known := [value for value in means if value is not None]:
        titles.append(CORRECTED_MEAN if is_corrected else "Mean")
        legend += [CORRECTION] if is_corrected else []
        for row, value in zip(rows, means, strict=True):
            is_best = len(known) > 1 and value == max(known)
            row.append(None if value is None else Number(value, best=is_best))
        totals[0].append(0.0 if is_corrected else firsts[averaged[0]].chance)
        totals[1].append("")
    legend += family_legend(firsts)
    title = "Plain accuracy in percent, by system and pair"
    return Table(title, ["System", *titles], rows, legend=legend, totals=totals)


def _mean_over(columns: list[int], scores: dict[int, Score], is_corrected: bool) -> float | None:
    """A system that lacks one of the pairs has no mean to set beside the others'."""
    if len(columns) < 2 or not scores.keys() >= set(columns):
        return None
    mean = Mean([scores[column] for column in columns])
    return (mean.above_chance if is_corrected else mean.accuracy)["plain"]
