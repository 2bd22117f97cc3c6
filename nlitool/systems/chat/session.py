"""Getting each reply once: from the cache, or from the server after the user has agreed."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from corpora.document import Document
from corpora.errors import NliError
from corpora.progress import counter
from nlitool.features.annotate.cache import Cache, Kept, MemoryCache
from nlitool.systems.chat.prompt import Prompt
from nlitool.systems.chat.replies import Reply, Token
from nlitool.systems.system import Resources

if TYPE_CHECKING:
    from nlitool.systems.chat.endpoint import Endpoint


CACHE_NAME = "chat"
CHARACTERS_IN_A_TOKEN = 4


@dataclass
class Session:
    """What the folds of one run share. It belongs to the calling thread, as the cache does.

    Attributes:
        expected: The texts of all folds, so that one question to the user can cover them all.
        is_from_file: Whether a model file, and so perhaps somebody else, chose the address.
    """

    resources: Resources = field(default_factory=Resources)
    expected: Sequence[Document] = ()
    is_from_file: bool = False
    texts_seen: int = 0
    texts_agreed: int = 0
    endpoint: "Endpoint | None" = None

    def replies(self, prompt: Prompt, documents: Sequence[Document]) -> Iterator[Reply]:
        """The reply to each document, in order."""
        cache = self.resources.cache or MemoryCache()
        keys = [_cache_key(prompt, document) for document in documents]
        known = cache.known(CACHE_NAME, 0, keys)
        missing = {key: each for key, each in zip(keys, documents, strict=True) if key not in known}
        self.texts_seen += len(documents)
        if missing:
            self._ask(prompt, missing, cache)
        kept = Kept(cache, CACHE_NAME, keys)
        return (_unpacked(*kept.load([row])) for row in range(len(keys)))

    def _ask(self, prompt: Prompt, documents: dict[str, Document], cache: Cache) -> None:
        from nlitool.systems.chat.endpoint import Endpoint

        self.endpoint = self.endpoint or Endpoint(prompt.settings)
        if not self.endpoint.is_local or (self.is_from_file and self.endpoint.key):
            self._get_agreement(prompt, list(documents.values()), self.endpoint.key)
        advance = counter(self.resources.progress, len(documents))

        def keep(key: str, reply: Reply) -> None:
            cache.save(CACHE_NAME, 0, [(key, documents[key].text_hash, _packed(reply))])
            advance()

        self.endpoint.ask(documents, lambda key: prompt.request(documents[key]), keep)

    def _get_agreement(self, prompt: Prompt, documents: list[Document], key: str) -> None:
        if len(documents) > self.texts_agreed:
            to_come = max(0, len(self.expected) - self.texts_seen)
            if not self.resources.confirm(self._question(prompt, documents, to_come, key)):
                raise NliError(
                    f"These texts were not sent to {prompt.settings.url}, since that was not "
                    "agreed to. Agree with `yes=True`, or use a server on this machine."
                )
            self.texts_agreed = len(documents) + to_come
        self.texts_agreed -= len(documents)

    def _question(self, prompt: Prompt, documents: list[Document], to_come: int, key: str) -> str:
        settings = prompt.settings
        characters = len(documents) * _mean_characters(prompt, documents)
        characters += to_come * _mean_characters(prompt, self.expected)
        tokens = int(float(f"{characters / CHARACTERS_IN_A_TOKEN:.2g}"))
        count = len(documents) + to_come
        texts = "1 text" if count == 1 else f"up to {count:,} texts"
        sentences = [f"This sends {texts}, about {tokens:,} tokens in all, to {settings.url}."]
        if self.is_from_file:
            sentences.append("That address comes from the model file.")
        if prompt.examples:
            sentences.append(f"Each request also holds {len(prompt.examples)} training texts.")
        if key:
            sentences.append(f"The key in {settings.key_variable} goes there too.")
        if settings.url.lower().startswith("http:"):
            sentences.append("The connection is not encrypted.")
        return " ".join([*sentences, "Most corpora's licences forbid passing texts on. Go ahead?"])


def _mean_characters(prompt: Prompt, documents: Sequence[Document]) -> float:
    requests = map(prompt.request, documents)
    lengths = (len(turn["content"]) for request in requests for turn in request["messages"])
    return sum(lengths) / max(1, len(documents))


def _cache_key(prompt: Prompt, document: Document) -> str:
    """The address counts, since a local server answers to any model name."""
    request = json.dumps([prompt.settings.url, prompt.request(document)], sort_keys=True)
    return hashlib.sha256(request.encode()).hexdigest()


def _packed(reply: Reply) -> bytes:
    return zlib.compress(json.dumps(reply).encode())


def _unpacked(packed: bytes) -> Reply:
    text, tokens, was_cut_off = json.loads(zlib.decompress(packed))
    return Reply(text, [Token(*token) for token in tokens], was_cut_off)
