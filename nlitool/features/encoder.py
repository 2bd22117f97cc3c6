"""A frozen pretrained encoder's states or neurons, averaged over each text."""

import platform
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError
from nlitool.features.batch import Batch
from nlitool.features.findings import Description, Occurrences
from nlitool.features.keys import SEED, Keys
from nlitool.features.resources import files_hash

DEFAULT_ENCODER = "FacebookAI/roberta-base"
FORMAT = 1
"""Part of an encoder's version: raise it when the same text would get another vector."""
PACKAGES = ("onnx", "onnxruntime", "torch", "transformers")
LARGEST = float(np.finfo(np.float16).max)


@dataclass(frozen=True)
class Encoder:
    """All that decides a text's vector."""

    model: str
    revision: str
    pooling: str
    """The feature type: "encoder" for hidden states, or "neuron" for feed-forward activations."""
    layers: tuple[int, ...]
    precision: str

    @classmethod
    def find(cls, pooling: str, model: str, lower: int, upper: int) -> "Encoder":
        is_neurons = pooling == "neuron"
        lowest = 1 if is_neurons else 0
        if not lowest <= lower < upper:
            raise NliError(f"The encoder's layers must be {lowest} <= lower < upper.")
        layers = (*range(lower, upper, 2), upper) if is_neurons else (lower, upper)
        if not all(map(find_spec, PACKAGES)):
            raise NliError(
                "The encoder needs PyTorch and ONNX Runtime: install nlitool with its extra "
                "`accurate`."
            )
        precision = "float32" if find_gpu() else "int8"
        return cls(model, model_revision(model), pooling, layers, precision)

    @property
    def version(self) -> str:
        layers = "-".join(map(str, self.layers))
        name = f"{Path(self.model).name}@{self.revision[:12]}"
        return f"{name}/{self.pooling}-{layers}/{self.precision}/{FORMAT}"

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's vector, packed. A text is run alone, so that no other changes its digits."""
        from nlitool.features.encoder_network import load_network

        network = load_network(self)
        return [network(text).clip(-LARGEST, LARGEST).astype("<f2").tobytes() for text in texts]


@cache
def find_gpu() -> str | None:
    """PyTorch's name for the GPU. It takes seconds to import, so it is asked only if one may be."""
    is_apple = platform.system() == "Darwin" and platform.machine() == "arm64"
    if not (is_apple or shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return None
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    return device.type if device else None


def model_revision(model: str) -> str:
    """A hash of a folder's files, or the hub's commit. A downloaded model is never updated."""
    if (folder := Path(model).expanduser()).is_dir():
        return files_hash(folder.glob("*"))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
        config = config if isinstance(config, str) else hf_hub_download(model, "config.json")
    except Exception as error:  # the hub's errors and those of its HTTP client share no class
        raise NliError(f"Cannot load the model {model}: {error}") from error
    return Path(config).parent.name


def dimension_keys(width: int) -> Keys:
    return np.arange(1, width + 1, dtype=np.uint64) * SEED


@dataclass(frozen=True)
class Vectors:
    rows: NDArray[np.float16]

    def occurrences(self) -> Occurrences:
        texts, width = self.rows.shape
        keys, values = np.tile(dimension_keys(width), texts), self.rows.astype(np.float32).ravel()
        return Occurrences(keys, np.arange(texts + 1) * width, values)

    def describe(self, occurrence: int) -> Description:
        return Description(f"encoder dimension {occurrence % self.rows.shape[1]}", None)


def encoder_states(
    batch: Batch, model: str = DEFAULT_ENCODER, lower: int = 5, upper: int = 8
) -> Vectors:
    """The means of two layers, over the text's first 512 pieces."""
    return _vectors(batch.vectors["encoder", model, lower, upper])


def neuron_activations(
    batch: Batch, model: str = DEFAULT_ENCODER, lower: int = 4, upper: int = 8
) -> Vectors:
    """How much each feed-forward neuron of every second layer fires: the root of its mean."""
    return _vectors(batch.vectors["neuron", model, lower, upper])


def _vectors(packed: Sequence[bytes]) -> Vectors:
    return Vectors(np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1))
