"""The options of `crosseval` and `evaluate`, for the library and the command line alike."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from corpora.errors import UsageError
from corpora.options import Option, checks_keywords
from corpora.selection import Names, split_names

SETTINGS = ("closed", "open-1", "open-2")
MOST_TRAIN_SIZES = 50

Agreement = bool | Callable[[str], bool]
"""Whether the user agrees to whatever needs their consent, or a function that asks them."""

SYSTEM = "The system"
PAIRS = "Choosing what to train and test on"
TEST_SET = "Choosing the test texts"
ADAPTATION = "Adapting to another corpus"
QUESTIONS = "Further scores"

BALANCE = Option(
    "Test on equally many texts of each L1.", group=TEST_SET, flags=("--balance/--no-balance",)
)
BY = Option(
    "Break each score down by length, proficiency, prompt, l1 or a metadata key.", "KEY", QUESTIONS
)
PRIOR = Option(
    "The shares of the L1s that adaptation expects, such as Korean=0.5, or the word uniform.",
    "L1=SHARE,...",
    ADAPTATION,
    typed_as=str,
)
BACKGROUND = Option(
    "Use these corpora of other genres to correct a bias towards some L1s. Their "
    "labels are not read.",
    "A,B",
    ADAPTATION,
    typed_as=list[str],
)


@checks_keywords
@dataclass(frozen=True)
class Protocol:
    """The rules by which a pair of corpora is divided into training and test sets."""

    min_texts: Annotated[
        int,
        Option(
            "Leave out an L1 that has fewer than N training or test texts.", "N", PAIRS, minimum=1
        ),
    ] = 30
    guard: Annotated[
        bool,
        Option(
            "Keep any writer or text from being in both the training and the test set.",
            group=TEST_SET,
        ),
    ] = True
    balance: Annotated[bool, BALANCE] = True
    per_writer: Annotated[
        bool,
        Option(
            "Make one prediction for each writer, from all of their test texts.", group=TEST_SET
        ),
    ] = False
    test_prompt: Annotated[
        Names, Option("Test only on these prompts.", "LIST", TEST_SET, typed_as=str)
    ] = ()
    test_proficiency: Annotated[
        Names, Option("Test only on these levels.", "LIST", TEST_SET, typed_as=str)
    ] = ()
    test_min_tokens: Annotated[
        int | None, Option("Do not test on shorter texts.", "N", TEST_SET, minimum=0)
    ] = None
    test_max_tokens: Annotated[
        int | None, Option("Do not test on longer texts.", "N", TEST_SET, minimum=1)
    ] = None
    repeats: Annotated[
        int,
        Option("Average each score over this many seeds.", "N", TEST_SET, minimum=1, maximum=1000),
    ] = 1
    seed: Annotated[int, Option("The seed of every random choice.", "N", TEST_SET, minimum=0)] = 0
    folds: Annotated[
        int | None,
        Option("The number of folds when a corpus is scored on itself.", "N", PAIRS, minimum=2),
    ] = 5
    prior: Annotated[str | Mapping[str, float] | None, PRIOR] = None
    adapt_on: Annotated[
        str | None,
        Option("Adapt on these texts in place of the test texts.", "CORPUS[:SPLIT]", ADAPTATION),
    ] = None
    background: Annotated[Names, BACKGROUND] = ()

    def __post_init__(self) -> None:
        for name in ("test_prompt", "test_proficiency", "background"):
            object.__setattr__(self, name, tuple(split_names(getattr(self, name))))

    def rules(self) -> dict[str, Any]:
        """The fields of this class, without those that the classes below add."""
        return {field.name: getattr(self, field.name) for field in fields(Protocol)}

    def unusual_rules(self) -> dict[str, Any]:
        usual = Protocol().rules()
        return {name: value for name, value in self.rules().items() if value != usual[name]}


@dataclass(frozen=True)
class RunOptions(Protocol):
    """What both commands take."""

    masked: Annotated[
        bool | None,
        Option(
            "Make the score with names hidden the main one, or skip it to save time. By "
            "default, n-gram recipes show it beside the plain score.",
            group=QUESTIONS,
        ),
    ] = None
    controls: Annotated[
        bool,
        Option(
            "Also score with names masked, with content words masked, and with misleading hints.",
            group=QUESTIONS,
        ),
    ] = False
    by: Annotated[str | None, BY] = None
    train_sizes: Annotated[
        str | int | Sequence[int],
        Option("Train on this many texts, for a learning curve.", "N,N", QUESTIONS, typed_as=str),
    ] = ()
    export_splits: Annotated[
        str | os.PathLike[str] | None,
        Option(
            "Train nothing, but write the training and test sets for a system of your own.",
            "FOLDER",
            "Output",
            typed_as=Path,
        ),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.sizes) > MOST_TRAIN_SIZES or 1 in self.sizes:
            raise UsageError(f"`train_sizes=` takes at most {MOST_TRAIN_SIZES} sizes, from 2 up.")

    @property
    def sizes(self) -> list[int]:
        given = self.train_sizes
        words = split_names(str(given) if isinstance(given, str | int) else map(str, given))
        if not all(word.isdecimal() and word[0] != "0" and len(word) < 10 for word in words):
            raise UsageError(f"`train_sizes=` cannot read {given!r}. Write it like 500,1000,2000.")
        return sorted(set(map(int, words)))


@checks_keywords
@dataclass(frozen=True)
class CrossOptions(RunOptions):
    train: Annotated[
        Names, Option("Train on these corpora together.", "A,B", PAIRS, typed_as=list[str])
    ] = ()
    test: Annotated[
        Names, Option("Test on each of these corpora.", "C,D", PAIRS, typed_as=list[str])
    ] = ()
    diagonal: Annotated[bool, Option("Also score each corpus on itself.", group=PAIRS)] = False
    leave_one_out: Annotated[
        bool, Option("Test on each corpus after training on all other families.", group=PAIRS)
    ] = False
    common_l1s: Annotated[bool, Option("Use the same L1s for all pairs.", group=PAIRS)] = False


@checks_keywords
@dataclass(frozen=True)
class TaskOptions(RunOptions):
    balance: Annotated[bool, BALANCE] = False
    folds: Annotated[
        int | None,
        Option(
            "Ignore the corpus's splits, and make N folds, with each writer in one fold.",
            "N",
            PAIRS,
            minimum=2,
        ),
    ] = None
    setting: Annotated[
        str,
        Option(
            "Train on the corpus itself (closed), on other corpora (open-1) or on both (open-2).",
            "NAME",
            PAIRS,
        ),
    ] = "closed"
    train: Annotated[
        Names, Option("The other corpora; by default all.", "A,B", PAIRS, typed_as=list[str])
    ] = ()
    across_prompts: Annotated[
        bool, Option("Make folds by prompt, so that no test prompt is trained on.", group=PAIRS)
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "setting", self.setting.lower())
        if self.setting not in SETTINGS:
            raise UsageError(f"`setting=` is {self.setting!r}. Choose {' or '.join(SETTINGS)}.")
        if self.setting == "closed" and self.train:
            raise UsageError(
                'The closed setting trains on the corpus alone. Add `setting="open-1"` or '
                '`setting="open-2"`.'
            )
        if self.setting == "open-1" and (self.folds or self.across_prompts):
            raise UsageError("open-1 never trains on the corpus, so it has no folds. Use open-2.")
