"""What `contrast` finds."""

from dataclasses import dataclass

from nlitool.result import Result


@dataclass(frozen=True)
class CorpusRates:
    """A feature in one corpus. `low` and `high` bound the ratio of the two groups' rates."""

    corpus: str
    rate: float
    rate_against: float
    ratio: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class Example:
    """A use of a feature. `match` is its words, the word at which it starts, or the error.

    A type that knows no position, such as `production`, gives only the document.
    """

    corpus: str
    id: str
    l1: str | None
    left: str
    match: str
    right: str
    correction: str | None


@dataclass(frozen=True)
class ContrastFeature:
    """A feature that a group overuses or underuses.

    Attributes:
        unit: What the rates count: "per 1,000 tokens", or "mean of texts" for a measure.
        ratio, low, high: The geometric mean of the corpora's ratios, with its 95% interval.
        q: The false discovery rate at which the feature would be listed.
        in_every_corpus: False for a feature that only `any_corpus` lets in.
        examples: They come from the group that uses the feature more.
    """

    name: str
    type: str
    unit: str
    ratio: float
    low: float
    high: float
    q: float
    in_every_corpus: bool
    corpora: list[CorpusRates]
    examples: list[Example]


@dataclass(frozen=True)
class GroupSizes:
    corpus: str
    writers: int
    writers_against: int


@dataclass(frozen=True)
class GroupContrast:
    """The writers of `l1s` against those of `against`, or all other learners if that is empty."""

    l1s: list[str]
    against: list[str]
    corpora: list[GroupSizes]
    overused: list[ContrastFeature]
    underused: list[ContrastFeature]


@dataclass(frozen=True)
class Contrast(Result):
    """What each group overuses and underuses, the clearest differences first.

    Attributes:
        tested: How many features were tested.
        giveaways: The names of the groups' own countries and languages, which are not listed.
    """

    features: list[str]
    tested: int
    groups: list[GroupContrast]
    giveaways: list[str]
    notes: list[str]
