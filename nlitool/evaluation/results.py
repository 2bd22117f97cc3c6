"""What `crosseval`, `evaluate` and `score` return."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import mean, stdev
from typing import Any

import numpy as np

from corpora.document import Document
from corpora.grouping import grouped
from corpora.selection import Selection
from nlitool.evaluation.measures import Measures, measure, percent
from nlitool.result import Result
from nlitool.systems.system import Rows, Scores

CONTROLS = ("masked", "content_masked", "hinted")
"""The stages with names masked, with content words masked, and with misleading hints planted."""
ONE_PREDICTION = "A model predicted one L1 for all of {}. The texts may be empty once prepared."


def stage_name(control: str, adaptation: str) -> str:
    """A stage is "plain", "bias" or "adapted", or one of those under a control: "masked_adapted".

    "bias" is there only where "adapted" does more than bias adaptation.
    """
    if not control:
        return adaptation
    return control if adaptation == "plain" else f"{control}_{adaptation}"


def signature_fields(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))


def keyed(name: str, stage: str) -> str:
    """The JSON key of a figure at a stage, such as "accuracy" or "interval_masked"."""
    return name if stage == "plain" else f"{name}_{stage}"


@dataclass
class Predictions:
    """An entry for each test text in each repeat. L1s are places in the score's list, or -1.

    Attributes:
        predicted: The predicted L1s at each stage.
        probabilities: Those of the plain stage, with a column for each L1.
        tokens: The length of each text, or of all of a writer's texts where they were pooled.
    """

    ids: list[str]
    writers: list[int]
    repeats: list[int]
    truth: list[int]
    predicted: dict[str, list[int]] = field(default_factory=dict)
    probabilities: Scores | None = field(default=None, compare=False)
    tokens: list[int] | None = None


@dataclass(frozen=True)
class Subset:
    """The test texts that have one value of a key, with their measures at each stage."""

    group: str
    texts: int
    measures: dict[str, Measures]

    def to_json(self) -> dict[str, Any]:
        figures = {
            keyed(name, stage): getattr(measures, name)
            for stage, measures in self.measures.items()
            for name in ("accuracy", "interval", "balanced_accuracy")
        }
        return {"group": self.group, "texts": self.texts} | figures


@dataclass
class Score(Result):
    """One recipe, trained on some corpora and tested on one.

    Attributes:
        setting: "cross", "leave-one-out", "within", "closed", "open-1" or "open-2".
        same_family: The corpora come from one source, so the score is not cross-corpus.
        bases: The `l1_basis` of each corpus whose L1s were not all declared.
        withheld: Texts set aside: test_writer, test_overlap, train_writer, train_overlap.
        settings: The recipe's, spelled out. `protocol` holds the rules that chose the texts.
        top_features: For each L1, the features that mark it most, where those were asked for.
        unmasked: With `masked=True`, the same score without masking.
        test_documents: The document of each prediction, where the store still has it.
        by_key, by: The key that the score is broken down by, and the subsets that it gives.
        run: Its number in the store.
    """

    train: list[str]
    test: str
    setting: str
    recipe: str
    l1s: list[str]
    training_texts: int
    same_family: bool
    bases: dict[str, str]
    left_out: dict[str, str]
    withheld: dict[str, int]
    warnings: list[str]
    signature: str
    settings: dict[str, Any]
    protocol: dict[str, Any]
    predictions: Predictions = field(repr=False)
    top_features: dict[str, list[str]] = field(default_factory=dict, repr=False)
    unmasked: "Score | None" = field(default=None, repr=False)
    test_documents: list[Document | None] = field(default_factory=list, repr=False, compare=False)
    by_key: str | None = None
    by: list[Subset] = field(default_factory=list, repr=False)
    run: int | None = None

    def warn_of_predictions(self) -> None:
        plain = self.predictions.predicted["plain"]
        if abstentions := plain.count(-1):
            self.warnings.append(
                f"{self.pair}: {self.recipe} named none of the L1s for {abstentions:,} of "
                f"{len(plain):,} texts, which count as wrong."
            )
        elif len(set(plain)) == 1 < self.texts:
            self.warnings.append(ONE_PREDICTION.format(self.test))

    @property
    def pair(self) -> str:
        return f"{'+'.join(self.train)} → {self.test}"

    @property
    def train_size(self) -> int | None:
        """The size that was asked for, where this score is a point of a learning curve."""
        return self.protocol.get("train_size")

    @property
    def signed(self) -> dict[str, str]:
        """The signature's fields."""
        return signature_fields(self.signature)

    @property
    def texts(self) -> int:
        return self.predictions.repeats.count(0)

    @property
    def chance(self) -> float:
        return 100 / len(self.l1s)

    @cached_property
    def counts(self) -> Rows:
        """How many predictions were made for each true L1, over all repeats."""
        return np.bincount(np.add(self.predictions.truth, 1), minlength=len(self.l1s) + 1)[1:]

    @property
    def is_balanced(self) -> bool:
        return bool(0 < self.counts.min() == self.counts.max())

    @property
    def majority(self) -> float | None:
        """The accuracy of always naming the test set's commonest L1."""
        return percent(self.counts.max() / self.counts.sum()) if self.counts.any() else None

    @cached_property
    def measures(self) -> dict[str, Measures]:
        """By stage, over all repeats. Empty where the test texts have no labels."""
        return self.measures_of([np.arange(len(self.predictions.truth))])[0]

    def measures_of(self, subsets: list[Rows]) -> list[dict[str, Measures]]:
        truth, writers = np.array(self.predictions.truth), np.array(self.predictions.writers)
        stages = {stage: np.array(l1s) for stage, l1s in self.predictions.predicted.items()}
        classes, seed = len(self.l1s), self.protocol["seed"]
        return [
            {
                stage: measure(truth[rows], predicted[rows], writers[rows], classes, seed)
                for stage, predicted in stages.items()
                if truth.min() >= 0
            }
            for rows in subsets
        ]

    @property
    def last_stage(self) -> str:
        return "adapted" if "adapted" in self.predictions.predicted else "plain"

    def accuracy_at(self, stage: str) -> float | None:
        return self.measures[stage].accuracy if stage in self.measures else None

    @property
    def accuracy(self) -> float | None:
        return self.accuracy_at("plain")

    @property
    def accuracy_masked(self) -> float | None:
        is_masked = self.settings.get("prepare", {}).get("mask_names")
        return self.accuracy_at("plain" if is_masked else "masked")

    @property
    def accuracy_adapted(self) -> float | None:
        return self.accuracy_at("adapted")

    def above_chance(self, stage: str = "plain") -> float | None:
        """Accuracy corrected for chance: 0 for guessing, and 100 for no mistake."""
        accuracy = self.accuracy_at(stage)
        return None if accuracy is None else percent((accuracy - self.chance) / (100 - self.chance))

    def survives(self, control: str) -> float | None:
        """The percentage of the plain score's lead over chance that is left under a control."""
        whole, left = self.above_chance(), self.above_chance(control)
        return percent(left / whole) if whole and whole > 0 and left is not None else None

    def deviation(self, stage: str) -> float | None:
        """The standard deviation of accuracy over the repeats, where there are several."""
        repeats, truth = self.predictions.repeats, self.predictions.truth
        if stage not in self.measures or not repeats[-1]:
            return None
        right = np.bincount(repeats, np.equal(truth, self.predictions.predicted[stage]))
        return percent(stdev((right / np.bincount(repeats)).tolist()))

    def facts(self) -> dict[str, Any]:
        """The fields that come before the predictions."""
        names = list(self.__dataclass_fields__)
        return {name: getattr(self, name) for name in names[: names.index("predictions")]}

    def to_json(self) -> dict[str, Any]:
        found = self.facts() | {"telling": self.top_features, "run": self.run, "texts": self.texts}
        del found["settings"]
        found |= {"chance": self.chance, "majority": self.majority, "train_size": self.train_size}
        for name in ("accuracy", "accuracy_masked", "accuracy_adapted"):
            found[name] = getattr(self, name)
        for stage, measures in self.measures.items():
            figures = asdict(measures) | {"deviation": self.deviation(stage)}
            figures |= {"survives": self.survives(stage)} if stage in CONTROLS else {}
            found |= {keyed(name, stage): value for name, value in figures.items()}
        if self.by_key:
            found |= {"by_key": self.by_key, "by": [subset.to_json() for subset in self.by]}
        return found | ({"unmasked": self.unmasked.to_json()} if self.unmasked else {})


