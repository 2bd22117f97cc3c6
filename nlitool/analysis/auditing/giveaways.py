"""How often texts name their writer's own country or language, or hold its script."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from corpora.document import Document
from corpora.giveaways.homelands import find_homeland
from corpora.grouping import grouped
from corpora.l1 import L1
from nlitool.analysis.auditing.texts import excerpt, percent

WARN_PERCENT = 5
FEWEST_TEXTS = 20  # for an L1's share to be quoted in a warning


@dataclass
class Giveaway:
    """The texts of one corpus and L1, and how many hold its names, its script, or either."""

    corpus: str
    l1: str
    texts: int = 0
    names: int = 0
    script: int = 0
    either: int = 0
    words: Counter[str] = field(default_factory=Counter)
    example_id: str | None = None
    example: str | None = None

    def add(self, document: Document) -> None:
        homeland = find_homeland(L1(self.l1, document.l1_code or ""), document.language)
        names, script = homeland.names_in(document.text), homeland.script_in(document.text)
        self.texts += 1
        self.names += bool(names)
        self.script += bool(script)
        if found := names[0] if names else script:
            self.either += 1
            self.words.update(names)
            if self.example is None:
                place = re.search(rf"(?<![a-z]){re.escape(found)}", document.text, re.IGNORECASE)
                self.example_id = document.id
                self.example = excerpt(document.text, place.start() if place else 0)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"words": dict(self.words.most_common())}


def giveaway_warnings(giveaways: list[Giveaway]) -> Iterator[str]:
    for corpus, rows in grouped(giveaways, attrgetter("corpus")).items():
        share = percent(sum(row.either for row in rows), sum(row.texts for row in rows))
        shares = {percent(r.either, r.texts): r.l1 for r in rows if r.texts >= FEWEST_TEXTS}
        if (most := max([share, *shares])) >= WARN_PERCENT:
            worst = f" ({most:.0f}% for {shares[most]})" if most > share else ""
            yield (
                f"{corpus}: {share:.0f}% of texts name their writer's own country, language or "
                f"city, or hold its script{worst}."
            )
