"""Can a score on this data be trusted? One pass over the texts feeds all checks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from sys import intern
from typing import Annotated, Any

from corpora.document import ENGLISH, Document
from corpora.errors import NliError
from corpora.giveaways.homelands import Homeland, find_homeland
from corpora.l1 import L1
from corpora.options import Option, Seed
from corpora.overlap import sketch
from corpora.progress import Progress, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import Corpus
from corpora.store.selected import Selected, snapshot
from nlitool.analysis.auditing.confounds import Confounds, find_confounds
from nlitool.analysis.auditing.duplicates import Duplicates, find_duplicates
from nlitool.analysis.auditing.giveaways import Giveaway, Giveaways
from nlitool.analysis.auditing.sources import Sources, find_same_sources
from nlitool.analysis.auditing.texts import Entry, excerpt
from nlitool.analysis.auditing.writers import Writers, find_writers
from nlitool.datasets.reading import documents
from nlitool.evaluation.families import MOST_WRITERS
from nlitool.result import Result


@dataclass(frozen=True)
class Audit(Result):
    """What could inflate a score on some corpora. `warnings` sums the checks up."""

    corpora: list[Corpus]
    documents: int
    duplicates: Duplicates
    writers: Writers
    giveaways: Giveaways
    confounds: Confounds
    sources: Sources
    examples: int

    @property
    def checks(self) -> dict[str, Duplicates | Writers | Giveaways | Confounds | Sources]:
        """The checks by name, those first whose findings can inflate a score the most."""
        names = ("sources", "confounds", "giveaways", "duplicates", "writers")
        return {name: getattr(self, name) for name in names}

    @property
    def warnings(self) -> list[str]:
        return [warning for check in self.checks.values() for warning in check.warnings()]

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
            **{name: check.to_json() for name, check in self.checks.items()},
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
    entries: list[Entry] = []
    giveaways: dict[tuple[str, str], tuple[Giveaway, Homeland]] = {}
    samples: dict[str, dict[str, Document]] = defaultdict(dict)

    def texts() -> Iterator[str]:
        for d in everything:
            used = selection.include_flagged or not d.flags
            shared = (v and intern(v) for v in (d.l1, d.author, d.split, d.prompt, d.proficiency))
            entries.append(Entry._make((intern(d.corpus), d.id, *shared, d.tokens, used)))
            if used and d.l1 and d.l1_code:
                if (key := (d.corpus, d.l1)) not in giveaways:
                    homeland = find_homeland(L1(d.l1, d.l1_code), d.language)
                    giveaways[key] = Giveaway(*key), homeland
                giveaway, homeland = giveaways[key]
                giveaway.add(d, homeland)
            if used and len(samples[d.corpus]) < MOST_WRITERS:
                samples[d.corpus].setdefault(d.author or d.text_hash, d)
            if len(entries) % 1000 == 0:
                progress(len(entries), len(everything))
            yield d.text

    sketches = sketch(texts())
    numbers = [outline.number for outline in everything.outlines()]
    duplicates = find_duplicates(
        entries, sketches, examples, lambda row: excerpt(everything.document(numbers[row]).text)
    )
    return Audit(
        selected.corpora,
        len(entries),
        duplicates,
        find_writers(entries),
        Giveaways([giveaways[key][0] for key in sorted(giveaways)]),
        find_confounds(entries, seed),
        find_same_sources(
            entries, sketches, {name: list(s.values()) for name, s in samples.items()}
        ),
        examples,
    )
