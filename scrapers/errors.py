"""How a request, a row or a whole fetch ends without a result."""

from corpora.outcome import Answer, Outcome


class Miss(Exception):
    """No document. `reason` is a short name that `--retry` takes."""

    outcome: Outcome

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    @property
    def answer(self) -> Answer:
        return Answer(self.outcome, self.reason)


class Failed(Miss):
    """The source gave no answer, so asking again may help."""

    outcome = Outcome.FAILED


class Rejected(Miss):
    """What came is no entry, or the request may not be made."""

    outcome = Outcome.REJECTED


class Gone(Miss):
    """The source says that it has none."""

    outcome = Outcome.GONE


class Stop(Exception):
    """Going on with this source is pointless. The message is a sentence that gives the cause."""


def captured_error(status: int, location: str = "") -> Miss:
    """What it means that the site itself answered so when it was captured."""
    if 300 <= status < 400:
        return Rejected("login" if "login" in location.lower() else "redirected")
    return Gone("deleted") if status in (404, 410) else Rejected("error_page")
