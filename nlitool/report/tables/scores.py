"""The tables of scores, with the notes that must travel with them."""

from collections.abc import Iterator, Mapping, Sequence

from corpora.grouping import grouped
from nlitool.evaluation.measures import Measures
from nlitool.evaluation.results import CONTROLS, Evaluation, Mean, Score
from nlitool.report.table import Cell, Interval, Table
from nlitool.report.tables.naming import Row, family_legend, naming_cells, titled

STAGE_TITLES = {
    "plain": "Plain",
    "masked": "Masked",
    "content_masked": "Content",
    "hinted": "Hinted",
    "bias": "Bias",
    "adapted": "Adapted",
    "masked_adapted": "Masked adapted",
}
MAIN_STAGES = ("plain", "masked", "adapted")
LEGEND = {
    "Plain": "Plain judges each text alone, and its 95% interval comes from resampling writers.",
    "Masked": "Masked hides the names of places, languages and people.",
    "Unmasked": "Plain has names masked here, and Unmasked does not.",
    "Survives": "Survives is the percentage of the lead over chance that is left after masking.",
    "Bias": "Bias is the score after bias adaptation alone, without self-training.",
    "Adapted": "Adapted is transductive: it draws on all test texts, though not on their labels.",
    "Majority": "Majority is the accuracy of always naming the test set's commonest L1.",
    "Balanced": "Balanced is the mean of the plain accuracies for each L1.",
    "Macro-F1": "Macro-F1 refers to the plain score.",
    "SD": "SD is the standard deviation of the plain score over the repeats.",
    "Abstained": "Abstained counts the texts for which no L1 was named. They count as wrong.",
}
CONTROLS_LEGEND = [
    "Masked hides names. Content also hides content words, and leaves their parts of speech.",
    "Hinted adds the country and the language of a wrong L1 to each test text.",
    "Each % column gives the percentage of the plain score's lead over chance that survives.",
]
NO_CLEAR_LEAD = "It is left out where the interval of the plain score includes chance."
CORRECTED_MEAN = "Mean, corrected"
CORRECTION = (
    "The pairs differ in their number of L1s, so the mean is corrected for chance (0 is guessing)."
)
WITHHELD = {
    "test_writer": "test texts whose writers are in the training set",
    "test_overlap": "test texts that overlap training texts",
    "train_writer": "training texts whose writers are in the test set",
    "train_overlap": "training texts that overlap test texts",
}
# Warnings that hold these words leave the scores as they are, so they come after the others.
MILD_WARNINGS = ("Writers are unknown", "to adapt to", "are adapted only", "their background")


def table_of_rows(title: str, rows: Sequence[Row], totals: Sequence[Row] = ()) -> Table:
    """A table of those columns that hold something, with the legend that they need."""
    columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    return Table(
        title,
        columns,
        [[row[name] for name in columns] for row in rows],
        legend=[LEGEND[name] for name in columns if name in LEGEND],
        totals=[[row.get(name, "") for name in columns] for row in totals],
        not_in_latex=["Run"],
    )


def _accuracy_cells(measures: Mapping[str, Measures], stages: Sequence[str]) -> Row:
    cells: Row = {}
    for stage in stages:
        cells[STAGE_TITLES[stage]] = measures[stage].accuracy if stage in measures else None
        if stage == "plain":
            cells["95% CI"] = Interval(*measures[stage].interval) if measures else None
    return cells


def score_cells(score: Score, in_full: bool = False) -> Row:
    plain = score.measures.get("plain")
    is_unbalanced = plain and not score.is_balanced
    stages = ("plain", "masked", "bias", "adapted", "masked_adapted") if in_full else MAIN_STAGES
    unmasked = score.unmasked if score.unmasked and score.unmasked.measures else None
    whole_lead = unmasked.above_chance() if unmasked and has_clear_lead(unmasked) else None
    lead = score.above_chance()
    return {
        "L1s": len(score.l1s),
        "Texts": score.texts,
        "Chance": score.chance,
        "Majority": score.majority if is_unbalanced else None,
        **_accuracy_cells(score.measures, stages),
        "Unmasked": score.unmasked.accuracy if score.unmasked else None,
        "Survives": 100 * (lead or 0) / whole_lead if whole_lead else None,
        "SD": score.deviation("plain"),
        "Balanced": plain.balanced_accuracy if plain and is_unbalanced else None,
        "Macro-F1": plain.macro_f1 if plain and (in_full or is_unbalanced) else None,
        "Abstained": (plain.abstentions or None) if plain else None,
    }


def shown_means(evaluation: Evaluation) -> tuple[list[Mean], bool]:
    """The means over several pairs, each counted once, and whether to correct them for chance."""
    means = [
        mean
        for mean in evaluation.means()
        if 1 < len(mean.scores) == len({score.pair for score in mean.scores})
    ]
    chances = {score.chance for mean in means for score in mean.scores}
    return means, len(chances) > 1


