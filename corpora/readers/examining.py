"""Cleaning, counting, hashing and the language check. A large import gives them a second core."""

import logging
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from corpora.batches import batches
from corpora.document import Document
from corpora.errors import NliError
from corpora.languages import is_in_language, likeliest_language, other_language_flag
from corpora.progress import Progress
from corpora.text import measured

if TYPE_CHECKING:  # the second process starts sooner without it
    from multiprocessing.connection import Connection

    from corpora.readers.reading import Reading

BATCH_CHARACTERS = 2**17  # a batch fits into a pipe's buffer
LARGE_IMPORT, MOST_WAITING = 96, 384  # in batches
NEARLY_ALL, TEXTS_SAMPLED = 0.8, 100
EMPTY = "empty texts"

log = logging.getLogger("nlitool")

# The clean text where it differs, its tokens, its hash, and whether it is in the language.
Finding = tuple[str | None, int, str, bool]
Examined = Iterator[tuple[list[Document], list[Finding]]]


def examined(
    documents: Iterable[Document], reading: "Reading", progress: Progress
) -> Iterator[Document]:
    """A reader's documents, in their order and less the empty ones, made ready for the store."""
    flag = other_language_flag(reading.language)
    newly_flagged = 0
    sample: list[Document] = []
    for batch, findings in _examined_batches(documents, reading.language):
        reading.texts_read += len(batch)
        progress(reading.texts_read, None)
        for document, (clean, tokens, digest, in_language) in zip(batch, findings, strict=True):
            document.tokens, document.text_hash = tokens, digest
            if clean is not None:
                document.text = clean
            if not document.text:
                reading.skip(EMPTY)
                continue
            if not in_language and flag not in document.flags:
                document.flags += (flag,)
                newly_flagged += 1
                if len(sample) < TEXTS_SAMPLED:
                    sample.append(document)
            yield document
    texts = reading.texts_read - reading.skipped[EMPTY]
    # A stream of tweets is in many languages by nature.
    if newly_flagged >= max(2, NEARLY_ALL * texts) and reading.card.name != "tweets":
        which = f"{newly_flagged:,} of the {texts:,} texts in {reading.path}"
        _refuse_other_language(sample, which, reading.language)


def _refuse_other_language(sample: list[Document], which: str, expected: str) -> None:
    """Stop if most of the texts are clearly in some other language. Otherwise only warn."""
    in_l1 = sum(is_in_language(document.text, document.l1) for document in sample if document.l1)
    if in_l1 >= NEARLY_ALL * len(sample):  # they are imported in order to be translated
        return
    guesses = Counter(filter(None, (likeliest_language(document.text) for document in sample)))
    del guesses[expected]
    if 2 * guesses.total() < len(sample):
        log.warning(
            f"{which} do not look like {expected}, and are flagged. If they are in another "
            "language, import them into a new corpus with `language=`."
        )
        return
    [(language, _)] = guesses.most_common(1)
    raise NliError(
        f"{which} are not in {expected}, so nothing was imported. They look like {language}. Name "
        f'the language that they are written in, as in `language="{language}"`.'
    )


def _examine(texts: list[str], language: str) -> list[Finding]:
    findings = []
    for text in texts:
        clean, tokens, digest = measured(text, language)
        findings.append(
            (None if clean == text else clean, tokens, digest, is_in_language(clean, language))
        )
    return findings


def _examined_batches(documents: Iterable[Document], language: str) -> Examined:
    later = batches(documents, BATCH_CHARACTERS, lambda document: len(document.text) + 400)
    first = list(islice(later, LARGE_IMPORT))
    if len(first) < LARGE_IMPORT:
        return ((batch, _examine([d.text for d in batch], language)) for batch in first)
    return _in_second_process(deque(first), later, language)


def _in_second_process(
    waiting: deque[list[Document]], later: Iterator[list[Document]], language: str
) -> Examined:
    """That process examines one batch while this one stores the last and reads further ones.

    An executor's threads would compete with this one for the interpreter at every stored row.
    """
    from loky.backend import get_context

    context = get_context("loky")
    here, there = context.Pipe()
    process = context.Process(target=_serve, args=(there, _examine, language), daemon=True)
    process.start()
    there.close()
    done: tuple[list[Document], list[Finding]] = ([], [])
    try:
        while waiting:
            batch = waiting.popleft()
            here.send([document.text for document in batch])
            yield done
            # Reading ahead fills the time in which that process starts and loads its word lists.
            while not waiting or (len(waiting) < MOST_WAITING and not here.poll()):
                if not (following := next(later, [])):
                    break
                waiting.append(following)
            done = batch, here.recv()
    except (EOFError, ConnectionError) as error:
        raise NliError(
            "The import's second process was stopped. Nothing was imported; try again."
        ) from error
    finally:
        here.close()
    yield done
    process.join()


def _serve(connection: "Connection", examine: Callable[..., list[Finding]], language: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the first process to answer
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(examine(connection.recv(), language))
