"""The documents of an export, and the data card that is drawn up as they pass."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from corpora.document import Document
from corpora.privacy import PersonalFilter
from corpora.progress import Progress
from corpora.readers.registry import card_for
from corpora.store.selected import Selected, fingerprint_of, hash_and_l1
from corpora.writers.arrangement import Arrangement, arrange, read_group

PROGRESS_EVERY = 1000
NONE = "(none)"

log = logging.getLogger("nlitool")


@dataclass(frozen=True)
class Source:
    corpus: str
    family: str
    licence: str
    citation: str
    l1_basis: list[str]
    language: str


@dataclass(frozen=True)
class DataCard:
    """`counts` holds the number of documents by L1, then by split."""

    documents: int
    tokens: int
    fingerprint: str
    counts: dict[str, dict[str, int]]
    sources: list[Source]
    settings: dict[str, object]
    made_by: str

    def grid(self) -> tuple[list[str], list[list[str | int]]]:
        """The counts as a header and rows."""
        splits = list(dict.fromkeys(split for row in self.counts.values() for split in row))
        splits = [] if splits == [NONE] else sorted(splits, key=lambda s: (s != "train", s))
        rows: list[list[str | int]] = [
            [l1, sum(row.values()), *(row.get(split, 0) for split in splits)]
            for l1, row in self.counts.items()
        ]
        return ["L1", "Documents", *splits], rows

    def markdown(self) -> str:
        header, rows = self.grid()
        table: list[Iterable[str]] = [map(_plain, header), ["---"] * len(header)]
        table += (map(_plain, row) for row in rows)
        lines = [
            "# Texts labelled with their writers' first language\n",
            f"{self.documents:,} documents, {self.tokens:,} tokens. Made by {self.made_by}.\n",
            f"Fingerprint of the texts and labels: `{self.fingerprint}`\n",
            f"Settings:\n\n    {json.dumps(self.settings)}\n",
            *(f"| {' | '.join(row)} |" for row in table),
        ]
        for source in self.sources:
            lines += [f"\n## {_plain(source.corpus)}\n", f"- Licence: {source.licence}"]
            if source.citation:
                lines.append(f"- Cite: {source.citation}")
            lines += [
                f"- Basis of the L1: {', '.join(source.l1_basis)}",
                f"- Family: `{json.dumps(source.family)}`",
                f"- Language: `{json.dumps(source.language)}`",
            ]
        return "\n".join([*lines, "\nRead each licence before you pass these texts on.\n"])


def _plain(cell: object) -> str:
    return "".join("\\" + c if c in "\\|*`<>[]&" else c for c in " ".join(str(cell).split()))


class Shipment:
    """Streams the arranged selection, once. After that, `card` describes it."""

    def __init__(
        self,
        selected: Selected,
        arrangement: Arrangement,
        made_by: str,
        progress: Progress,
        personal: Iterable[str] = (),
    ) -> None:
        self.arrangement = arrangement
        self._selected, self._made_by, self._progress = selected, made_by, progress
        self._documents: Iterable[Document] = selected
        self.size = len(selected)
        if arrangement.settings():
            groups = arrange(selected, arrangement)
            self._documents = (read_group(selected, group) for group in groups)
            self.size = len(groups)
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)  # by L1, then by split
        self._bases: dict[str, set[str]] = defaultdict(set)  # by corpus
        self._hashes: list[str] = []
        self._tokens = 0
        self._filter = PersonalFilter(personal)

    def __iter__(self) -> Iterator[Document]:
        for done, document in enumerate(self._documents):
            if done % PROGRESS_EVERY == 0:
                self._progress(done, self.size)
            self._counts[document.l1 or NONE][document.split or NONE] += 1
            self._bases[document.corpus].add(document.l1_basis)
            self._hashes.append(hash_and_l1(document))
            self._tokens += document.tokens
            yield self._filter(document)
        if left_out := ",".join(sorted(self._filter.left_out)):
            log.warning(
                "Columns that seem to identify people were left out. To export them, add "
                f'`personal="{left_out}"`.'
            )
        for split in self.arrangement.splits:
            if lacking := sorted(l1 for l1, counts in self._counts.items() if not counts[split]):
                log.warning(f"Too few writers to give {split} any text of: {', '.join(lacking)}.")

    def card(self) -> DataCard:
        sources = []
        for name, family, source, language in self._selected.corpora:
            if bases := sorted(self._bases[name]):
                card = card_for(source)
                sources.append(Source(name, family, card.licence, card.citation, bases, language))
        return DataCard(
            documents=self.size,
            tokens=self._tokens,
            fingerprint=fingerprint_of(self._hashes),
            counts={l1: dict(self._counts[l1]) for l1 in sorted(self._counts)},
            sources=sources,
            settings=self._selected.selection.settings() | self.arrangement.settings(),
            made_by=self._made_by,
        )
