"""Telling an outage that is worth sitting out from a source that will not answer."""

import time
from collections import Counter

from corpora.outcome import Answer, Outcome
from scrapers.errors import Stop

FAILED_ROWS = 20
LONGEST_OUTAGE = 3600.0


class Streak:
    """Failures with no success between them.

    They may go on for as long as things had worked before, up to an hour. So a wrong address stops
    a fetch while its user is still there, and a bad half hour at night does not.
    """

    def __init__(self, least_failures: int, least_seconds: float = 0.0) -> None:
        self.least_failures, self.least_seconds = least_failures, least_seconds
        self.reasons: Counter[str] = Counter()
        self.started = self.last_success = time.monotonic()

    def succeeded(self) -> None:
        self.reasons.clear()
        self.last_success = time.monotonic()

    def failed(self, reason: str) -> bool:
        """Note a failure, and say whether it is time to give up."""
        self.reasons[reason] += 1
        patience = max(self.least_seconds, min(self.last_success - self.started, LONGEST_OUTAGE))
        outage = time.monotonic() - self.last_success
        return self.reasons.total() >= self.least_failures and outage >= patience


class Breaker:
    """Raises `Stop` after a run of nothing but failed rows."""

    def __init__(self, source: str) -> None:
        self.source, self.streak = source, Streak(FAILED_ROWS)

    def note(self, answer: Answer) -> None:
        if answer.outcome != Outcome.FAILED:
            self.streak.succeeded()
        elif self.streak.failed(answer.reason or ""):
            [(reason, _)] = self.streak.reasons.most_common(1)
            raise Stop(
                f"Nothing but failures came from {self.source} ({reason}). Check the network, "
                "the server, and its address if you gave one."
            )