@dataclass(frozen=True)
class Mean:
    """The mean of a recipe's cross-corpus scores, at each stage that all of them have."""

    scores: list[Score]

    @property
    def chance(self) -> float:
        return mean(score.chance for score in self.scores)

    @cached_property
    def accuracy(self) -> dict[str, float]:
        return {
            stage: mean(score.measures[stage].accuracy for score in self.scores)
            for stage in self.scores[0].measures
            if all(stage in score.measures for score in self.scores)
        }

    @cached_property
    def above_chance(self) -> dict[str, float]:
        """Where the pairs have different numbers of L1s, only this means anything."""
        return {
            stage: mean(score.above_chance(stage) or 0 for score in self.scores)
            for stage in self.accuracy
        }

    def to_json(self) -> dict[str, Any]:
        first = self.scores[0]
        return (
            {"recipe": first.recipe, "train_size": first.train_size, "chance": self.chance}
            | {keyed("accuracy", stage): value for stage, value in self.accuracy.items()}
            | {keyed("above_chance", stage): value for stage, value in self.above_chance.items()}
        )


@dataclass
class Evaluation(Result):
    """Scores, and the reason for each pair that has none.

    Attributes:
        detailed: `tables` also gives each L1's figures and the confusion matrix.
        verbose: `tables` also says what was left out, and gives the signatures.
    """

    scores: list[Score]
    skipped: list[str] = field(default_factory=list)
    selection: Selection = field(default_factory=Selection)
    corpora: list[str] = field(default_factory=list)
    detailed: bool = False
    verbose: bool = False

    def means(self) -> list[Mean]:
        """One for each recipe, and for each size of a learning curve that all pairs reach."""
        counted = [score for score in self.scores if score.measures and not score.same_family]
        on_curves = {score.pair for score in counted if score.train_size}
        reached = (score for score in counted if score.training_texts >= (score.train_size or 0))
        alike = grouped(reached, lambda s: (s.recipe, s.signed["recipe"], s.train_size))
        return [
            Mean(scores)
            for scores in alike.values()
            if not scores[0].train_size or {score.pair for score in scores} == on_curves
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "results": [score.to_json() for score in self.scores],
            "means": [average.to_json() for average in self.means()],
            "skipped": self.skipped,
        }
