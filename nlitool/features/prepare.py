"""What is done to a text before features are taken from it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from corpora.batches import batches
from corpora.document import ENGLISH, Document
from corpora.giveaways.languages import scripts_of
from corpora.giveaways.masking import mask_names
from nlitool.features.annotate.model import DEFAULT_MODEL, has_tagger
from nlitool.features.extraction import Extraction, Extractor
from nlitool.features.function_words import without_content_words

FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {0x3000: ord(" ")}
WORTH_PROCESSES, JOB_CHARACTERS = 40_000_000, 2_000_000
BEYOND_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # with a +, it is sought far more slowly


@cache
def _foreign_script(language: str) -> Any:
    import regex

    # Script extensions count the ideographic comma and the like with the scripts that use them.
    scripts = [*sorted(scripts_of(language)), "Common", "Inherited"]
    return regex.compile("[^" + "".join(rf"\p{{scx={script}}}" for script in scripts) + "]+")


def _own_script(passage: str, language: str) -> str:
    return _foreign_script(language).sub("", passage.translate(FULL_WIDTH))


def _without_foreign_script(text: str, language: str) -> str:
    if "Latn" not in (scripts := scripts_of(language)):
        return _own_script(text, language) if scripts else text
    if text.isascii():
        return text
    return BEYOND_ASCII.sub(lambda run: _own_script(run[0], language), text)


def _with_single_spaces(text: str) -> str:
    """Splitting is slow, and mostly needless. No white space but the space is printable."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(text.split())


@dataclass(frozen=True)
class Preparation:
    """The `[prepare]` table of a recipe."""

    drop_non_latin: bool = False
    """Drops the scripts that the text's language is not written in, whichever those are."""
    collapse_spaces: bool = False
    mask_names: bool = False
    mask_content: bool = False
    plant_hints: bool = False
    """Left to the evaluator, which alone knows what L1 would mislead."""
    parser: str = DEFAULT_MODEL
    """The default stands for spaCy's small model of the texts' language."""

    def masking(self) -> "Preparation":
        return replace(self, mask_names=True, drop_non_latin=True)

    def apply(self, text: str, language: str = ENGLISH) -> str:
        """The steps that need no tagger."""
        text = unicodedata.normalize("NFC", text)  # as for its hash: "é" has two encodings
        if self.drop_non_latin:
            text = _without_foreign_script(text, language)
        if self.mask_names:
            text = mask_names(text, language)
        return _with_single_spaces(text) if self.collapse_spaces else text


def prepare_texts(
    documents: Sequence[Document], preparation: Preparation, extractor: Extractor
) -> list[str]:
    """The text of each document as a system is to see it."""
    originals = [(document.text, document.language) for document in documents]
    if preparation.mask_names and sum(len(text) for text, _ in originals) > WORTH_PROCESSES:
        jobs = batches(originals, JOB_CHARACTERS, lambda original: len(original[0]))
        done = extractor.workers.local.imap(partial(_apply, preparation), jobs, processes=True)
        texts = list(chain.from_iterable(done))
    else:
        texts = _apply(preparation, originals)
    if not preparation.mask_content:
        return texts
    masked: list[str] = []
    for language, alike in groupby(_with_texts(documents, texts), attrgetter("language")):
        can_tag = has_tagger(preparation.parser, language)
        tagging = Extraction("pos" if can_tag else "token", (), preparation.parser, counted=False)
        for batch in extractor.batches(list(alike), [tagging]):
            masked += without_content_words(batch)
    return masked


def _apply(preparation: Preparation, originals: list[tuple[str, str]]) -> list[str]:
    """A text that stays as it was is not held twice."""
    pairs = ((text, preparation.apply(text, language)) for text, language in originals)
    return [text if text == prepared else prepared for text, prepared in pairs]


def prepare_documents(
    documents: Sequence[Document], preparation: Preparation, extractor: Extractor
) -> list[Document]:
    """Copies with prepared texts. Each keeps the `text_hash` and `tokens` of its original."""
    return _with_texts(documents, prepare_texts(documents, preparation, extractor))


def _with_texts(documents: Sequence[Document], texts: Sequence[str]) -> list[Document]:
    """`dataclasses.replace` takes several times as long."""
    values_of = attrgetter(*(field.name for field in fields(Document)))
    copies = [Document(*values_of(document)) for document in documents]
    for copy, text in zip(copies, texts, strict=True):
        copy.text = text
    return copies
