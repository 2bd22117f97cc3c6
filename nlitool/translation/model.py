"""Translating with a Hugging Face sequence-to-sequence model."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from corpora.errors import NliError, UsageError
from corpora.l1 import L1, macrolanguage
from nlitool.translation.command import short_code

# One model for every L1: with a model for each, a classifier would learn to tell the models apart.
DEFAULT_MODEL = "facebook/nllb-200-distilled-600M"
LONGEST_PIECE = 200
BATCH = 32
ENGLISH = L1("English", "eng")
# As NLLB, mBART and M2M-100 spell them: hin_Deva, hi_IN, __hi__.
LANGUAGE_TOKEN = re.compile(r"([a-z]{3})_[A-Z][a-z]{3}|([a-z]{2})_[A-Z]{2}|__([a-z]{2,3})__")
# NLLB names the standard variety where the store names the macrolanguage.
STANDARD_VARIETY = {
    **{"ara": "arb", "aze": "azj", "fas": "pes", "fil": "tgl", "kur": "kmr", "lav": "lvs"},
    **{"mlg": "plt", "mon": "khk", "msa": "zsm", "nep": "npi", "nor": "nob", "ori": "ory"},
    **{"pus": "pbt", "sqi": "als", "swa": "swh", "uzb": "uzn", "yid": "ydd"},
}
# A full stop after a lone capital or a usual title ends no sentence.
BOUNDARY = re.compile(
    r"(?<=[।॥。！？؟۔])(?![।॥。！？”’\"')」])\s*"
    r"|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)\s+"
    r"|(?<=[.!?।][”’\"')])\s+"
)


class ModelTranslator:
    """Greedy decoding, a sentence at a time. `prefix` goes before each sentence."""

    def __init__(
        self, model: str, languages: Iterable[L1], prefix: str | None, device: str | None
    ) -> None:
        self.name = model
        self.tokenizer, self.model = _load(model, device)
        vocabulary = self.tokenizer.get_vocab()
        self.prefix = prefix or ("<2en>" if "<2en>" in vocabulary else "")  # MADLAD-400
        self.language_tokens: dict[str, str] = {}
        if hasattr(self.tokenizer, "src_lang"):
            # Sorted backwards, so that zho_Hans wins over zho_Hant and arb_Arab over arb_Latn.
            tokens = sorted(filter(LANGUAGE_TOKEN.fullmatch, vocabulary), reverse=True)
            self.language_tokens = {token.strip("_").split("_")[0]: token for token in tokens}
        if self.language_tokens:
            for language in languages:  # one that the model lacks stops the run before it begins
                self._token(language)

    def _token(self, language: L1) -> str:
        codes = (language.code, STANDARD_VARIETY.get(language.code), short_code(language))
        for code in (*codes, macrolanguage(language).code):
            if code in self.language_tokens:
                return self.language_tokens[code]
        raise UsageError(
            f"{self.name} does not know {language.name}. Name another with `model=`, or choose "
            "languages with `l1s=`."
        )

    def translate(self, texts: Sequence[str], language: L1) -> Iterator[str]:
        settings = {}
        if self.language_tokens:
            self.tokenizer.src_lang = self._token(language).strip("_")
            english = self.tokenizer.convert_tokens_to_ids(self._token(ENGLISH))
            settings["forced_bos_token_id"] = english
        prefix = self.prefix.replace("{language}", language.name)
        cut = [[list(sentences(line, self._fits)) for line in text.split("\n")] for text in texts]
        pieces = {piece for text in cut for line in text for piece in line}
        done = {piece: piece for piece in pieces if not any(map(str.isalpha, piece))}
        # Sentences of like length share a batch, so little time goes on padding.
        waiting = sorted(pieces - done.keys(), key=lambda piece: (len(piece), piece))
        for start in range(0, len(waiting), BATCH):
            batch = waiting[start : start + BATCH]
            inputs = [f"{prefix} {piece}".lstrip() for piece in batch]
            done.update(zip(batch, self._generate(inputs, settings), strict=True))
        for text in cut:
            yield "\n".join(" ".join(done[piece] for piece in line) for line in text)

    def _fits(self, piece: str) -> bool:
        return len(self.tokenizer.tokenize(piece, verbose=False)) <= LONGEST_PIECE

    def _generate(self, batch: list[str], settings: dict[str, int]) -> list[str]:
        inputs = self.tokenizer(batch, return_tensors="pt", padding=True).to(self.model.device)
        outputs = self.model.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            max_length=2 * inputs.input_ids.shape[1] + 16,
            num_beams=1,
            do_sample=False,
            **settings,
        )
        return self.tokenizer.batch_decode(outputs, skip_special_tokens=True)


def _load(name: str, device: str | None) -> tuple[Any, Any]:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise NliError(
            "Translating with a model needs an extra: pip install 'nlitool[translate]'. "
            "Or name a program with `command=`."
        ) from error
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise NliError(
            f"Cannot load {name} as a translation model: {str(error).splitlines()[0]} "
            "Give `model=` a model's name on the Hugging Face Hub, or its folder."
        ) from error
    try:
        return tokenizer, model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except (RuntimeError, AssertionError) as error:
        raise UsageError(f'Cannot use that device: {error}. Try `device="cpu"`.') from error


def sentences(line: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """The line's sentences. One that does not fit is halved until it does, so nothing is lost."""
    for sentence in BOUNDARY.split(line):
        yield from _pieces(sentence.strip(), fits)


def _pieces(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    if len(text) > 1 and not fits(text):
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
        yield from _pieces(text[:cut].strip(), fits)
        yield from _pieces(text[cut:].strip(), fits)
    elif text:
        yield text
