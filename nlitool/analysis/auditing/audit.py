"""Can a score on this data be trusted? One pass over the texts feeds all checks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated, Any, NamedTuple

from corpora.document import ENGLISH, share_a_family
from corpora.errors import NliError
from corpora.grouping import grouped
from corpora.options import Option, Seed
from corpora.overlap import Sketches, sketch
from corpora.progress import Progress, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import Corpus
from corpora.store.selected import Outline, Selected, snapshot
from nlitool.analysis.auditing.confounds import Confound, confound_warnings, find_confounds
from nlitool.analysis.auditing.duplicates import Duplicates, find_duplicates
from nlitool.analysis.auditing.giveaways import Giveaway, giveaway_warnings
from nlitool.analysis.auditing.writers import Writers, find_writers
from nlitool.datasets.reading import documents
from nlitool.evaluation.families import Sample, common_source
from nlitool.result import Result, as_json


class SameSource(NamedTuple):
    corpus: str
    other: str
    reason: str


@dataclass(frozen=True)
class Audit(Result):
    """What could inflate a score on some corpora. `warnings` sums the checks up."""

    corpora: list[Corpus]
    documents: int
    duplicates: Duplicates
    writers: Writers
    giveaways: list[Giveaway]
    confounds: list[Confound]
    sources: list[SameSource]
    examples: int

    @property
    def checks(self) -> dict[str, list[str]]:
        """Each check's warnings, those first that can inflate a score the most."""
        return {
            "sources": [
                f"{corpus} and {other} seem to come from one source: {reason}."
                for corpus, other, reason in self.sources
            ],
            "confounds": confound_warnings(self.confounds),
            "giveaways": list(giveaway_warnings(self.giveaways)),
            "duplicates": list(self.duplicates.warnings()),
            "writers": list(self.writers.warnings()),
        }

    @property
    def warnings(self) -> list[str]:
        return [warning for warnings in self.checks.values() for warning in warnings]

    @property
    def notes(self) -> list[str]:
        if foreign := [corpus.name for corpus in self.corpora if corpus.language != ENGLISH]:
            return [
                "Cities and the names of peoples are listed in English only, so the audit finds "
                f"too few names in {', '.join(foreign)}."
            ]
        return []

    def to_json(self) -> dict[str, Any]:
        return {
            "corpora": [corpus.name for corpus in self.corpora],
            "documents": self.documents,
            "warnings": self.warnings,
            "notes": self.notes,
            **{name: as_json(getattr(self, name)) for name in self.checks},
        }


def audit(
    store: Store,
    corpora: str | Iterable[str] = (),
    selection: Selection | None = None,
    *,
    examples: Annotated[int, Option("How many cases of each finding to show.", minimum=0)] = 5,
    seed: Seed = 0,
    progress: Progress = silent,
) -> Audit:
    """Look for duplicates, shared writers, names that give the L1 away, and confounds."""
    with snapshot(store):
        return run_audit(documents(store, corpora, selection), examples, seed, progress)


def run_audit(selected: Selected, examples: int, seed: int, progress: Progress) -> Audit:
    """Duplicates and writers are checked among flagged documents too, to show what flags hide."""
    selection, names = selected.selection, [corpus.name for corpus in selected.corpora]
    everything = Selected(selected.store, names, replace(selection, include_flagged=True))
    if not everything:
        raise NliError("There are no documents to audit. `nlitool stats` shows what the store has.")
    outlines = everything.outlines()
    if selection.include_flagged:  # From here on, flags mark the documents that are not in use.
        outlines = [outline._replace(flags="") for outline in outlines]
    giveaways: dict[tuple[str, str], Giveaway] = {}

    def texts() -> Iterator[str]:
        for done, (outline, document) in enumerate(zip(outlines, everything, strict=True)):
            if document.l1 and not outline.flags:
                if (key := (document.corpus, document.l1)) not in giveaways:
                    giveaways[key] = Giveaway(*key)
                giveaways[key].add(document)
            if done % 1000 == 0:
                progress(done, len(outlines))
            yield document.text

    sketches = sketch(texts())
    return Audit(
        selected.corpora,
        len(outlines),
        find_duplicates(everything, outlines, sketches, examples),
        find_writers(outlines),
        [giveaways[key] for key in sorted(giveaways)],
        find_confounds(outlines, seed),
        list(_same_sources(everything, outlines, sketches)),
        examples,
    )


def _same_sources(
    selected: Selected, outlines: list[Outline], sketches: Sketches
) -> Iterator[SameSource]:
    """Corpora that have different families, and yet seem to come from one source."""
    families = {corpus.name: corpus.family for corpus in selected.corpora}
    samples = {}
    for name, rows in grouped(range(len(outlines)), lambda row: outlines[row].corpus).items():
        if in_use := [outlines[row].number for row in rows if not outlines[row].flags]:
            samples[name] = Sample(sketches.wholes[rows], map(selected.document, in_use))
    for first, second in combinations(samples, 2):
        is_known = share_a_family(families[first], families[second])
        if not is_known and (reason := common_source(samples[first], samples[second])):
            yield SameSource(first, second, reason)
