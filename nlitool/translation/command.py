"""Translating with a program of the user's."""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from corpora.errors import UsageError
from corpora.l1 import L1, macrolanguage

SECONDS_FOR_A_TEXT = 600
SHELL_OPERATORS = {"|", "||", "&&", "<", ">", "2>&1", "2>/dev/null"}


class Failure(NamedTuple):
    """Why one text has no translation."""

    reason: str


class CommandTranslator:
    """Runs the command once for each text: the text on standard input, and no shell."""

    def __init__(self, command: str | Sequence[str], jobs: int = 1) -> None:
        try:
            self.words = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise UsageError(f"`command=` cannot be read: {error}. Check its quotes.") from error
        if not self.words or not shutil.which(self.words[0]):
            raise UsageError(
                f"`command=` names no program that can be run: {''.join(self.words[:1])!r}. "
                "Check its path and that it is executable."
            )
        if operators := SHELL_OPERATORS.intersection(self.words):
            raise UsageError(
                f"`command=` is run with no shell, so {min(operators)} would do nothing. Put the "
                "line in a script, or give it to sh -c."
            )
        self.jobs = jobs
        # The arguments may hold a key, so only their hash is recorded.
        digest = hashlib.sha256(shlex.join(self.words).encode()).hexdigest()[:8]
        self.name = f"command {Path(self.words[0]).name} {digest}"

    def translate(self, texts: Sequence[str], language: L1) -> Iterator[str | Failure]:
        """English for each text, in order, each as soon as it is ready."""
        run = partial(self._run, short_code(language))
        with ThreadPoolExecutor(self.jobs) as pool:
            # No more are started than can run, since each may cost money and the caller may stop.
            for start in range(0, len(texts), self.jobs):
                yield from pool.map(run, texts[start : start + self.jobs])

    def _run(self, code: str, text: str) -> str | Failure:
        try:
            done = subprocess.run(
                [word.replace("{lang}", code) for word in self.words],
                input=f"{text}\n".encode(),
                env=os.environ | {"NLITOOL_LANG": code},
                capture_output=True,
                timeout=SECONDS_FOR_A_TEXT,
            )
            if done.returncode:
                last_words = done.stderr.decode(errors="replace").strip()[-300:]
                return Failure(f"the command ended with status {done.returncode}: {last_words!r}")
            return done.stdout.decode()
        except subprocess.TimeoutExpired:
            return Failure(f"the command did not finish in {SECONDS_FOR_A_TEXT} s")
        except UnicodeDecodeError:
            return Failure("the command's output is not UTF-8")


def short_code(language: L1) -> str:
    """The two-letter code that most translators want, where there is one."""
    from iso639 import Lang

    varieties = [language] if language.code == "yue" else [language, macrolanguage(language)]
    return next(filter(None, (Lang(pt3=l1.code).pt1 for l1 in varieties)), language.code)
