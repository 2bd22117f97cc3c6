"""The settings of the linear engine, as a recipe file gives them.

A model file may lack a setting that was added later, so a default must never change.
"""

import inspect
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Annotated, Any, Literal

from annotated_types import Interval

from corpora.errors import suggestion
from nlitool.features.extraction import Extraction
from nlitool.features.table import FEATURES
from nlitool.systems.settings import Mistake, as_table, parameters_of, read_section, read_table

LONGEST_NGRAM = 20
MOST_GROUPS = 200

Count = Annotated[int, Interval(ge=0, le=10**9)]
Share = Annotated[float, Interval(ge=0, le=0.99)]
Positive = Annotated[float, Interval(ge=1e-9, le=1e9)]


@dataclass(frozen=True)
class Weighting:
    values: Literal["binary", "count", "log"] = "binary"
    idf: bool = False
    cutoff: Annotated[int, Interval(ge=1, le=10**9)] = 2
    weight: Positive = 1.0
    separate: bool = False
    """Gives the group a classifier of its own, whose scores are added to the others'."""


@dataclass(frozen=True)
class Group:
    """One `[features.NAME]` table."""

    name: str
    type: str
    options: dict[str, Any]
    weighting: Weighting

    @property
    def kind(self) -> str:
        return FEATURES[self.type].kind

    def extraction(self, parser: str) -> Extraction:
        counted = self.weighting.values != "binary" or self.kind != "presence"
        return Extraction(self.type, tuple(sorted(self.options.items())), parser, counted)


@dataclass(frozen=True)
class Training:
    join: Count = 0
    join_only: list[str] = field(default_factory=list)
    """The families of corpora whose texts are joined; by default all."""
    discard: Share = 0.0
    bundled_background: bool = False
    sub_models: Literal["none", "prompt", "proficiency"] = "none"
    together: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Classifier:
    loss: Literal["ridge", "svm", "logistic"] = "svm"
    scheme: Literal["one-against-all", "one-against-one"] = "one-against-all"
    C: Positive = 1.0
    balanced: bool = False
    intercept: bool = True
    unit_length: Literal["text", "group", "none"] = "text"
    tolerance: Positive = 0.002
    control_for: list[Literal["corpus", "length"]] = field(default_factory=list)

    def controls_for(self, confound: str) -> bool:
        """Only a regression can have a confound taken out of its targets."""
        is_regression = (self.loss, self.scheme) == ("ridge", "one-against-all")
        return is_regression and confound in self.control_for


@dataclass(frozen=True)
class Ensemble:
    members: Literal["none", "features", "corpora"] = "none"
    inputs: Literal["probabilities", "margins", "decisions"] = "probabilities"
    meta: Literal["logistic", "svm", "naive_bayes", "tree", "forest"] = "logistic"
    folds: Annotated[int, Interval(ge=2, le=100)] = 5


WORD_TYPES = Group("words", "word", {"longest": 1}, Weighting(cutoff=1))
"""What training-data selection compares."""


SECTIONS: dict[str, Any] = {"training": Training, "classifier": Classifier, "ensemble": Ensemble}


@dataclass(frozen=True)
class LinearSettings:
    groups: tuple[Group, ...]
    parser: str
    training: Training = field(default_factory=Training)
    classifier: Classifier = field(default_factory=Classifier)
    ensemble: Ensemble = field(default_factory=Ensemble)

    @property
    def reads_trees(self) -> bool:
        return any(group.options.get("trees") for group in self.groups)

    def group_extractions(self) -> list[Extraction]:
        """One for each group, in order: all that a trained model reads."""
        return [group.extraction(self.parser) for group in self.groups]

    def fitted_together(self) -> list[list[Group]]:
        """The sets of groups that each get a classifier. The scores of those are added."""
        apart = [group for group in self.groups if group.weighting.separate]
        rest = [group for group in self.groups if not group.weighting.separate]
        return ([rest] if rest else []) + [[group] for group in apart]

    def extractions(self) -> list[Extraction]:
        """All that training reads."""
        selecting = [WORD_TYPES.extraction(self.parser)] if self.training.discard else []
        return self.group_extractions() + selecting

    def tables(self) -> dict[str, Any]:
        """Every setting spelled out, in the shape of a recipe file."""
        features = {
            group.name: {"type": group.type, **group.options, **asdict(group.weighting)}
            for group in self.groups
        }
        return {"features": features} | {name: asdict(getattr(self, name)) for name in SECTIONS}


def read_settings(tables: Mapping[str, Any], parser: str) -> LinearSettings:
    weighting = read_table("weighting", tables.get("weighting", {}), Weighting)
    features = sorted(as_table("features", tables.get("features", {})).items())
    sections = {key: read_section(tables, key, kind) for key, kind in SECTIONS.items()}
    groups = [_group(name, table, weighting) for name, table in features if table is not False]
    if sections["classifier"].unit_length == "text":
        groups = list(map(_as_part_of_one_vector, groups))
    if not 0 < len(groups) <= MOST_GROUPS:
        raise Mistake(f"give from 1 to {MOST_GROUPS} feature groups, such as [features.word].")
    if sum(group.kind == "vector" for group in groups) > 1:
        raise Mistake("a recipe can have one encoder only.")
    settings = LinearSettings(tuple(groups), parser, **sections)
    if len(set(settings.group_extractions())) < len(groups):
        raise Mistake("two feature groups have the same type and options. Keep one.")
    return settings


def _as_part_of_one_vector(group: Group) -> Group:
    """Groups that are scaled to one length together cannot be fitted apart."""
    if group.kind in ("measure", "vector"):
        return group
    return replace(group, weighting=replace(group.weighting, separate=False))


def _group(name: str, table: Any, weighting: dict[str, Any]) -> Group:
    where = f"features.{name}"
    table = {key.lower(): value for key, value in as_table(where, table).items()}
    kind = str(table.pop("type", name)).lower()
    if kind not in FEATURES:
        raise Mistake(
            f"[{where}] has the unknown type {kind!r}.{suggestion(kind, FEATURES)} "
            f"The types are: {', '.join(FEATURES)}."
        )
    overrides = {f.name: table.pop(f.name) for f in fields(Weighting) if f.name in table}
    function = FEATURES[kind].load()
    options = {key: p.default for key, p in parameters_of(function).items()}
    options |= read_table(where, table, function)
    shortest, longest = options.get("shortest", 1), options.get("longest", LONGEST_NGRAM)
    if not 1 <= shortest <= longest <= LONGEST_NGRAM:
        raise Mistake(f"[{where}] needs 1 <= shortest <= longest <= {LONGEST_NGRAM}.")
    if lacking := [key for key, value in options.items() if value is inspect.Parameter.empty]:
        raise Mistake(f"[{where}] needs the setting {lacking[0]}.")
    weighting = weighting | read_table(where, overrides, Weighting)
    return Group(name, kind, options, Weighting(**weighting))
