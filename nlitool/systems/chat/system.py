"""A language model behind an OpenAI-compatible endpoint, as a system."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from corpora.document import Document
from corpora.errors import UsageError
from nlitool.features.prepare import Preparation
from nlitool.systems.chat.prompt import Prompt, draw_examples
from nlitool.systems.chat.replies import scores_of
from nlitool.systems.chat.session import Session
from nlitool.systems.chat.settings import ChatSettings, read_chat_settings
from nlitool.systems.system import BaseFitted, BaseSystem, Resources, Scores, State, Traits

log = logging.getLogger("nlitool")

MODEL_FILE_KEY_VARIABLE = "NLITOOL_CHAT_KEY"
"""Whoever made a model file chose its address, so it gets no key that was set for another use."""


@dataclass(frozen=True)
class ChatSystem(BaseSystem):
    TABLES: ClassVar = ["chat"]

    chat: ChatSettings
    session: Session | None = field(default=None, compare=False, repr=False)

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], preparation: Preparation) -> Self:
        return cls(read_chat_settings(tables))

    @property
    def traits(self) -> Traits:
        return Traits(needs_training=self.chat.examples > 0, most_parallel_jobs=1, sends_texts=True)

    def settings(self) -> dict[str, Any]:
        return {"system": "chat", "chat": asdict(self.chat)}

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> list[Self]:
        for system in systems:
            system._require_server()
        return [replace(system, session=Session(resources, tested)) for system in systems]

    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> "FittedChat":
        self._require_server()
        examples = draw_examples(documents, l1s, self.chat, seed)
        return FittedChat(Prompt(self.chat, list(l1s), examples), self.session or Session())

    def state_of(self, fitted: "FittedChat") -> State:
        if examples := fitted.prompt.examples:
            log.warning(
                f"The model file holds {len(examples)} training texts as examples. Pass it on only "
                "if their licence allows that."
            )
        return {"examples": [list(example) for example in examples]}

    def restore(self, state: State, l1s: Sequence[str]) -> "FittedChat":
        self._require_server()
        settings = replace(self.chat, key_variable=MODEL_FILE_KEY_VARIABLE)
        examples = [(str(text), str(l1)) for text, l1 in state["examples"]]
        return FittedChat(Prompt(settings, list(l1s), examples), Session(is_from_file=True))

    def _require_server(self) -> None:
        if not self.chat.url or not self.chat.model:
            raise UsageError(
                "A chat recipe has no default server or model. Set chat.url, such as "
                "http://127.0.0.1:8080/v1, and chat.model, with `settings=` or in a recipe file."
            )


@dataclass(frozen=True)
class FittedChat(BaseFitted):
    prompt: Prompt
    session: Session = field(repr=False)

    def using(self, resources: Resources) -> Self:
        return replace(self, session=Session(resources, is_from_file=self.session.is_from_file))

    def scores(self, documents: Sequence[Document]) -> Scores:
        scores = np.empty((len(documents), len(self.prompt.l1s)))
        unreadable = []
        for row, reply in enumerate(self.session.replies(self.prompt, documents)):
            scores[row] = scores_of(reply, self.prompt.l1s)
            if np.isnan(scores[row, 0]):
                unreadable.append(reply._replace(tokens=[]))
        longest = self.prompt.settings.max_characters
        if cut := sum(len(document.text) > longest for document in documents):
            log.warning(
                f"Of {cut:,} long texts, the chat model saw only the first {longest:,} characters. "
                "chat.max_characters sets that limit."
            )
        if unreadable:
            message = (
                f"{len(unreadable):,} of {len(documents):,} replies of the chat model name none of "
                f"the L1s as the answer. The first is {unreadable[0].text[:100]!r}."
            )
            if cut_off := sum(reply.was_cut_off for reply in unreadable):
                message += f" Of these, {cut_off:,} ran out of tokens: raise chat.max_tokens."
            log.warning(message)
        return scores
