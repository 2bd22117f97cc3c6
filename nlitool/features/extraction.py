"""Running feature types over many texts, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from xxhash import xxh3_128_hexdigest

from corpora.batches import batches
from corpora.document import ENGLISH, Document
from corpora.errors import NliError
from corpora.progress import Progress, silent
from nlitool.features.annotate.annotation import Annotation, Depth
from nlitool.features.annotate.cache import Cache, Kept, MemoryCache
from nlitool.features.annotate.model import model_for, parser_version
from nlitool.features.batch import Batch
from nlitool.features.encoder import DEFAULT_ENCODER, Encoder
from nlitool.features.findings import Findings
from nlitool.features.table import ENGLISH_ONLY, FEATURES
from nlitool.parallel import Workers

BATCH_CHARACTERS = 100_000
PARSER_JOB_CHARACTERS = 120_000
ENCODER_JOB_CHARACTERS = 30_000


@dataclass(frozen=True)
class Extraction:
    """A feature type with its options."""

    type: str
    options: tuple[tuple[str, Any], ...]
    parser: str
    counted: bool
    """Whether repeats within a text matter."""

    @property
    def needs(self) -> Depth:
        return FEATURES[self.type].needs_given(dict(self.options))

    @property
    def encoding(self) -> tuple[str, str, int, int] | None:
        """For a type that runs an encoder, the arguments of `Encoder.find`."""
        if FEATURES[self.type].kind != "vector":
            return None
        options = dict(self.options)
        return self.type, options["model"], options["lower"], options["upper"]

    def check_language(self, language: str) -> None:
        options = dict(self.options)
        if language != ENGLISH and self.type in ENGLISH_ONLY and not options.get("trees"):
            raise NliError(
                f"The feature type {self.type} exists for English only, and these texts are in "
                f"{language}. Leave it out."
            )
        if language != ENGLISH and options.get("model") == DEFAULT_ENCODER:
            raise NliError(
                f"The encoder {DEFAULT_ENCODER} knows English only, and these texts are in "
                f"{language}. Name one that knows {language}, such as FacebookAI/xlm-roberta-base, "
                f"as the setting features.{self.type}.model."
            )

    def find(self, batch: Batch) -> Findings:
        return FEATURES[self.type].load()(batch, **dict(self.options))


@dataclass(frozen=True)
class Extractor:
    """Where the work is done, and where annotations are kept."""

    workers: Workers = field(default_factory=Workers)
    cache: Cache | None = None
    progress: Progress = silent

    def batches(
        self, documents: Sequence[Document], extractions: Sequence[Extraction]
    ) -> Iterator[Batch]:
        """The prepared documents' texts, annotated for some extractions that share a parser."""
        for language, alike in groupby(documents, attrgetter("language")):
            for extraction in extractions:
                extraction.check_language(language)
            yield from self._batches(list(alike), extractions)

    def _batches(
        self, documents: Sequence[Document], extractions: Sequence[Extraction]
    ) -> Iterator[Batch]:
        language, parses = documents[0].language, None
        if depth := max(extraction.needs for extraction in extractions):
            parses = self.annotate(
                documents, depth, model_for(extractions[0].parser, language, depth)
            )
        encodings = {extraction.encoding for extraction in extractions}
        vectors = {each: self._encode(documents, Encoder.find(*each)) for each in encodings if each}
        texts = [document.text for document in documents]
        for rows in batches(range(len(texts)), BATCH_CHARACTERS, lambda row: len(texts[row]) + 1):
            yield Batch(
                [texts[row] for row in rows],
                list(map(Annotation, parses.load(rows))) if parses else None,
                {options: kept.load(rows) for options, kept in vectors.items()},
                language,
            )

    def annotate(self, documents: Sequence[Document], depth: Depth, parser: str) -> Kept:
        version = parser_version(parser)
        run = partial(self.workers.imap, partial(_parse, parser, depth), processes=True)
        return self._keep(documents, version, depth, run, PARSER_JOB_CHARACTERS)

    def _encode(self, documents: Sequence[Document], encoder: Encoder) -> Kept:
        run = partial(self.workers.local.imap, encoder.encode)
        return self._keep(documents, encoder.version, Depth.NOTHING, run, ENCODER_JOB_CHARACTERS)

    def _keep(
        self,
        documents: Sequence[Document],
        version: str,
        depth: Depth,
        run: Callable[[Iterable[list[str]]], Iterator[list[bytes]]],
        job_characters: int,
    ) -> Kept:
        """Work out what the cache lacks. Each job is saved as it ends, so a killed run resumes."""
        cache = MemoryCache() if self.cache is None else self.cache
        keys = [xxh3_128_hexdigest(_encoded(document.text)) for document in documents]
        known = cache.known(version, depth, keys)
        missing = {key: each for key, each in zip(keys, documents, strict=True) if key not in known}
        jobs = list(batches(missing, job_characters, lambda key: len(missing[key].text)))
        results = run([_encoded(missing[key].text).decode() for key in job] for job in jobs)
        done = 0
        for job, packed in zip(jobs, results, strict=True):
            sources = [missing[key].text_hash for key in job]
            cache.save(version, depth, zip(job, sources, packed, strict=True))
            done += len(job)
            self.progress(done, len(missing))
        return Kept(cache, version, keys)


def versions(extractions: Sequence[Extraction], language: str = ENGLISH) -> dict[str, str]:
    """The parser and the encoder that these extractions run, as a signature names them."""
    found = {}
    if depth := max(extraction.needs for extraction in extractions):
        found["parser"] = parser_version(model_for(extractions[0].parser, language, depth))
    if encodings := {each.encoding for each in extractions if each.encoding}:
        found["encoder"] = ",".join(Encoder.find(*each).version for each in sorted(encodings))
    return found


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _parse(parser: str, depth: Depth, texts: list[str]) -> list[bytes]:
    from nlitool.features.annotate.parsing import parse

    return [annotation.packed for annotation in parse(parser, depth, texts)]
