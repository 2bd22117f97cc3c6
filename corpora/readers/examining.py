"""Cleaning, counting, hashing and the English check. A large import gives them a second core."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from corpora.document import Document, Flag
from corpora.english import is_english
from corpora.errors import NliError
from corpora.text import measured

BATCH_CHARACTERS = 2**18
BATCHES_ALONE = 8
HUNG_UP = (EOFError, BrokenPipeError, pickle.UnpicklingError)

# The clean text where it differs, its tokens, its hash, and whether it is English.
Finding = tuple[str | None, int, str, bool]


def examined(documents: Iterable[Document]) -> Iterator[Document]:
    """A reader's documents, in their order, made ready for the store."""
    batches = _batches(documents)
    for batch in islice(batches, BATCHES_ALONE if sys.executable else None):
        yield from _completed(batch, [_examine(document.text) for document in batch])
    if batch := next(batches, []):
        yield from _with_helper(batch, batches)


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 100
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _examine(text: str) -> Finding:
    clean, tokens, digest = measured(text)
    return None if clean == text else clean, tokens, digest, is_english(clean)


def _completed(batch: list[Document], findings: list[Finding]) -> list[Document]:
    for document, (clean, tokens, digest, english) in zip(batch, findings, strict=True):
        document.tokens, document.text_hash = tokens, digest
        if clean is not None:
            document.text = clean
        if not english and Flag.NOT_ENGLISH not in document.flags:
            document.flags += (Flag.NOT_ENGLISH.value,)
    return batch


def _with_helper(batch: list[Document], later: Iterator[list[Document]]) -> Iterator[Document]:
    """The helper examines one batch while this process stores the last and reads the next."""
    # Not multiprocessing, which would fork a caller's threads or run its script again.
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pipesize=2 * BATCH_CHARACTERS,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for this process to answer
    )
    assert helper.stdin and helper.stdout
    done: list[Document] = []
    with suppress(*HUNG_UP), helper:
        try:
            while batch:
                pickle.dump([document.text for document in batch], helper.stdin)
                helper.stdin.flush()
                yield from done
                following = next(later, [])
                done, batch = _completed(batch, pickle.load(helper.stdout)), following
        finally:
            helper.kill()
    if batch:
        raise NliError("The import's second process was stopped. Nothing was imported; try again.")
    yield from done


if __name__ == "__main__":
    with suppress(*HUNG_UP):
        while texts := pickle.load(sys.stdin.buffer):
            pickle.dump(list(map(_examine, texts)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
