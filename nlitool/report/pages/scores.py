"""The report of scores."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from corpora.grouping import grouped
from corpora.progress import silent
from corpora.store.selected import Selected
from nlitool.analysis.stats import count_stats
from nlitool.evaluation.measures import Measures
from nlitool.evaluation.results import Evaluation, Score
from nlitool.evaluation.run_list import RunList
from nlitool.report.charts import Estimate, Patch, curves, dots, heat_map
from nlitool.report.page import Figure, Page, Section
from nlitool.report.pages.corpora import tokens_section
from nlitool.report.pages.methods import citations, methods_section
from nlitool.report.pages.top_features import rare_features, top_features_section
from nlitool.report.table import Interval, Table, cell_text
from nlitool.report.tables import scores as tables
from nlitool.report.tables.evaluation import systems_tables
from nlitool.report.tables.naming import system_names, with_dagger
from nlitool.report.tables.scores import MAIN_STAGES

MOST_FIGURES = 20
"""Of one kind. The tables hold every score."""
UNIT = "Accuracy in percent"
STAGE_NAMES = {
    "plain": "Plain",
    "masked": "Names masked",
    "adapted": "Adapted (transductive)",
    "content_masked": "Content masked",
    "hinted": "Hints planted",
}
MOSTLY_NAMES = 50

Systems = Mapping[str, list[Score]]


def scores_page(
    evaluation: Evaluation, selected: Selected | None, texts: bool, figures_only: bool
) -> Page:
    """`selected` holds the corpora that the store still has."""
    scores = evaluation.scores
    scored = [score for score in scores if score.measures]
    systems: dict[str, list[Score]] = defaultdict(list)
    largest = _largest_of_each_curve(scored)
    for name, score in zip(system_names(largest), largest, strict=True):
        systems[name].append(score)
    drawn = dict(list(systems.items())[:MOST_FIGURES])
    is_compared = len(systems) > 1 and all(score.run for score in largest)
    sections = [
        Section("Warnings", warnings=[*_doubts(systems), *tables.warnings_of(evaluation)]),
        Section(
            "Accuracy",
            figures=[_heat_map(some, name) for name, some in drawn.items() if len(some) > 1],
            tables=[
                *(systems_tables(RunList(largest))[:1] if is_compared else []),
                tables.accuracy_table(evaluation, in_full=True),
            ],
        ),
        Section(
            "Controls and adaptation",
            "A score that falls to chance when names are masked says little about the writers' "
            "language. An adapted score does not hold for a single text.",
            figures=_stage_figures(systems),
            tables=tables.controls_tables(scores),
        ),
        Section("Breakdown", figures=_breakdowns(drawn), tables=tables.breakdown_tables(scores)),
        Section("Learning curves", figures=_learning_curves(scored)),
        Section(
            "Confusion matrices",
            "Each row shows, in percent, which L1s were predicted for the texts of one true L1. "
            "These are the plain predictions.",
            figures=[_confusion(score, name) for name, score in _each(drawn)[:MOST_FIGURES]],
            tables=tables.l1_tables(scored[0]) if len(scored) == 1 else [],
        ),
    ]
    if selected is not None:
        sections.append(tokens_section(count_stats(selected, ["l1"])))
    if selected is not None and not figures_only:
        hidden = set() if texts else rare_features(evaluation, selected)
        sections.insert(-1, top_features_section(evaluation, hidden))
        sections.append(_audit_section(selected))
    sections.append(_omissions_section(scores))
    cited = citations(evaluation, selected.corpora if selected is not None else [])
    sections.append(methods_section(evaluation, cited))

    is_cross = all(score.setting in ("cross", "leave-one-out") for score in scores)
    title = "Cross-corpus evaluation" if is_cross else "Evaluation"
    pairs = list(dict.fromkeys(score.pair for score in scores))
    subject = ", ".join(evaluation.corpora if len(pairs) > 1 and evaluation.corpora else pairs)
    return Page(title, subject, _headlines(systems), sections, quotes=texts, citations=cited)


def _largest_of_each_curve(scores: Sequence[Score]) -> list[Score]:
    """The scores, with each learning curve standing as its last point."""
    on_curve = grouped(scores, lambda score: (score.recipe, score.pair))
    largest = {curve: max(s.train_size or 0 for s in some) for curve, some in on_curve.items()}
    return [s for s in scores if s.train_size in (None, largest[s.recipe, s.pair])]


def _each(systems: Systems) -> list[tuple[str, Score]]:
    return [(name, score) for name, scores in systems.items() for score in scores]


def _doubts(systems: Systems) -> Iterator[str]:
    """What the figures themselves say against taking them at face value."""
    doubts: dict[str, list[str]] = defaultdict(list)
    for name, score in _each(systems):
        label = f"{score.pair} ({name})" if len(systems) > 1 else score.pair
        if score.same_family and score.setting in ("cross", "leave-one-out"):
            doubts["These pairs come from one source, and so are not cross-corpus"].append(label)
        if not tables.has_clear_lead(score):
            doubts["These scores are not clearly above chance"].append(label)
        for stage, masked in (("plain", "masked"), ("adapted", "masked_adapted")):
            lead, left = score.above_chance(stage), score.above_chance(masked)
            is_clear = lead and score.measures[stage].interval[0] > score.chance
            if lead and is_clear and left is not None and 100 * left < MOSTLY_NAMES * lead:
                doubts[f"Names give most of the {stage} score's lead over chance"].append(label)
    for doubt, labels in doubts.items():
        yield f"{doubt}: {'; '.join(labels)}."


def _headlines(systems: Systems) -> list[tuple[str, str]]:
    """Several systems have no one figure to lead with."""
    if len(systems) != 1:
        return []
    [scores] = systems.values()
    means, is_corrected = tables.shown_means(Evaluation(scores))
    if len(scores) == 1:
        [score] = scores
        figures = {stage: measures.accuracy for stage, measures in score.measures.items()}
        interval = cell_text(Interval(*score.measures["plain"].interval))
        plain = f"Plain accuracy, with the 95% interval {interval}"
        chance = (f"{score.chance:.1f}%", f"Chance, on {score.texts:,} test texts")
    elif len(means) == 1:
        [mean] = means
        figures = mean.above_chance if is_corrected else mean.accuracy
        plain = f"Plain accuracy, mean of {len(mean.scores)} pairs"
        plain += ", corrected for chance" if is_corrected else ""
        chance = (f"{0 if is_corrected else mean.chance:.1f}%", "Chance")
    else:
        return []
    meanings = STAGE_NAMES | {"plain": plain}
    stages = [stage for stage in MAIN_STAGES if stage in figures]
    return [*((f"{figures[stage]:.1f}%", meanings[stage]) for stage in stages), chance]


def _heat_map(scores: Sequence[Score], name: str) -> Figure:
    rows = sorted({"+".join(score.train) for score in scores})
    columns = sorted({score.test for score in scores})
    patches = {}
    for score in scores:
        plain = score.measures["plain"]
        details = [cell_text(Interval(*plain.interval))]
        if score.accuracy_masked is not None:
            details.append(f"masked {score.accuracy_masked:.1f}")
        details.append(f"chance {score.chance:.1f}")
        shade = None if score.same_family else max(score.above_chance() or 0, 0) / 100
        place = rows.index("+".join(score.train)), columns.index(score.test)
        patches[place] = Patch(shade, with_dagger(f"{plain.accuracy:.1f}", score), details)
    caption = (
        f"Plain accuracy of {name} in percent, with its 95% interval. A darker cell is further "
        "above its chance."
    )
    if any(score.same_family for score in scores):
        caption += " Grey cells (†) are not cross-corpus."
    drawing = heat_map(rows, columns, patches, "Trained on", "Tested on")
    return Figure(f"accuracy-{name}", caption, drawing)


def _estimates(
    rows: Sequence[Mapping[str, Measures]], stages: Sequence[str]
) -> dict[str, list[Estimate | None]]:
    return {
        STAGE_NAMES[stage]: [_estimate(row[stage]) if stage in row else None for row in rows]
        for stage in stages
    }


def _estimate(measures: Measures) -> Estimate:
    return Estimate(measures.accuracy, measures.interval)


def _stage_figures(systems: Systems) -> list[Figure]:
    """A figure for each pair where systems are compared, and else one for all pairs."""
    charts: dict[str, dict[str, Score]] = defaultdict(dict)
    for name, score in _each(systems):
        pair = with_dagger(score.pair, score)
        subject, label = (pair, name) if len(systems) > 1 else (name, pair)
        charts[subject][label] = score
    figures = []
    for subject, scores in list(charts.items())[:MOST_FIGURES]:
        series = _estimates([score.measures for score in scores.values()], list(STAGE_NAMES))
        drawing = dots(list(scores), series, [score.chance for score in scores.values()], UNIT)
        caption = f"The scores of {subject}, with their 95% intervals."
        figures.append(Figure(f"scores-{subject}", caption, drawing))
    return figures


def _breakdowns(systems: Systems) -> list[Figure]:
    figures = []
    for name, score in _each(systems)[:MOST_FIGURES]:
        if subsets := score.by:
            key = tables.key_title(score)
            caption = f"Accuracy of {name} by {key} for {score.pair}, with 95% intervals."
            if len(subsets) > MOST_FIGURES:
                largest = sorted(subsets, key=lambda subset: -subset.texts)[:MOST_FIGURES]
                subsets = [subset for subset in subsets if subset in largest]
                caption += f" The {MOST_FIGURES} largest groups are drawn."
            labels = [f"{subset.group} (n = {subset.texts:,})" for subset in subsets]
            series = _estimates([subset.measures for subset in subsets], MAIN_STAGES)
            drawing = dots(labels, series, [score.chance] * len(labels), UNIT)
            figures.append(Figure(f"by-{score.by_key}-{score.pair}-{name}", caption, drawing))
    return figures


def _learning_curves(scores: Sequence[Score]) -> list[Figure]:
    """For each pair, the curves of one recipe's stages, or the plain curves of several recipes."""
    points = [score for score in scores if score.train_size]
    names = system_names(points)
    has_recipes = len(set(names)) > 1
    pairs: dict[str, dict[str, dict[int, Estimate]]] = defaultdict(lambda: defaultdict(dict))
    for name, score in zip(names, points, strict=True):
        for stage in ["plain"] if has_recipes else MAIN_STAGES:
            curve = pairs[score.pair][name if has_recipes else STAGE_NAMES[stage]]
            if stage in score.measures:
                curve[score.training_texts] = _estimate(score.measures[stage])
    what = "Plain accuracy" if has_recipes else "Accuracy"
    return [
        Figure(
            f"learning-curve-{pair}",
            f"{what} for {pair} by the size of the training set, with 95% intervals.",
            curves(series, "Training texts", UNIT),
        )
        for pair, series in list(pairs.items())[:MOST_FIGURES]
    ]


