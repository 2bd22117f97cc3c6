"""The tables of `catalog`, `get`, `import`, `export`, `merge` and `remove`."""

import shlex
from typing import TYPE_CHECKING

from corpora.readers.reading import Card
from corpora.readers.registry import READERS
from nlitool.report.table import Table

if TYPE_CHECKING:
    from nlitool.datasets.catalog import Catalog, Downloaded
    from nlitool.datasets.exporting import Exported
    from nlitool.datasets.importing import Imported
    from nlitool.datasets.merging import Merged
    from nlitool.datasets.removing import Removed

LABELS_SHOWN = 6


def catalog_tables(catalog: "Catalog") -> list[Table]:
    return [Table(f"{c.name}: {c.title}", ["About", ""], _facts(c)) for c in catalog.cards]


def _facts(card: Card) -> list[tuple[str, str]]:
    is_imported = card.name in READERS
    tried = "It was tried on real data." if card.tried else "It was never tried on a real release."
    facts = {
        "Contents": card.contents,
        "Labels": card.basis.value,
        "Licence": card.licence,
        "Cite": card.citation,
        "Get it": card.access,
        "Import": f"nlitool import {card.name} PATH" if is_imported else "",
        "Layout": card.layout,
        "Reader": tried if is_imported else "",
    }
    return [(name, fact) for name, fact in facts.items() if fact]


def downloaded_tables(downloaded: "Downloaded") -> list[Table]:
    if downloaded.imported:
        return imported_tables(downloaded.imported)
    file = str(downloaded.file)
    next_step = f"Next: nlitool fetch lang8 --manifest {shlex.quote(file)}"
    return [Table("Downloaded", ["List", "File"], [(downloaded.name, file)], [next_step])]


def imported_tables(imported: "Imported") -> list[Table]:
    rows = [
        (l1, count, ", ".join(imported.labels[l1][:LABELS_SHOWN]))
        for l1, count in imported.l1s.items()
    ]
    if imported.unlabelled:
        rows.append(("(none)", imported.unlabelled, ""))
    notes = [
        f"{imported.added:,} added, {imported.updated:,} changed, {imported.unchanged:,} unchanged"
        + (f", {imported.dropped:,} no longer there and so dropped." if imported.dropped else ".")
    ]
    if imported.absent:
        notes.append(
            f"The corpus keeps {imported.absent:,} texts that came from a similar file and are "
            "not in this one."
        )
    if imported.read in imported.published:
        notes.append(f"Read {imported.read:,} texts, as many as the published release has.")
    elif imported.published:
        counts = " or ".join(f"{count:,}" for count in imported.published)
        notes.append(f"Read {imported.read:,} texts, where a whole release has {counts}.")
    for heading, counted in (("Skipped", imported.skipped), ("Flagged", imported.flagged)):
        if counted:
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in counted.items())
            notes.append(f"{heading}: {reasons}.")
    if imported.personal:
        notes.append(
            "These columns seem to identify people, so exports leave them out: "
            f"{', '.join(imported.personal)}."
        )
    title = (
        f"{imported.documents:,} documents for corpus {imported.corpus} (family {imported.family})"
    )
    return [Table(title, ["L1", "Documents", "Labelled as"], rows, notes + imported.notes)]


def exported_tables(exported: "Exported") -> list[Table]:
    card = exported.card
    place = f" to {exported.path}" if exported.path else ""
    title = (
        f"Exported {card.documents:,} documents{place} as {exported.format}; "
        f"fingerprint {card.fingerprint}."
    )
    licences = [f"{source.corpus}: {source.licence}" for source in card.sources]
    return [Table(title, *card.grid(), licences)]


def merged_tables(merged: "Merged") -> list[Table]:
    corpora = merged.to_json()["corpora"]
    rows = [(name, *counts.values()) for name, counts in corpora.items()]
    notes = []
    if any(counts["different"] for counts in corpora.values()):
        notes.append(
            "Where two documents were different, the other store's was taken."
            if merged.on_conflict == "replace"
            else "Where two documents were different, this store's stays. It takes over only the "
            "details that it lacked."
        )
    columns = ["Corpus", "Added", "Same", "Different", "Removed"]
    return [Table("Merged documents", columns, rows, notes)]


def removed_tables(removed: "Removed") -> list[Table]:
    notes = [f"No text by {writer} will be stored again." for writer in removed.writers]
    if removed.runs:
        runs = ", ".join(map(str, removed.runs))
        notes.append(f"These runs had scored the documents, and are removed too: {runs}.")
    title = f"Documents removed: {removed.documents:,}"
    return [Table(title, ["Corpus", "Documents"], list(removed.corpora.items()), notes)]
