"""Our figures beside the published ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isclose
from typing import Any

from nlitool.evaluation.reproduction.paper import Cell, Paper
from nlitool.evaluation.reproduction.sources import Holding
from nlitool.evaluation.results import Score, signature_fields
from nlitool.result import Result


@dataclass
class Figure:
    """`ours` is None where the store `lacks` something. `absent_l1s` make it an easier task."""

    cell: Cell
    lacks: list[str]
    ours: float | None = None
    score: Score | None = None
    absent_l1s: list[str] = field(default_factory=list)

    @property
    def same(self) -> bool | None:
        """For a figure of an experiment file that was rerun, whether it came out the same."""
        if not self.cell.run or self.ours is None:
            return None
        return isclose(self.ours, self.cell.published, abs_tol=1e-6)

    @property
    def changed(self) -> list[str]:
        """The fields in which our signature differs from that in the experiment file."""
        if not self.cell.run or not self.score:
            return []
        theirs, ours = signature_fields(self.cell.run.signature), self.score.signed
        return [name for name in theirs | ours if theirs.get(name) != ours.get(name)]

    def to_json(self) -> dict[str, Any]:
        found = {key: getattr(self.cell, key) for key in ("table", "row", "column", "published")}
        found |= {"ours": self.ours, "lacks": self.lacks, "absent_l1s": self.absent_l1s}
        found |= {"same": self.same, "changed": self.changed} if self.cell.run else {}
        of_run = ("run", "l1s", "texts", "training_texts", "signature") if self.score else ()
        return found | {key: getattr(self.score, key) for key in of_run}


@dataclass
class Reproduction(Result):
    paper: Paper
    holdings: Mapping[str, Holding]
    figures: list[Figure]

    @property
    def same(self) -> bool | None:
        """For an experiment file, whether every figure was rerun and came out the same."""
        return all(figure.same for figure in self.figures) if self.paper.is_experiment else None

    def corpora(self) -> list[dict[str, Any]]:
        return [
            {
                "key": key,
                "title": source.title,
                "corpus": holding.corpus.name if holding else None,
                "documents": len(holding.documents) if holding else None,
                "published_documents": source.documents,
            }
            for key, source in self.paper.needed_sources.items()
            for holding in [self.holdings.get(key)]
        ]

    def to_json(self) -> dict[str, Any]:
        figures = [figure.to_json() for figure in self.figures]
        found = {"paper": self.paper.name, "corpora": self.corpora(), "figures": figures}
        return found | ({"same": self.same} if self.paper.is_experiment else {})
