"""The parser's results, kept so that no text is parsed twice."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corpora.store.connection import Store

CHOSEN = "FROM annotations WHERE parser = ? AND text_key IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class AnnotationCache:
    store: Store

    def known(self, parser: str, depth: int, keys: Sequence[str]) -> set[str]:
        query = f"SELECT text_key {CHOSEN} AND depth >= ?"
        return {key for (key,) in self.store.db.execute(query, (parser, json.dumps(keys), depth))}

    def load(self, parser: str, keys: Sequence[str]) -> dict[str, bytes]:
        query = f"SELECT text_key, packed {CHOSEN}"
        return dict(self.store.db.execute(query, (parser, json.dumps(keys))))

    def save(self, parser: str, depth: int, entries: Iterable[tuple[str, str, bytes]]) -> None:
        with self.store.transaction():
            self.store.db.executemany(
                "INSERT INTO annotations VALUES (?, ?, ?, ?, ?) ON CONFLICT (text_key, parser) "
                "DO UPDATE SET depth = excluded.depth, packed = excluded.packed "
                "WHERE excluded.depth > depth",
                [(key, parser, depth, source, packed) for key, source, packed in entries],
            )
