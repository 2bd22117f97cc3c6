"""Cleaning, counting and hashing of texts."""

import hashlib
import re
import unicodedata

UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
SPACES = re.compile(rb"  +")


def clean_text(text: str) -> str:
    """Unify line ends and drop control characters. Spacing and case are the writer's and stay."""
    return UNSTORABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def count_tokens(text: str) -> int:
    """A token is a run of characters between white space."""
    return len(text.split())


def text_hash(text: str) -> str:
    """Frozen with manifest format 1: NFC, white space collapsed, SHA-256 cut to 128 bits."""
    return _digest(" ".join(unicodedata.normalize("NFC", text).split()).encode())


def _digest(normal: bytes) -> str:
    return hashlib.sha256(normal).hexdigest()[:32]


def _is_normal_anywhere(letters: str) -> bool:
    """Only a combining mark can join the ASCII letters that stood between these."""
    return unicodedata.is_normalized("NFC", letters) and not any(
        map(unicodedata.combining, letters)
    )


def measured(text: str) -> tuple[str, int, str]:
    """`clean_text`, and its `count_tokens` and `text_hash`, mostly with no splitting."""
    text = text.strip()
    data = text.encode(errors="surrogatepass")
    if unusual := data.translate(None, PRINTABLE_ASCII):
        rest = unusual.decode(errors="surrogatepass").replace("\n", "")
        if not (rest.isprintable() and _is_normal_anywhere(rest)):
            text = clean_text(text)
            return text, count_tokens(text), text_hash(text)
        data = data.replace(b"\n", b" ")
    if b"  " in data:
        data = SPACES.sub(b" ", data)
    return text, data.count(b" ") + bool(data), _digest(data)
