"""Turning a file's bytes into text, or saying why they are none.

Nothing is detected, since learner English holds too few other letters to tell code pages apart. A
file is read as its byte order mark says, else in the encoding that was named, else as UTF-8.
"""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from corpora.errors import NliError, UsageError
from corpora.files.member import Member, Source, as_member

UTF_8 = "utf-8"
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
LIKELY_ENCODINGS = (
    "cp1252 (Western Europe and the Americas), cp1250 (Central Europe), cp1251 (Cyrillic), "
    "cp1256 (Arabic), gbk or big5 (Chinese), cp932 (Japanese) and cp949 (Korean)"
)
LFS_POINTER = b"version https://git-lfs"
SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file (.xls or .doc)",
    b"{\\rtf": "an RTF file",
    b"SQLite format 3\0": "an SQLite database",
    b"\0\1\0\0Standard": "an Access database",
    b"PAR1\x15": "a Parquet file",
    b"ARROW1\0": "an Arrow file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF89a": "an image",
    b"\x1f\x8b": "a gzip file",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\x7fELF": "a program",
}
TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".conllu", ".m2", ".xml")
CHECKED_BYTES = 2**20
LINE_END = re.compile(r"\r\n?|\n")
MAX_LINE_CHARACTERS = 2**27
MAX_TEXT_CHARACTERS = 5_000_000


class EndsInsideCharacter(NliError):
    """A file was cut off between the bytes of one character."""


def check_length(text: str, place: str) -> None:
    """Refuse a text that would take gigabytes to turn into features."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise NliError(
            f"{place} has {len(text):,} characters, and one text may have "
            f"{MAX_TEXT_CHARACTERS:,}. Split it into the texts that it holds, or take it out."
        )


def refuse_other_kinds(head: bytes, place: str, wanted: str = "text") -> None:
    """Stop if the first bytes of a file show that it is no text."""
    if head.startswith(LFS_POINTER):
        raise NliError(
            f"{place} is a Git LFS pointer, not the file itself. Run `git lfs pull` in its "
            "repository, or download the file."
        )
    for signature, kind in SIGNATURES.items():
        if head.startswith(signature):
            raise NliError(f"{place} is {kind}, not {wanted}. Unpack it or save it as {wanted}.")
    if head.count(0, 0, 64) > 8 and not head.startswith(tuple(BYTE_ORDER_MARKS)):
        raise NliError(f"{place} is binary, or UTF-16 with no byte order mark. Save it as UTF-8.")


def _encoding(member: Member, head: bytes) -> str:
    marked = next((name for mark, name in BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)
    encoding = marked or member.encoding or UTF_8
    try:
        is_wide = len("a".encode(encoding)) > 1 and encoding != "utf-8-sig"
    except (LookupError, UnicodeError) as error:
        raise UsageError(
            f"{encoding!r} is no known encoding. Some that `encoding=` takes are utf-8, "
            f"{LIKELY_ENCODINGS}."
        ) from error
    if not is_wide:
        refuse_other_kinds(head, member.place)
    return encoding


def refuse_mixed_encodings(members: Sequence[Member], encoding: str) -> None:
    """Stop if a code page is named for several files and one is UTF-8, which it would garble."""
    if len(members) < 2 or encoding.lower().startswith("utf"):
        return
    for member in (member for member in members if member.suffix in TEXT_SUFFIXES):
        head = member.head(CHECKED_BYTES)
        with suppress(UnicodeError):
            text, _ = codecs.utf_8_decode(head)
            if not text.isascii() and not head.startswith(codecs.BOM_UTF8):
                raise NliError(
                    f"{member.place} is UTF-8 text, which {encoding} would garble. Save the other "
                    "files as UTF-8 too, or put each encoding's files in a folder of their own."
                )


def _undecodable(member: Member, encoding: str, error: UnicodeError) -> NliError:
    """Read the file again, to find the first line that is not in the encoding."""
    line_number = 1
    decoder = codecs.getincrementaldecoder(encoding)()
    # Latin-1 only splits the lines here: it keeps each byte as it is.
    with io.TextIOWrapper(member.open(), "latin-1", newline="") as file, suppress(UnicodeError):
        while line := file.readline(MAX_LINE_CHARACTERS):
            line_number += len(LINE_END.findall(decoder.decode(line.encode("latin-1"))))
    advice = "Save the file as UTF-8"
    if member.encoding:
        advice += f", or name its encoding with `encoding=`. Likely values are {LIKELY_ENCODINGS}"
    kind = EndsInsideCharacter if "unexpected end of data" in str(error) else NliError
    return kind(
        f"{member.place}, line {line_number}: this is not {encoding.removesuffix('-sig').upper()} "
        f"text. {advice}. If the other lines show the right letters, mend only this one."
    )


def read_text(source: Source) -> str:
    """The whole of a file, with its line ends as they are."""
    member = as_member(source)
    data = member.read_bytes()
    encoding = _encoding(member, data)
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise _undecodable(member, encoding, error) from error


def read_lines(source: Source, newline: str | None = "") -> Iterator[str]:
    """Stream the lines of a file of any size, with their ends. `newline` is as for `open`."""
    member = as_member(source)
    encoding = _encoding(member, member.head())
    with io.TextIOWrapper(member.open(), encoding, newline=newline) as file:
        try:
            while line := file.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise NliError(
                        f"{member.place} has a line of over {MAX_LINE_CHARACTERS >> 20} MB. "
                        "Put each record on a line of its own."
                    )
                yield line
        except UnicodeError as error:
            raise _undecodable(member, encoding, error) from error
