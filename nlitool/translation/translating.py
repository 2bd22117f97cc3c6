"""Making an English corpus of one that is written in its writers' L1s."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import regex

from corpora.batches import batches
from corpora.document import ENGLISH, Basis, Document, Flag
from corpora.errors import NliError, UsageError
from corpora.l1 import L1
from corpora.languages import is_english
from corpora.options import Option
from corpora.progress import Progress, counter, silent
from corpora.selection import Selection
from corpora.store.connection import Store
from corpora.store.corpus import Corpus, add_corpus, find_corpora, find_corpus
from corpora.store.documents import find_document, flag_duplicates, put_documents
from corpora.store.removal import is_removed
from corpora.store.selected import Selected
from corpora.text import clean_text, count_tokens, text_hash
from nlitool.result import Result
from nlitool.translation.command import CommandTranslator, Failure
from nlitool.translation.model import DEFAULT_MODEL, ModelTranslator

OUTCOMES = (
    "translated",
    "done_before",
    "not_english",
    "failed",
    "already_english",
    "not_in_l1",
    "flagged",
    "no_l1",
    "removed",
)
TEXTS_AT_ONCE = 16
FAILURES_IN_A_ROW = 5

Translator = CommandTranslator | ModelTranslator
OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}]")
MOST_IN_OTHER_SCRIPTS = 0.05
LANGUAGE_FLAGS = {Flag.NOT_ENGLISH.value, Flag.OTHER_LANGUAGE.value}

log = logging.getLogger("nlitool")


@dataclass(frozen=True)
class Translation(Result):
    """`counts` holds the number of texts for each L1 and each of `OUTCOMES`."""

    source: str
    corpus: str
    counts: Counter[tuple[str, str]]

    def total(self, outcome: str) -> int:
        return sum(count for (_, other), count in self.counts.items() if other == outcome)

    def to_json(self) -> dict[str, Any]:
        by_l1: dict[str, dict[str, int]] = {}
        for (l1, outcome), count in sorted(self.counts.items()):
            by_l1.setdefault(l1, {})[outcome] = count
        totals = {outcome: self.total(outcome) for outcome in OUTCOMES}
        return {"source": self.source, "corpus": self.corpus, **totals, "by_l1": by_l1}


def translate(
    store: Store,
    source: str,
    *,
    corpus: Annotated[
        str | None, Option("The English corpus to make; by default CORPUS-en.", "NAME")
    ] = None,
    model: Annotated[
        str | None,
        Option(f"A Hugging Face model or its folder; by default {DEFAULT_MODEL}.", "NAME"),
    ] = None,
    command: Annotated[
        str | Sequence[str] | None,
        Option(
            "Instead of a model, a program that translates its standard input. {lang} stands for "
            "the language's code.",
            "'PROGRAM ...'",
            typed_as=str,
        ),
    ] = None,
    prefix: Annotated[
        str | None,
        Option("Text to put before each sentence; {language} names its language.", "TEXT"),
    ] = None,
    device: Annotated[
        str | None, Option("Where the model runs; by default on a GPU if there is one.", "NAME")
    ] = None,
    jobs: Annotated[
        int, Option("Run this many copies of the command at once.", minimum=1, maximum=64)
    ] = 1,
    selection: Selection | None = None,
    progress: Progress = silent,
) -> Translation:
    """Translate the texts of `source` that are not English. A second call does what is left."""
    selection = selection or Selection()
    if command is not None and (model or prefix or device):
        raise UsageError(
            "`command=` replaces the model. Leave out `model=`, `prefix=` and `device=`."
        )
    if selection.map_l1:
        raise UsageError("A translation keeps its source's L1. Give `map_l1=` to later commands.")
    (origin,) = find_corpora(store, [source])
    target = corpus or f"{source}-en"
    backlog = Backlog(store, source, selection, target)
    if backlog.waiting:
        translator: Translator
        if command is not None:
            translator = CommandTranslator(command, jobs)
        else:
            model = model or _default_model(backlog)
            translator = ModelTranslator(model, backlog.waiting, prefix, device)
        if others := backlog.earlier_translators - {translator.name}:
            log.warning("%s already holds texts by %s.", target, ", ".join(sorted(others)))
        add_corpus(store, Corpus(target, origin.family, "translation"))
        backlog.run(translator, jobs, progress)
    return Translation(source, target, backlog.counts)


def _default_model(backlog: "Backlog") -> str:
    if others := backlog.earlier_translators - {DEFAULT_MODEL}:
        raise UsageError(
            f"{backlog.target} was begun with {', '.join(sorted(others))}. Give that `model=` or "
            "`command=` again, or name a new corpus with `corpus=`."
        )
    return DEFAULT_MODEL


class Backlog:
    """The texts that have yet to be translated. `counts` is as in `Translation`."""

    def __init__(self, store: Store, source: str, selection: Selection, target: str) -> None:
        self.store, self.source, self.selection, self.target = store, source, selection, target
        self.counts: Counter[tuple[str, str]] = Counter()
        self.waiting: dict[L1, list[str]] = defaultdict(list)
        self.earlier_translators: set[str] = set()
        self._failures = 0
        done = self._translated_hashes()
        everything = replace(selection, include_flagged=True, keep_varieties=True)
        selected = Selected(store, [source], everything)
        selected.log_notes()
        for document in selected:
            if not (document.l1 and document.l1_code):
                self.counts["unlabelled", "no_l1"] += 1
            elif reason := self._reason_to_skip(document, done.get(document.id)):
                self.counts[document.l1, reason] += 1
            else:
                self.waiting[L1(document.l1, document.l1_code)].append(document.id)

    def _translated_hashes(self) -> dict[str, str]:
        hashes = {}
        if find_corpus(self.store, self.target):
            for document in Selected(self.store, [self.target], Selection(include_flagged=True)):
                if document.metadata.get("translated_from") != self.source:
                    raise UsageError(
                        f"{self.target} holds texts that are no translations of {self.source}. "
                        "Name a new corpus with `corpus=`."
                    )
                if Flag.NOT_ENGLISH not in document.flags:
                    hashes[document.id] = document.metadata["source_hash"]
                    self.earlier_translators.add(document.metadata["translator"])
        return hashes

    def _reason_to_skip(self, document: Document, hash_translated: str | None) -> str | None:
        if hash_translated == document.text_hash:
            return "done_before"
        if is_removed(self.store, replace(document, corpus=self.target)):
            return "removed"
        if set(document.flags) - LANGUAGE_FLAGS and not self.selection.include_flagged:
            return "flagged"
        if _is_learner_text(document):
            return "not_in_l1"
        return None if _needs_translating(document) else "already_english"

    def run(self, translator: Translator, at_once: int, progress: Progress) -> None:
        advance = counter(progress, sum(map(len, self.waiting.values())))
        size = max(at_once, TEXTS_AT_ONCE)
        try:
            for language, ids in self.waiting.items():
                for batch in batches(ids, size, lambda id: 1):
                    found = (find_document(self.store, self.source, id) for id in batch)
                    sources = list(filter(None, found))  # some may have been removed meanwhile
                    results = translator.translate([source.text for source in sources], language)
                    for source, result in zip(sources, results, strict=True):
                        self.counts[language.name, self._keep(source, result, translator)] += 1
                        advance()
        finally:
            flag_duplicates(self.store, self.target)

    def _keep(self, source: Document, result: str | Failure, translator: Translator) -> str:
        if isinstance(result, Failure):
            return self._fail(source, result.reason)
        document = translated(source, result, self.target, translator.name)
        if not document.text:
            return self._fail(source, "the translation is empty")
        self._failures = 0
        put_documents(self.store, [document])
        return "not_english" if Flag.NOT_ENGLISH in document.flags else "translated"

    def _fail(self, source: Document, reason: str) -> str:
        self._failures += 1
        log.warning("Document %r: %s.", source.id, reason)
        if self._failures >= FAILURES_IN_A_ROW:
            raise NliError(
                f"Stopped after {FAILURES_IN_A_ROW} failures in a row; the last: {reason}. What "
                "was translated is kept, and the same command goes on from here."
            )
        return "failed"


def is_all_english(text: str) -> bool:
    """Stricter than `is_english`, which a single English passage satisfies."""
    foreign = 0 if text.isascii() else len(OTHER_SCRIPT.findall(text))
    return foreign <= MOST_IN_OTHER_SCRIPTS * len(text) and is_english(text)


def _is_learner_text(document: Document) -> bool:
    """Whether it is in a target language, such as German, that is not its writer's L1."""
    is_in_target = document.language != ENGLISH and Flag.OTHER_LANGUAGE not in document.flags
    return is_in_target and document.l1 != document.language


def _needs_translating(document: Document) -> bool:
    return Flag.NOT_ENGLISH in document.flags or not is_all_english(document.text)


def translated(source: Document, english: str, corpus: str, translator: str) -> Document:
    """The source's writer and L1 with the new text, flagged if that is not English after all."""
    text = clean_text(english)
    flags = set(source.flags) - LANGUAGE_FLAGS - {Flag.DUPLICATE}
    if text_hash(text) == source.text_hash or not is_all_english(text):
        flags.add(Flag.NOT_ENGLISH.value)
    origin = {"translated_from": source.corpus, "source_hash": source.text_hash}
    return replace(
        source,
        corpus=corpus,
        text=text,
        language=ENGLISH,
        l1_basis=Basis.TRANSLATION.value,
        tokens=count_tokens(text),
        text_hash=text_hash(text),
        flags=tuple(flags),
        metadata=source.metadata | origin | {"translator": translator},
    )
