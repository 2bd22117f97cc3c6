"""Which documents a command reads, and what it calls their L1s."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, ClassVar

from corpora.errors import UsageError
from corpora.l1 import L1, macrolanguage, parse_l1s, require_l1
from corpora.options import Option, checks_keywords, documents_options

Names = str | Sequence[str]
"""Names in a list, or in one string with commas between them."""

GROUP = "Choosing texts"


def split_names(names: str | Iterable[str]) -> list[str]:
    """Names given as a list or separated by commas."""
    parts = names.split(",") if isinstance(names, str) else names
    return [part.strip() for part in parts if part.strip()]


def listed_names(names: Names) -> list[str]:
    """From an option that may be repeated, and may hold commas."""
    return split_names(",".join(split_names(names)))


def corpus_and_splits(part: str, corpora: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """Read `toefl11:train+dev`. The name of one of the `corpora` may hold a colon itself."""
    if part in corpora or ":" not in part:
        return part, ()
    corpus, _, splits = part.rpartition(":")
    return corpus, tuple(filter(None, splits.lower().split("+")))


def parse_pairs(text: str, option: str, example: str) -> dict[str, str]:
    """Read `A=B,C=D`."""
    pairs = [part.partition("=") for part in split_names(text)]
    if not all(left.strip() and right.strip() for left, _, right in pairs):
        raise UsageError(f"{option} cannot read {text!r}. Write it like {example}.")
    return {left.strip(): right.strip() for left, _, right in pairs}


@checks_keywords
@documents_options
@dataclass(frozen=True)
class Selection:
    """A filter on documents. Lists may also be strings with commas."""

    FILTERS: ClassVar = ("l1s", "split", "prompt", "proficiency", "min_tokens", "max_tokens")

    l1s: Annotated[
        Names,
        Option(
            "Take only these L1s. Give names, codes or a set: toefl11, icle or fce.",
            "LIST",
            GROUP,
            typed_as=str,
        ),
    ] = ()
    split: Annotated[Names, Option("Take only these splits.", "LIST", GROUP, typed_as=str)] = ()
    prompt: Annotated[Names, Option("Take only these prompts.", "LIST", GROUP, typed_as=str)] = ()
    proficiency: Annotated[
        Names, Option("Take only these levels.", "LIST", GROUP, typed_as=str)
    ] = ()
    min_tokens: Annotated[int, Option("Leave out shorter texts.", "N", GROUP, minimum=0)] = 0
    max_tokens: Annotated[int | None, Option("Leave out longer texts.", "N", GROUP, minimum=1)] = (
        None
    )
    include_flagged: Annotated[
        bool, Option("Also take the texts that are flagged as doubtful.", group=GROUP)
    ] = False
    keep_varieties: Annotated[
        bool, Option("Keep varieties apart: do not count Cantonese as Chinese.", group=GROUP)
    ] = False
    map_l1: Annotated[
        Mapping[str, str] | list[str],
        Option("Count one L1 as another, as in Urdu=Hindi.", "OLD=NEW", GROUP, typed_as=list[str]),
    ] = field(default_factory=dict)

    @cached_property
    def _mapped(self) -> dict[L1, L1]:
        pairs = self.map_l1
        if not isinstance(pairs, Mapping):
            pairs = parse_pairs(",".join(pairs), "`map_l1=`", "Urdu=Hindi")
        return {require_l1(old): require_l1(new) for old, new in pairs.items()}

    @cached_property
    def wanted_l1s(self) -> list[L1]:
        """The L1s asked for, as this selection calls them; empty for all."""
        return list(dict.fromkeys(map(self.relabel, parse_l1s(self.l1s))))

    def relabel(self, l1: L1) -> L1:
        """What this selection calls a stored L1."""
        l1 = self._mapped.get(l1) or self._mapped.get(macrolanguage(l1), l1)
        return l1 if self.keep_varieties else macrolanguage(l1)

    def takes(self, l1: L1 | None) -> bool:
        """Whether a stored L1 is among those asked for, itself or by its macrolanguage."""
        called = [self.relabel(l1), macrolanguage(self.relabel(l1))] if l1 else []
        return not self.wanted_l1s or any(each in self.wanted_l1s for each in called)

    def settings(self) -> dict[str, object]:
        """What differs from the default, in one spelling, for signatures and data cards."""
        settings: dict[str, object] = {
            "l1s": sorted(l1.code for l1 in self.wanted_l1s),
            "split": sorted(split_names(self.split)),
            "prompt": sorted(split_names(self.prompt)),
            "proficiency": sorted(split_names(self.proficiency)),
            "min_tokens": self.min_tokens,
            "max_tokens": self.max_tokens,
            "include_flagged": self.include_flagged,
            "keep_varieties": self.keep_varieties,
            "map_l1": sorted(f"{old.code}={new.code}" for old, new in self._mapped.items()),
        }
        return {name: value for name, value in settings.items() if value}
