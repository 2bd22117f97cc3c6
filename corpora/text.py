"""Cleaning, counting and hashing of texts."""

import hashlib
import re
import unicodedata

UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Unify line ends and drop control characters. Spacing and case are the writer's and stay."""
    return UNSTORABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def count_tokens(text: str) -> int:
    """A token is a run of characters between white space."""
    return len(text.split())


def text_hash(text: str) -> str:
    """Frozen with manifest format 1: NFC, white space collapsed, SHA-256 cut to 128 bits."""
    normal = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.sha256(normal.encode()).hexdigest()[:32]
