"""The PyTorch half of fine-tuning. Importing it takes seconds, so `finetune` does that late."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from math import ceil
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
import transformers
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from corpora.document import Document
from corpora.errors import NliError
from nlitool.features.encoder import find_gpu
from nlitool.systems.finetune import FinetuneSettings
from nlitool.systems.held_out import HeldOut, labels_of, split_writers
from nlitool.systems.system import BaseFitted, Labels, Resources, Scores

log = logging.getLogger("nlitool")

LEARNING_RATE, LORA_LEARNING_RATE = 3e-5, 3e-4
HEAD_LEARNING_RATE = 1e-3  # the head starts from nothing, so it must move faster than the rest
WARMUP_SHARE = 0.06
BATCHES_SORTED_TOGETHER = 20

Window = list[int]
"""The token ids of a stretch of text that the model reads at once."""


def hardware() -> tuple[str, str]:
    """The device, and the precision of its arithmetic: bfloat16 only where that is native."""
    device = find_gpu() or "cpu"
    if device == "cpu":
        is_native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    else:
        is_native = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return device, "bfloat16" if is_native else "float32"


class Network(BaseFitted, torch.nn.Module):
    """A linear layer over the mean of a window's last hidden states, which suits decoders too."""

    def __init__(self, settings: FinetuneSettings, classes: int, resources: Resources) -> None:
        super().__init__()
        self.settings, self.resources = settings, resources
        self.device, self.precision = hardware()
        # Weights that LoRA leaves frozen need no more digits than the arithmetic uses.
        stored_as = self.precision if settings.lora_rank else "float32"
        self.tokenizer, body = _pretrained(settings, stored_as)
        positions = getattr(body.config, "max_position_embeddings", settings.window)
        self.window = min(settings.window, positions, self.tokenizer.model_max_length)
        self.head = torch.nn.Linear(body.config.hidden_size, classes)
        torch.nn.init.zeros_(self.head.weight)
        self.body = _with_lora(body, settings.lora_rank) if settings.lora_rank else body
        self.to(self.device)

    def windows(self, text: str) -> list[Window]:
        """The whole text, in as few windows as hold it, all of about one length."""
        tokens = len(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
        special = self.tokenizer.num_special_tokens_to_add()
        count = ceil(tokens / (self.window - special))
        if not count:
            return [self.tokenizer(text)["input_ids"] or [0]]
        length = ceil(tokens / count) + special
        cut = self.tokenizer(
            text, truncation=True, max_length=length, return_overflowing_tokens=True
        )
        return list(cut["input_ids"])

    def forward(self, windows: Sequence[Window]) -> torch.Tensor:
        rows = [torch.tensor(window, device=self.device) for window in windows]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        with torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bfloat16"):
            states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        means = (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        logits: torch.Tensor = self.head(means)
        return logits

    def using(self, resources: Resources) -> Self:
        network = copy(self)
        network.resources = resources
        return network

    def scores(self, documents: Sequence[Document]) -> Scores:
        """The mean over each text's windows. Texts go singly, as padding would change digits."""
        self.eval()
        scores = np.empty((len(documents), self.head.out_features), np.float32)
        size = self.settings.batch_size
        with _threads(self.resources), torch.inference_mode():
            for row, document in enumerate(documents):
                windows = self.windows(document.text)
                logits = [self(windows[at : at + size]) for at in range(0, len(windows), size)]
                scores[row] = torch.cat(logits).mean(dim=0).cpu().numpy()
        return scores

    def trained_weights(self) -> dict[str, torch.Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def save(self) -> bytes:
        weights = self.trained_weights()
        return safetensors.torch.save({name: weights[name].contiguous() for name in weights})

    def load(self, saved: bytes) -> None:
        try:
            weights = safetensors.torch.load(saved)
            if weights.keys() != self.trained_weights().keys():
                raise ValueError("The saved weights are not those of this network.")
            self.load_state_dict(weights, strict=False)
        except (safetensors.SafetensorError, RuntimeError) as error:
            raise ValueError("The saved weights are damaged.") from error


def _pretrained(settings: FinetuneSettings, dtype: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source: dict[str, Any] = {"revision": settings.revision, "trust_remote_code": False}
    try:
        body = transformers.AutoModel.from_pretrained(settings.model, dtype=dtype, **source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model, **source)
    except (OSError, ValueError) as error:
        needs_code = "trust_remote_code" in str(error)
        reason = "it needs code of its own, which nlitool never runs" if needs_code else error
        raise NliError(f"Cannot load the pretrained model {settings.model}: {reason}") from error
    body.config.use_cache = False
    return tokenizer, body.get_encoder() if body.config.is_encoder_decoder else body


def _with_lora(body: Any, rank: int) -> Any:
    from peft import LoraConfig, get_peft_model

    lora = LoraConfig(r=rank, lora_alpha=2 * rank, lora_dropout=0.05, target_modules="all-linear")
    return get_peft_model(body, lora)


@contextmanager
def _threads(resources: Resources) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(resources.workers.jobs or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Make PyTorch repeatable, and then leave it as the caller had it."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    # Some operations have no repeatable form on Apple's GPUs, where this can only warn.
    torch.use_deterministic_algorithms(True, warn_only=find_gpu() == "mps")
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            yield
    finally:
        torch.use_deterministic_algorithms(was_deterministic)


def fit_network(
    settings: FinetuneSettings,
    documents: Sequence[Document],
    l1s: Sequence[str],
    seed: int,
    resources: Resources,
) -> Network:
    """The network as it was after its best epoch, with its scores then for held-out writers."""
    training, validation = split_writers(documents, round(1 / settings.held_out), seed)
    try:
        with _seeded(seed), _threads(resources):
            network = Network(settings, len(l1s), resources)
            best_epoch, best_merit = 0, (-np.inf, -np.inf)
            for epoch in _epochs(network, training, labels_of(training, l1s)):
                held_out = HeldOut.of(validation, l1s, network.scores(validation))
                merit = _merit(held_out)
                log.info(f"Epoch {epoch}: {merit[0]:.1%} of the held-out texts are right.")
                if merit > best_merit:
                    best_epoch, best_merit = epoch, merit
                    best_weights, network.held_out = network.save(), held_out
                elif epoch - best_epoch >= settings.patience:
                    break
    except torch.OutOfMemoryError as error:
        raise NliError(
            "The GPU has too little memory. Lower finetune.batch_size or finetune.window, or set "
            "finetune.lora_rank to 16."
        ) from error
    network.load(best_weights)
    return network


def _merit(held_out: HeldOut) -> tuple[float, float]:
    """The accuracy with each L1 counting alike, and the log likelihood to break ties."""
    scores, labels = held_out.scores, held_out.labels
    if not np.isfinite(scores).all():
        raise NliError("Fine-tuning diverged. Lower finetune.learning_rate.")
    accuracy = np.average(scores.argmax(axis=1) == labels, weights=1 / np.bincount(labels)[labels])
    loss = cross_entropy(torch.tensor(scores), torch.tensor(labels)).item()
    return round(float(accuracy), 9), -loss


def _epochs(network: Network, documents: Sequence[Document], labels: Labels) -> Iterator[int]:
    """Train for one more epoch each time, and yield its number."""
    settings = network.settings
    windows_of_texts = [network.windows(document.text) for document in documents]
    windows = [window for of_text in windows_of_texts for window in of_text]
    labels = np.repeat(labels, list(map(len, windows_of_texts)))
    balance = len(labels) / len(set(labels)) / np.bincount(labels)[labels]
    targets = torch.tensor(labels, device=network.device)
    weights = torch.tensor(balance, dtype=torch.float32, device=network.device)

    steps = settings.epochs * ceil(len(windows) / settings.batch_size)
    optimizer = _optimizer(network)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, WARMUP_SHARE * steps, steps)
    for epoch in range(1, settings.epochs + 1):
        network.train()
        for rows in _batches(windows, settings.batch_size):
            logits = network([windows[row] for row in rows])
            losses = cross_entropy(logits, targets[rows], reduction="none") * weights[rows]
            torch.autograd.backward(losses.sum() / settings.batch_size)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            network.resources.progress(schedule.last_epoch, steps)
        yield epoch


def _optimizer(network: Network) -> torch.optim.Optimizer:
    settings = network.settings
    rate = settings.learning_rate or (LORA_LEARNING_RATE if settings.lora_rank else LEARNING_RATE)
    body = [weight for weight in network.body.parameters() if weight.requires_grad]
    head = {"params": network.head.parameters(), "lr": max(rate, HEAD_LEARNING_RATE)}
    return torch.optim.AdamW([{"params": body, "lr": rate}, head], fused=True)


def _batches(windows: Sequence[Window], size: int) -> list[list[int]]:
    """Random batches of windows that are about equally long, so that little of them is padding."""
    batches = []
    for part in torch.randperm(len(windows)).split(size * BATCHES_SORTED_TOGETHER):
        rows = sorted(part.tolist(), key=lambda row: len(windows[row]))
        batches += [rows[at : at + size] for at in range(0, len(rows), size)]
    return [batches[number] for number in torch.randperm(len(batches)).tolist()]
