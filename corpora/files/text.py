"""Turning a file's bytes into text."""

import io
import logging
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import inf
from typing import IO

from corpora.errors import NliError
from corpora.files.kinds import refuse_other_kinds
from corpora.files.member import Member, Source, as_member

# In order of preference. English holds too few other letters to tell more code pages apart.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
SAMPLE_BYTES = 2**16
MAX_LINE_CHARACTERS = 2**27

log = logging.getLogger("nlitool")


def _encoding(sample: bytes, place: str) -> str:
    from charset_normalizer import from_bytes

    # Learners mix scripts and symbols, which the library's score would take for a wrong encoding.
    fitting = from_bytes(sample, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not fitting:
        raise _unreadable(place)
    return min((match.encoding for match in fitting), key=ENCODINGS.index)


def _unreadable(place: str) -> NliError:
    return NliError(f"{place} is not all UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")


def _note_windows_1252(place: str) -> None:
    log.info("%s is not UTF-8, so it is read as Windows-1252.", place)


def read_text(source: Source, on_windows_1252: Callable[[str], None] = _note_windows_1252) -> str:
    """The whole of a file, with its line ends as they are."""
    member = as_member(source)
    data = member.read_bytes()
    refuse_other_kinds(data, member.place)
    encoding = "ascii" if data.isascii() else _encoding(data, member.place)
    if encoding == "cp1252":
        on_windows_1252(member.place)
    return data.decode(encoding).removeprefix("\ufeff")


def _telling_sample(file: IO[bytes]) -> bytes:
    """The first block that is more than ASCII, ending where no character can be cut."""
    while (block := file.read(SAMPLE_BYTES)) and block.isascii():
        pass
    sample = bytearray(block)
    while not sample[-2:].isascii() and (more := file.read(4)):
        sample += more
    return bytes(sample)


@lru_cache(maxsize=4)
def _file_encoding(member: Member) -> str:
    refuse_other_kinds(member.head(), member.place)
    with member.open() as file:
        sample = _telling_sample(file)
    encoding = _encoding(sample, member.place) if sample else "ascii"
    if encoding == "cp1252":
        _note_windows_1252(member.place)
    return encoding


def read_lines(source: Source, newline: str = "") -> Iterator[str]:
    """Stream the lines of a file of any size, with their ends. `newline` is as for `open`."""
    member = as_member(source)
    encoding = _file_encoding(member)
    with io.TextIOWrapper(member.open(), encoding, newline=newline) as text:
        try:
            line = text.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")
            while line:
                if len(line) >= MAX_LINE_CHARACTERS - 1:
                    raise NliError(
                        f"{member.place} has a line of over {MAX_LINE_CHARACTERS >> 20} MB. "
                        "Put each record on a line of its own."
                    )
                yield line
                line = text.readline(MAX_LINE_CHARACTERS)
        except UnicodeError as error:
            raise _unreadable(member.place) from error
