from pathlib import Path

import pytest

SMALL_MODEL = "google/flan-t5-small"
ANSWERS = {"hin_Deva": "they have that", "tel_Telu": "you want this", "arb_Arab": "what about my"}


def need(module):
    return pytest.importorskip(module, reason="needs the extra `translate`")


def save_toy_of_the_default_model(folder):
    """NLLB's tokenizer and architecture, taught to answer by the source language alone."""
    torch, transformers = need("torch"), need("transformers")
    letters = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted({*"".join(ANSWERS.values())} - {" "})]
    tokenizer = transformers.NllbTokenizer({letter: n for n, letter in enumerate(letters)})
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64, "layerdrop": 0.0}
    config = transformers.M2M100Config(
        vocab_size=len(tokenizer),
        d_model=32,
        dropout=0.0,
        attention_dropout=0.0,
        **{f"{side}coder_{name}": size for side in ("en", "de") for name, size in sizes.items()},
    )
    model = transformers.M2M100ForConditionalGeneration(config)
    tokenizer.tgt_lang = "eng_Latn"
    labels = tokenizer(text_target=list(ANSWERS.values()), padding="max_length", max_length=18)
    inputs = []
    for code in ANSWERS:
        tokenizer.src_lang = code
        inputs.append(tokenizer("अ।").input_ids)
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(120):
        optimiser.zero_grad()
        model(torch.tensor(inputs), labels=torch.tensor(labels.input_ids)).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_a_multilingual_model_is_told_each_language(cli):
    save_toy_of_the_default_model("toy")
    Path("own.csv").write_text("l1,text\nHindi,क। ख।\nTelugu,ఈ\nArabic,ب\nNavajo,ж\n", "utf-8")
    cli("import", "table", "own.csv")
    assert "does not know Navajo" in cli("translate", "table", "--model", "toy", status=2).err
    cli("translate", "table", "--model", "toy", "--l1s", "toefl11")
    assert {row["l1"]: row["text"] for row in cli("export", "table-en").lines} == {
        "Hindi": "they have that they have that",
        "Telugu": "you want this",
        "Arabic": "what about my",
    }
    failed = cli("translate", "table", "--model", "./own.csv", "--corpus", "b", status=1)
    assert "Cannot load ./own.csv" in failed.err


def test_a_published_model_translates(cli):
    need("torch")
    need("transformers").logging.set_verbosity_error()  # its handler outlives a captured stream
    weights = need("huggingface_hub").try_to_load_from_cache(SMALL_MODEL, "model.safetensors")
    if not isinstance(weights, str):
        pytest.skip(
            f"needs `hf download {SMALL_MODEL} --include '*.json' --include '*.safetensors'`"
        )
    Path("own.csv").write_text("l1,text\nGerman,Das Haus ist sehr alt. Ich habe ein Auto.\n")
    cli("import", "table", "own.csv")
    prefix = "translate {language} to English:"
    cli("translate", "table", "--model", Path(weights).parent, "--prefix", prefix)
    (row,) = cli("export", "table-en").lines
    assert "house" in row["text"]
    assert "car" in row["text"]
