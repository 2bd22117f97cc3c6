"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with the units done so far, and the total where it is known."""


def silent(done: int, total: int | None) -> None:
    """The progress callback for callers that want none."""
