"""Which documents a command reads, and what it calls their L1s."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from corpora.errors import UsageError
from corpora.l1 import L1, macrolanguage, parse_l1s, require_l1


def split_names(names: str | Iterable[str]) -> list[str]:
    """Names given as a list or separated by commas."""
    parts = names.split(",") if isinstance(names, str) else names
    return [part.strip() for part in parts if part.strip()]


def parse_pairs(text: str, option: str, example: str) -> dict[str, str]:
    """Read `A=B,C=D`."""
    pairs = [part.partition("=") for part in split_names(text)]
    if not all(left.strip() and right.strip() for left, _, right in pairs):
        raise UsageError(f"{option} cannot read {text!r}. Write it like {example}.")
    return {left.strip(): right.strip() for left, _, right in pairs}


@dataclass(frozen=True)
class Selection:
    """A filter on documents. Lists may also be strings with commas.

    Attributes:
        l1s: Names, codes or a named set such as "toefl11".
        split, prompt, proficiency: Keep the documents that have one of these values.
        min_tokens, max_tokens: Bounds on a document's length.
        include_flagged: Also take doubtful documents.
        keep_varieties: Keep Cantonese and Mandarin apart instead of calling both Chinese.
        map_l1: Count one L1 as another, as in {"Urdu": "Hindi"}.
    """

    l1s: str | Sequence[str] = ()
    split: str | Sequence[str] = ()
    prompt: str | Sequence[str] = ()
    proficiency: str | Sequence[str] = ()
    min_tokens: int = 0
    max_tokens: int | None = None
    include_flagged: bool = False
    keep_varieties: bool = False
    map_l1: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _mapped(self) -> dict[L1, L1]:
        return {require_l1(old): require_l1(new) for old, new in self.map_l1.items()}

    @cached_property
    def wanted_l1s(self) -> list[L1]:
        """The L1s asked for, as this selection calls them; empty for all."""
        return list(dict.fromkeys(map(self.relabel, parse_l1s(self.l1s))))

    def relabel(self, l1: L1) -> L1:
        """What this selection calls a stored L1."""
        l1 = self._mapped.get(l1) or self._mapped.get(macrolanguage(l1), l1)
        return l1 if self.keep_varieties else macrolanguage(l1)

    def takes(self, l1: L1) -> bool:
        """Whether a stored L1 is among those asked for, itself or by its macrolanguage."""
        called = self.relabel(l1)
        return not self.wanted_l1s or not {called, macrolanguage(called)}.isdisjoint(
            self.wanted_l1s
        )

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