def _confusion(score: Score, name: str) -> Figure:
    columns, rows = tables.confusion_matrix(score)
    patches = {}
    for true, row in enumerate(rows):
        total = sum(row)
        for predicted, count in enumerate(row if total else []):
            text = f"{100 * count / total:.0f}" if count else ""
            patches[true, predicted] = Patch(count / total, text, outlined=true == predicted)
    drawing = heat_map(score.l1s, columns, patches, "True L1", "Predicted L1")
    caption = f"{with_dagger(score.pair, score)}, {name}, {score.texts:,} texts."
    return Figure(f"confusion-{score.pair}-{name}", caption, drawing)


def _omissions_section(scores: Sequence[Score]) -> Section:
    rows = dict.fromkeys((score.pair, note) for score in scores for note in tables.omissions(score))
    table = Table("Left out", ["Pair", "L1s and texts"], list(rows))
    return Section(table.title, tables=[table] if rows else [])


def _audit_section(selected: Selected) -> Section:
    from nlitool.analysis.auditing.audit import run_audit

    audit = run_audit(selected, examples=0, seed=0, progress=silent)
    return Section(
        "Audit",
        "These findings are about the whole corpora, before any text was set aside or masked. "
        "`nlitool audit` shows the evidence.",
        audit.warnings,
        verdict="" if audit.warnings else "No warning.",
    )
