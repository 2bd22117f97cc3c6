"""How many documents, writers and tokens a selection holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any

from corpora.errors import UsageError, suggestion
from corpora.options import Option
from corpora.selection import Names, Selection, split_names
from corpora.store.connection import Store
from corpora.store.corpus import Corpus
from corpora.store.counts import FIELDS, Count, count_documents
from corpora.store.selected import Selected, snapshot
from nlitool.datasets.reading import documents
from nlitool.result import Result

NO_L1 = "(no L1)"
BY_HELP = "Group by l1 (the default), prompt, proficiency, split, flag or basis; or by several."


@dataclass(frozen=True)
class Stats(Result):
    """Counts for each corpus (`totals`), for its L1s, and for the groups of the fields `by`."""

    corpora: list[Corpus]
    totals: list[Count]
    l1s: list[Count]
    by: list[str]
    groups: list[Count]
    notes: list[str]
    left_out: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        def entry(count: Count, fields: list[str]) -> dict[str, Any]:
            sizes = {name: getattr(count, name) for name in ("documents", "writers", "tokens")}
            return {"corpus": count.corpus, **dict(zip(fields, count.values, strict=True)), **sizes}

        return {
            "documents": sum(count.documents for count in self.totals),
            "tokens": sum(count.tokens for count in self.totals),
            "left_out": self.left_out,
            "corpora": [
                entry(count, [])
                | {"family": corpus.family, "language": corpus.language, "l1_basis": count.basis}
                for corpus, count in zip(self.corpora, self.totals, strict=True)
            ],
            "by": self.by,
            "groups": [entry(count, self.by) for count in self.groups],
        }

    def tokens(self) -> dict[str, dict[str, int]]:
        """Tokens by L1, the largest first, and then by corpus."""
        tokens: dict[str, dict[str, int]] = {}
        for count in self.l1s:
            tokens.setdefault(count.values[0] or NO_L1, {})[count.corpus] = count.tokens
        return dict(sorted(tokens.items(), key=lambda item: -sum(item[1].values())))


def stats(
    store: Store,
    corpora: str | Iterable[str] = (),
    selection: Selection | None = None,
    *,
    by: Annotated[Names, Option(BY_HELP, "LIST", typed_as=list[str], parse=",".join)] = "l1",
) -> Stats:
    """Count the documents, writers and tokens of the named corpora, or of all.

    Grouping by flag takes flagged documents in.
    """
    fields = _parse_fields(by)
    if "flag" in fields:
        selection = replace(selection or Selection(), include_flagged=True)
    with snapshot(store):
        return count_stats(documents(store, corpora, selection), fields)


def _parse_fields(by: str | Iterable[str]) -> list[str]:
    typed = (name.lower().removeprefix("l1_") for name in split_names(by))
    fields = [name[:-1] if name[:-1] in FIELDS else name for name in typed if name != "corpus"]
    for field in fields:
        if field not in FIELDS:
            raise UsageError(
                f"`by=` cannot group by {field!r}.{suggestion(field, FIELDS)} "
                f"It takes: {', '.join(FIELDS)}."
            )
    return list(dict.fromkeys(fields)) or ["l1"]


def count_stats(selected: Selected, by: list[str]) -> Stats:
    places = {corpus.name: place for place, corpus in enumerate(selected.corpora)}

    def counted(fields: list[str]) -> list[Count]:
        counts = count_documents(selected, fields)
        return sorted(counts, key=lambda c: (places[c.corpus], *map(_natural_order, c.values)))

    found = {count.corpus: count for count in count_documents(selected)}
    totals = [found.get(name) or Count(name, (), 0, None, 0, "") for name in places]
    l1s = counted(["l1"])
    groups = l1s if by == ["l1"] else counted(by)
    left_out = dict(selected.left_out)
    return Stats(selected.corpora, totals, l1s, by, groups, selected.notes(), left_out)


def _natural_order(value: str | None) -> tuple[bool, str]:
    """P2 before P10, and the unknown last."""
    return value is None, re.sub(r"\d+", lambda digits: digits[0].zfill(20), value or "")
