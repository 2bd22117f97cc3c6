"""A pretrained Hugging Face encoder or decoder, fine-tuned to name the L1."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from annotated_types import Interval

from corpora.document import Document
from corpora.errors import NliError
from nlitool.features.encoder import model_revision
from nlitool.features.prepare import Preparation
from nlitool.systems.settings import Mistake, read_section
from nlitool.systems.system import BaseSystem, Resources, State, Traits

if TYPE_CHECKING:
    from nlitool.systems.finetune_network import Network

COMMIT = re.compile("[0-9a-f]{40}")


@dataclass(frozen=True)
class FinetuneSettings:
    """The `[finetune]` table of a recipe."""

    model: str = "FacebookAI/roberta-base"
    revision: str | None = None
    window: Annotated[int, Interval(ge=8, le=100_000)] = 256
    lora_rank: Annotated[int, Interval(ge=0, le=1024)] = 0
    learning_rate: Annotated[float, Interval(ge=0, le=1)] | None = None
    batch_size: Annotated[int, Interval(ge=1, le=4096)] = 16
    epochs: Annotated[int, Interval(ge=1, le=1000)] = 10
    patience: Annotated[int, Interval(ge=1, le=1000)] = 3
    held_out: Annotated[float, Interval(ge=0.01, le=0.5)] = 0.1


@dataclass(frozen=True)
class FinetuneSystem(BaseSystem):
    TABLES: ClassVar = ["finetune"]
    traits: ClassVar = Traits(most_parallel_jobs=1, pins_versions=True)

    finetune: FinetuneSettings
    resources: Resources = field(default_factory=Resources, compare=False, repr=False)

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], preparation: Preparation) -> Self:
        settings = read_section(tables, "finetune", FinetuneSettings)
        if settings.revision and not COMMIT.fullmatch(settings.revision):
            raise Mistake("finetune.revision must be the 40 characters of a commit on the hub.")
        if (folder := Path(settings.model).expanduser()).is_dir():
            settings = replace(settings, model=str(folder.absolute()))
        return cls(settings)

    def settings(self) -> dict[str, Any]:
        return {"system": "finetune", "finetune": asdict(self.finetune)}

    def versions(self, language: str) -> dict[str, object]:
        revision = self.revision
        from nlitool.systems.finetune_network import hardware

        device, precision = hardware()
        return {"revision": revision, "precision": f"{device}-{precision}"}

    @cached_property
    def revision(self) -> str:
        """The commit of a model on the hub, or a hash of the files in a model's folder."""
        if not all(map(find_spec, ["torch", "transformers", "peft"])):
            raise NliError("Fine-tuning needs PyTorch: install nlitool with its extra `accurate`.")
        model, commit = self.finetune.model, self.finetune.revision
        return commit if commit and not Path(model).is_dir() else model_revision(model)

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> list[Self]:
        return [replace(system, resources=resources) for system in systems]

    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> "Network":
        settings = replace(self.finetune, revision=self.revision)
        from nlitool.systems.finetune_network import fit_network

        return fit_network(settings, documents, l1s, seed, self.resources)

    def state_of(self, fitted: "Network") -> State:
        return {"revision": self.revision, "weights.safetensors": fitted.save()}

    def restore(self, state: State, l1s: Sequence[str]) -> "Network":
        pinned = FinetuneSystem(replace(self.finetune, revision=state["revision"]))
        if pinned.revision != state["revision"]:
            raise NliError(
                f"The files in {self.finetune.model} have changed since this model was fine-tuned "
                "from them. Put the old ones back, or train again."
            )
        from nlitool.systems.finetune_network import Network

        network = Network(pinned.finetune, len(l1s), Resources())
        network.load(state["weights.safetensors"])
        return network
