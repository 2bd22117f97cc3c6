"""Our figures beside those of a paper or an experiment file."""

from corpora.grouping import grouped
from nlitool.evaluation.reproduction.paper import PaperTable
from nlitool.evaluation.reproduction.rerun import Figure, Reproduction
from nlitool.report.table import Cell, Table
from nlitool.report.tables.scores import LEGEND

RULES = "As in the paper, flagged texts are taken, and writers in both sets are not set aside."
CHANGES = {
    "train": "the training corpus",
    "test": "the test corpus",
    "sides": "the chosen texts",
    "version": "the version of nlitool",
}


def reproduction_tables(reproduction: Reproduction) -> list[Table]:
    paper, figures, corpora = reproduction.paper, reproduction.figures, reproduction.corpora()
    made = sum(figure.ours is not None for figure in figures)
    notes = [f"{made} of {len(figures)} figures could be made."]
    notes += [] if paper.is_experiment else [RULES, *paper.notes]
    if len(reproduction.holdings) < len(corpora):
        notes.append('`nlitool catalog` says how to get a corpus; `use="KEY=CORPUS"` names one.')
    columns = ["Key", "Corpus", "In the store", "Texts", "Texts as published"]
    found = Table(paper.title, columns, [list(corpus.values()) for corpus in corpora], notes)
    if paper.is_experiment:
        return [found, _experiment_table(figures)]
    return [found, *(_paper_table(table, figures) for table in paper.tables)]


def _experiment_table(figures: list[Figure]) -> Table:
    verdicts = {True: "yes", False: "no", None: "not rerun"}
    rows: list[list[Cell]] = [
        [
            figure.cell.row,
            figure.cell.column,
            figure.cell.stage,
            figure.cell.published,
            figure.ours,
            verdicts[figure.same],
            _remark([figure]),
        ]
        for figure in figures
    ]
    same = sum(bool(figure.same) for figure in figures)
    columns = ["Recipe", "Pair", "Stage", "In the file", "Ours", "Same", "Remarks"]
    note = f"{same} of {len(figures)} figures came out the same."
    return Table("Accuracy in percent", columns, rows, [note])


def _paper_table(table: PaperTable, figures: list[Figure]) -> Table:
    in_table = (figure for figure in figures if figure.cell.table == table.number)
    by_row = grouped(in_table, lambda figure: figure.cell.row)
    names = dict.fromkeys(cell.column for cell in table.cells)
    columns = [
        f"{name}: {whose}" if name else whose.title()
        for name in names
        for whose in ("ours", "paper")
    ]
    rows: list[list[Cell]] = [
        [row, *(number for f in some for number in (f.ours, f.cell.published)), _remark(some)]
        for row, some in by_row.items()
    ]
    title = f"Table {table.number}. {table.title}" if table.number.isdigit() else table.title
    is_adapted = any(cell.stage == "adapted" for cell in table.cells)
    legend = [LEGEND["Adapted"]] if is_adapted else []
    return Table(title, ["", *columns, "Remarks"], rows, table.notes, legend)


def _remark(figures: list[Figure]) -> str:
    remarks = {
        "Lacks": [lack for figure in figures for lack in figure.lacks],
        "Not comparable: ran without": [l1 for figure in figures for l1 in figure.absent_l1s],
        "Changed:": [CHANGES.get(name, name) for figure in figures for name in figure.changed],
    }
    return " ".join(
        f"{start} {', '.join(dict.fromkeys(names))}." for start, names in remarks.items() if names
    )
