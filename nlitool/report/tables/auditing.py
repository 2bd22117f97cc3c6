"""The tables of `audit`."""

from operator import attrgetter
from typing import TYPE_CHECKING, Any

from nlitool.analysis.auditing.confounds import FEWEST_WRITERS, FOLDS
from nlitool.analysis.auditing.texts import counted, percent
from nlitool.analysis.auditing.writers import ACROSS
from nlitool.report.table import Table

if TYPE_CHECKING:
    from nlitool.analysis.auditing.audit import Audit
    from nlitool.analysis.auditing.duplicates import Group

WORDS_SHOWN = 3


def audit_tables(audit: "Audit") -> list[Table]:
    """The evidence, and last the verdict, where a terminal leaves it in sight."""
    evidence = [table for name in audit.checks for table in check_tables(audit, name, quote=True)]
    verdicts = [
        (name, finding)
        for name, warnings in audit.checks.items()
        for finding in warnings or ["No warning."]
    ]
    title = f"Audit of {counted(audit.documents, 'document')}"
    return [*evidence, Table(title, ["Check", "Finding"], verdicts, audit.notes)]


def audit_records(audit: "Audit") -> list[dict[str, Any]]:
    checks = audit.checks.items()
    return [{"check": name, "warning": each} for name, warnings in checks for each in warnings]


def check_tables(audit: "Audit", check: str, quote: bool) -> list[Table]:
    """The evidence of one check. Without `quote`, it holds no text and no pseudonym."""
    tables = PRESENTERS[check](audit, quote) if check in PRESENTERS else []
    return [table for table in tables if table.rows]


def _listed(names: list[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _members(group: "Group") -> str:
    return _listed([f"{member.corpus}:{member.id}" for member in group.members], 2)


def _without(table: Table, column: str) -> Table:
    kept = [place for place, name in enumerate(table.columns) if name != column]
    rows = [[row[place] for place in kept] for row in table.rows]
    return Table(table.title, [table.columns[place] for place in kept], rows)


def _duplicates(audit: "Audit", quote: bool) -> list[Table]:
    groups = audit.duplicates.groups
    overlaps = Table(
        "Duplicates",
        ["Texts of", "Overlapping", "Exact", "Near", "Contained", "In use"],
        audit.duplicates.overlaps,
        legend=[
            "“In use” counts the texts that still overlap when flagged documents are left out."
        ],
    )
    examples = Table(
        f"Examples of {counted(len(groups), 'group')} of duplicates",
        ["Kind", "Documents", "L1", "Start"],
        [(g.kind.value, _members(g), _listed(g.l1s), g.excerpt) for g in groups[: audit.examples]],
    )
    return [overlaps, examples if quote else _without(examples, "Start")]


def _writers(audit: "Audit", quote: bool) -> list[Table]:
    tables = [
        Table(
            f"Examples of {counted(len(writers), 'writer')} {ACROSS[field]}",
            ["Writer", "Corpus", "Documents", "Found in"],
            [
                (writer.author, _listed(writer.corpora), writer.documents, _listed(writer.values))
                for writer in writers[: audit.examples]
            ],
        )
        for field, writers in audit.writers.several.items()
    ]
    # A pseudonym can be matched to a name that one knows, so it is as private as a text.
    return tables if quote else [_without(table, "Writer") for table in tables]


def _giveaways(audit: "Audit", quote: bool) -> list[Table]:
    rows = audit.giveaways
    found = sorted((row for row in rows if row.either), key=attrgetter("either"), reverse=True)
    if not found:
        return []
    shares = Table(
        "Texts that hold their own L1's names or script",
        ["Corpus", "L1", "Texts", "Names %", "Script %", "Commonest names"],
        [
            (
                row.corpus,
                row.l1,
                row.texts,
                percent(row.names, row.texts),
                percent(row.script, row.texts),
                ", ".join(word for word, _ in row.words.most_common(WORDS_SHOWN)) or None,
            )
            for row in rows
        ],
        ["The masked score of `crosseval` shows how much of a score survives without them."],
    )
    passages = [(f"{r.corpus}:{r.example_id}", r.l1, r.example) for r in found[: audit.examples]]
    examples = Table("Examples of giveaways", ["Document", "L1", "Passage"], passages)
    return [shares, examples] if quote else [shares]


def _confounds(audit: "Audit", quote: bool) -> list[Table]:
    columns = ["Corpus", "From", "L1s", "Texts", "Balanced accuracy", "Chance", "Above chance"]
    rows = [(*row[:-1], "yes" if row.above_chance else "no") for row in audit.confounds]
    note = (
        f"The scores come from {FOLDS} folds that keep each writer's texts together. L1s with "
        f"fewer than {FEWEST_WRITERS} writers are left out."
    )
    return [Table("L1 predicted without the text", columns, rows, [note])]


PRESENTERS = {
    "duplicates": _duplicates,
    "writers": _writers,
    "giveaways": _giveaways,
    "confounds": _confounds,
}
