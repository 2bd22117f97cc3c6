"""Turning steps into progress reports."""

from collections.abc import Callable
from itertools import count

from corpora.progress import Progress


def counter(progress: Progress, total: int | None) -> Callable[[], None]:
    """A function to call after each of `total` steps."""
    done = count(1)
    progress(0, total)
    return lambda: progress(next(done), total)
