"""Several runs side by side, with the best and the significant marked."""

from collections import defaultdict

from corpora.grouping import grouped
from nlitool.evaluation.results import Mean, Score
from nlitool.evaluation.run_list import SIGNIFICANCE_LEVEL, RunList, Standing
from nlitool.report.table import P_VALUE, Cell, Number, Table
from nlitool.report.tables.naming import (
    Row,
    family_legend,
    numbered_if_repeated,
    system_names,
    with_dagger,
)
from nlitool.report.tables.scores import CORRECTED_MEAN, CORRECTION, score_cells, table_of_rows

TEST = "paired permutation test over writers, with Holm's correction"
SIGNIFICANT = f"* Significantly better than every other system (p < {SIGNIFICANCE_LEVEL}, {TEST})."
P_VALUES = f"p compares the plain score with the best one on the same texts ({TEST})."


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