def accuracy_table(evaluation: Evaluation, in_full: bool) -> Table:
    scores = evaluation.scores
    rows = [
        names | score_cells(score, in_full)
        for names, score in zip(naming_cells(scores), scores, strict=True)
    ]
    means, is_corrected = shown_means(evaluation)
    recipes = {id(score): row["Recipe"] for score, row in zip(scores, rows, strict=True)}
    totals: list[Row] = []
    for mean in means:
        figures = mean.above_chance if is_corrected else mean.accuracy
        total: Row = {
            "Recipe": recipes[id(mean.scores[0])],
            "Train": CORRECTED_MEAN if is_corrected else "Mean",
            "Training texts": mean.scores[0].train_size or "",
            "Chance": 0.0 if is_corrected else mean.chance,
        }
        for stage in figures.keys() & STAGE_TITLES.keys():
            total[STAGE_TITLES[stage]] = figures[stage]
        totals.append(total)
    table = table_of_rows(titled("Accuracy in percent", scores), rows, totals)
    table.legend = [*table.legend, *([CORRECTION] if is_corrected else []), *family_legend(scores)]
    return table


def warnings_of(evaluation: Evaluation) -> list[str]:
    """What changes the meaning of the scores, the most serious first."""
    scores = evaluation.scores
    warnings = list(dict.fromkeys(warning for score in scores for warning in score.warnings))
    bases = {corpus: basis for score in scores for corpus, basis in score.bases.items()}
    warnings += [
        f"The L1 labels of {corpus} rest on {basis}, and some may be wrong."
        for corpus, basis in bases.items()
    ]
    warnings += [f"There is no score for {reason}" for reason in evaluation.skipped]
    return sorted(warnings, key=lambda warning: any(mild in warning for mild in MILD_WARNINGS))


def omissions(score: Score) -> Iterator[str]:
    if score.left_out:
        by_reason = grouped(score.left_out, lambda l1: score.left_out[l1])
        groups = (f"{', '.join(l1s)} ({reason})" for reason, l1s in by_reason.items())
        yield f"Left out {'; '.join(groups)}."
    if score.withheld:
        counts = (f"{count:,} {WITHHELD[reason]}" for reason, count in score.withheld.items())
        yield f"Set aside {', '.join(counts)}."


def has_clear_lead(score: Score) -> bool:
    return score.measures["plain"].interval[0] > score.chance


def controls_tables(scores: Sequence[Score]) -> list[Table]:
    scores = [score for score in scores if score.measures.keys() & CONTROLS[1:]]
    rows = naming_cells(scores)
    for row, score in zip(rows, scores, strict=True):
        row |= {"Run": None, "Chance": score.chance, "Plain": score.accuracy}
        for control in CONTROLS:
            title = STAGE_TITLES[control]
            row[title] = score.accuracy_at(control)
            row[f"{title} %"] = score.survives(control) if has_clear_lead(score) else None
    if not rows:
        return []
    table = table_of_rows(titled("Accuracy under each control", scores), rows)
    unclear = [] if all(map(has_clear_lead, scores)) else [NO_CLEAR_LEAD]
    table.legend = [*CONTROLS_LEGEND, *unclear, *family_legend(scores)]
    return [table]


def breakdown_tables(scores: Sequence[Score]) -> list[Table]:
    scores = [score for score in scores if score.by and score.measures]
    if not scores:
        return []
    key = key_title(scores[0])
    rows: list[Row] = []
    for names, score in zip(naming_cells(scores), scores, strict=True):
        for subset in score.by:
            row: Row = dict(names) if len(scores) > 1 else {}
            row |= {"Group": subset.group, "Texts": subset.texts}
            row |= _accuracy_cells(subset.measures, MAIN_STAGES)
            row["Balanced"] = None if key == "L1" else subset.measures["plain"].balanced_accuracy
            rows.append(row)
    table = table_of_rows(titled(f"Accuracy by {key}", scores), rows)
    balanced = [] if key == "L1" else ["Groups can differ in their L1s. " + LEGEND["Balanced"]]
    adapted = [LEGEND["Adapted"]] if "Adapted" in table.columns else []
    table.legend = [*adapted, *balanced, *family_legend(scores)]
    return [table]


def key_title(score: Score) -> str:
    key = str(score.by_key)
    return {"l1": "L1", "length": "length in tokens"}.get(key, key)


def confusion_matrix(score: Score) -> tuple[list[str], list[list[int]]]:
    """The columns' names, and a row of counts for each true L1. Abstentions get a last column."""
    plain = score.measures["plain"]
    if not plain.abstentions:
        return score.l1s, plain.confusion
    rows = zip(plain.confusion, score.counts.tolist(), strict=True)
    return [*score.l1s, "None"], [[*row, total - sum(row)] for row, total in rows]


def l1_tables(score: Score) -> list[Table]:
    """Each L1's figures and the confusion matrix, for the plain score."""
    plain, repeats = score.measures["plain"], score.protocol["repeats"]
    name = f"{score.pair}, plain" + (f", summed over {repeats} repeats" if repeats > 1 else "")
    counts = score.counts.tolist()
    by_l1 = zip(score.l1s, counts, plain.precision, plain.recall, plain.f1, strict=True)
    predicted, rows = confusion_matrix(score)
    confusion: list[list[Cell]] = [[l1, *row] for l1, row in zip(score.l1s, rows, strict=True)]
    return [
        Table(f"By L1: {name}", ["L1", "Texts", "Precision", "Recall", "F1"], list(by_l1)),
        Table(f"Confusion: {name}", ["True \\ predicted", *predicted], confusion),
    ]
