"""A frozen pretrained encoder's hidden states, averaged over each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora.errors import NliError
from nlitool.features.batch import Batch
from nlitool.features.findings import Description, Occurrences
from nlitool.features.keys import SEED

MOST_PIECES = 512
# PyTorch uses every core by itself, and neither its import nor a tokenizer is safe in threads.
ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Vectors:
    rows: NDArray[np.float32]

    def occurrences(self) -> Occurrences:
        texts, width = self.rows.shape
        keys = np.arange(1, width + 1, dtype=np.uint64) * SEED
        return Occurrences(np.tile(keys, texts), np.arange(texts + 1) * width, self.rows.ravel())

    def describe(self, occurrence: int) -> Description:
        return Description(f"encoder dimension {occurrence % self.rows.shape[1]}", None)


@cache
def _load(model: str, layers: int) -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging
    except ImportError as error:
        raise NliError(
            "The encoder needs PyTorch: install nlitool with its extra `accurate`."
        ) from error
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # Three times as fast where the processor has it, and far slower where it has not.
    is_native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    dtype = torch.bfloat16 if is_native else torch.float32
    try:
        network = AutoModel.from_pretrained(model, num_hidden_layers=layers, dtype=dtype)
        return AutoTokenizer.from_pretrained(model), network.eval()
    except (OSError, ValueError) as error:
        raise NliError(f"Cannot load the encoder {model}: {error}") from error


def encoder_states(
    batch: Batch, model: str = "FacebookAI/roberta-base", lower: int = 5, upper: int = 8
) -> Vectors:
    """The means of two layers, over the text's first 512 pieces."""
    if not 0 <= lower < upper:
        raise NliError("The encoder's layers must be 0 <= lower < upper.")
    with ONE_AT_A_TIME:
        return _mean_states(batch.texts, *_load(model, upper), (lower, upper))


def _mean_states(
    texts: Sequence[str], tokenizer: Any, network: Any, layers: tuple[int, int]
) -> Vectors:
    import torch

    rows = []
    with torch.inference_mode():
        for text in texts:  # one at a time: padding would let a neighbour change its digits
            pieces = tokenizer(text, truncation=True, max_length=MOST_PIECES, return_tensors="pt")
            states = network(**pieces, output_hidden_states=True).hidden_states
            rows.append(torch.cat([states[layer][0].float().mean(0) for layer in layers]))
    return Vectors(torch.stack(rows).numpy())
