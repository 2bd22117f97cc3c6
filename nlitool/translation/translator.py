"""What a translator is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from corpora.l1 import L1, macrolanguage

# One model for every L1: with a model for each, a classifier would learn to tell the models apart.
DEFAULT_MODEL = "facebook/nllb-200-distilled-600M"


class Failure(NamedTuple):
    """Why one text has no translation."""

    reason: str


class Translator(Protocol):
    name: str

    def require(self, language: L1) -> None:
        """Raise NliError if this language cannot be translated."""

    def translate(self, texts: Sequence[str], language: L1) -> Iterator[str | Failure]:
        """English for each text, in order, each as soon as it is ready."""


def short_code(language: L1) -> str:
    """The two-letter code that most translators want, where there is one."""
    from iso639 import Lang

    varieties = [language] if language.code == "yue" else [language, macrolanguage(language)]
    return next(filter(None, (Lang(pt3=l1.code).pt1 for l1 in varieties)), language.code)
