"""Rows that were removed from a store of format 1, which noted only their position in a table."""

from collections.abc import Iterable

from corpora.document import Document
from corpora.store.identity import ROW_ID
from corpora.store.removal import Removals


def file_of(row_id: str) -> str | None:
    """The "essays/" of "essays/3". It serves as the origin of a document of format 1."""
    row = ROW_ID.fullmatch(row_id)
    return f"{row['file']}/" if row else None


def _position(row_id: str) -> int:
    return int(row_id.rpartition("/")[2].partition("~")[0])


class FormerRows:
    """Watches where a source's rows are now, to tell whether the positions still hold."""

    def __init__(self, removals: Removals) -> None:
        self.unknown = {id for id, digest in removals.ids.items() if not digest and file_of(id)}
        self.files: set[str] = set()
        self._last_matched: dict[str | None, int] = {}
        self._have_shifted = False

    def note_match(self, stored_id: str, former_id: str) -> None:
        if file := self.unknown and file_of(stored_id):
            self._have_shifted |= stored_id != former_id
            self._last_matched[file] = max(self._last_matched.get(file, 0), _position(stored_id))

    def removed(self) -> set[str]:
        """The removed positions in the files that are being read."""
        return {id for id in self.unknown if file_of(id) in self.files}

    def positions_hold(self, new: Iterable[Document]) -> bool:
        """They do if no known row has moved, and no new row can have come in just before one."""
        removed = self.removed()
        enclosed = all(_position(id) < self._last_matched.get(file_of(id), 0) for id in removed)
        return not self._have_shifted and (enclosed or all(d.former_id in removed for d in new))
