"""The corpora that nlitool knows, and getting those that their owners offer openly."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from corpora.errors import NliError, UsageError, suggestion
from corpora.options import Option
from corpora.progress import Progress, silent
from corpora.readers.fetched import FETCHED, URL_LISTS
from corpora.readers.reading import Card
from corpora.readers.registry import READERS, card_for, spelled
from corpora.store.connection import Store
from nlitool.datasets.importing import CorpusName, Imported, Language, import_corpus
from nlitool.result import Result, as_json


@dataclass
class Catalog(Result):
    cards: list[Card]

    def to_json(self) -> dict[str, Any]:
        return {"corpora": as_json(self.cards)}


def catalog(name: str | None = None) -> Catalog:
    """The card of one corpus, or of all: contents, licence, citation and how to get it."""
    sources = map(card_for, (*READERS, *FETCHED))
    cards = {card.name: card for card in (*sources, *URL_LISTS)}
    if name is None:
        return Catalog(list(cards.values()))
    if spelled(name) not in cards:
        raise UsageError(
            f"The catalog has no {name!r}.{suggestion(name, cards)} It has: {', '.join(cards)}."
        )
    return Catalog([cards[spelled(name)]])


def downloadable(name: str) -> Card:
    """The card of what `get` would download under this name."""
    [card] = catalog("fce-bea" if spelled(name) == "fce" else name).cards
    if not card.download:
        offered = ", ".join(other.name for other in catalog().cards if other.download)
        raise NliError(
            f"{card.title} is not offered openly. {card.access}\n`get` downloads: {offered}."
        )
    return card


@dataclass
class Downloaded(Result):
    """`imported` is None for a list of URLs, which is for `fetch`."""

    name: str
    file: Path
    imported: Imported | None

    def to_json(self) -> dict[str, Any]:
        imported = self.imported.to_json() if self.imported else {}
        return {"name": self.name, "file": str(self.file)} | imported


def get_corpus(
    store: Store,
    name: str,
    *,
    corpus: CorpusName = None,
    language: Language = None,
    folder: Annotated[
        str | os.PathLike[str] | None,
        Option(
            "Where to keep the file. By default it is your cache folder.",
            "FOLDER",
            flags=("--to",),
            typed_as=Path,
        ),
    ] = None,
    url: Annotated[
        str | None, Option("Download the file from this address instead.", "URL", flags=("--url",))
    ] = None,
    progress: Progress = silent,
) -> Downloaded:
    """Download a corpus and import it. Calling this accepts the licence on the corpus's card."""
    from platformdirs import user_cache_path

    from corpora.files.download import download

    card = downloadable(name)
    assert card.download
    prefix = hashlib.sha256(url.encode()).hexdigest()[:8] + "-" if url else ""
    place = Path(folder).expanduser() if folder else user_cache_path("nlitool") / "downloads"
    file = place / (prefix + card.download.filename)
    download(url or card.download.url, file, card.download.sha256, progress)
    if card in URL_LISTS:
        return Downloaded(card.name, file, None)
    return Downloaded(
        card.name, file, import_corpus(store, card.name, file, corpus=corpus, language=language)
    )
