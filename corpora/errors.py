"""Errors that the user can mend. Their messages name the place and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class NliError(Exception):
    """Bad input or a bad state, shown without a traceback."""

    exit_status = 1


class UsageError(NliError):
    """Options or arguments that make no sense as given."""

    exit_status = 2


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known name; or nothing."""
    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""
