"""File names from ids, which may hold anything."""

import re

LONGEST = 100
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)($|\.)", re.IGNORECASE)


def safe_name(wanted: str) -> str:
    """One part of a path that is valid, and not hidden, on every system."""
    name = re.sub(
        r"^[. +-]|[^\w .+-]|[. ]$", "_", wanted.encode()[:LONGEST].decode(errors="ignore")
    )
    return "_" + name if not name or RESERVED_ON_WINDOWS.match(name) else name


class FileNames:
    """Hands out safe names that differ even where a file system ignores letter case."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def stem(self, id: str) -> str:
        name = safe_name(id.removesuffix(".txt"))
        uses = self._uses[name.casefold()] = self._uses.get(name.casefold(), 0) + 1
        return name if uses == 1 else f"{name}~{uses}"  # no safe name holds a tilde
