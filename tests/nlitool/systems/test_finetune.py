import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nlitool
from corpora.document import Document
from nlitool.systems.held_out import split_writers
from tests import learners

torch = pytest.importorskip("torch", reason="needs the extra `accurate`")
transformers = pytest.importorskip("transformers")

L1S = list(learners.L1S)


def documents(name, each, **options):
    rows = learners.corpus(name, each, **{"signal": 0.5, "words": 20} | options)
    return [Document.create(name, r["id"], r["text"], r["l1"], author=r["author"]) for r in rows]


def save_tiny_model(kind="bert"):
    """One layer of random weights. The decoder's tokenizer, like GPT-2's, cannot pad."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

    words = Tokenizer(models.WordLevel(unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = [document.text for document in documents("vocabulary", 40)]
    words.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["?", "^"]))
    if kind == "bert":
        words.post_processor = processors.TemplateProcessing("^ $A", special_tokens=[("^", 1)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained("tiny")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 24}
    layers = {"num_attention_heads": 1, "num_hidden_layers": 1}
    config = transformers.AutoConfig.for_model(kind, vocab_size=500, **sizes, **layers)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained("tiny")


def settings(**changes):
    chosen = {"model": "tiny", "learning_rate": 0.01, "epochs": 4, "held_out": 0.25} | changes
    return {f"finetune.{key}": value for key, value in chosen.items()}


def options(**changes):
    return [
        "--recipe=finetune",
        "--jobs=1",
        *(f"--set={k}={v}" for k, v in settings(**changes).items()),
    ]


def system(**changes):
    return nlitool.load_recipe("finetune", settings(**changes)).system


@pytest.fixture(autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(("kind", "lora_rank"), [("bert", 0), ("llama", 4)])
def test_a_saved_model_predicts_as_the_trained_one(cli, kind, lora_rank):
    save_tiny_model(kind)
    learners.load(cli, "a", learners.corpus("a", 40, signal=0.5, words=20))
    with nlitool.open_store() as store:
        chosen = settings(lora_rank=lora_rank, epochs=5, batch_size=8)
        model = nlitool.train(store, recipe="finetune", settings=chosen, output="m")
    test = documents("b", 10, signal=1)
    saved = list(nlitool.predict("m", test, always=True))
    assert saved == list(nlitool.predict(model, test, always=True))
    assert np.mean([p.l1 == d.l1 for p, d in zip(saved, test, strict=True)]) > 0.8

    from safetensors.torch import load

    with zipfile.ZipFile("m") as archive:
        [name] = [name for name in archive.namelist() if name.endswith(".safetensors")]
        body = [key for key in load(archive.read(name)) if key.startswith("body")]
    assert body and all(("lora" in key) == bool(lora_rank) for key in body)


def test_the_end_of_a_long_text_counts():
    save_tiny_model()
    fitted = system().fit(documents("a", 40), L1S, 0)
    opening = documents("neutral", 1, signal=0, words=70)[0].text
    endings = documents("b", 1, signal=5, words=70)
    texts = [Document.create("", "", f"{opening} {ending.text}", None) for ending in endings]
    assert fitted.scores(texts).argmax(axis=1).tolist() == [0, 1, 2]
    windows = fitted.windows(texts[0].text)
    assert sum(len(window) - 1 for window in windows) == 140
    assert max(map(len, windows)) <= 24


def test_it_stops_early_and_keeps_its_best_epoch(monkeypatch):
    save_tiny_model()
    from nlitool.systems import finetune_network

    merits, seen = iter([0.4, 0.7, 0.6, 0.5, 0.9]), []
    monkeypatch.setattr(
        finetune_network, "_merit", lambda held_out: seen.append(held_out) or (next(merits), 0)
    )
    training = documents("a", 12)
    fitted = system(epochs=50, patience=2).fit(training, L1S, 0)
    kept, held_out = split_writers(training, 4, 0)
    assert len(seen) == 4
    assert (fitted.scores(held_out) == seen[1].scores).all()
    assert not {d.author for d in kept} & {d.author for d in held_out}


def test_a_seed_gives_the_same_scores():
    save_tiny_model()
    training, test = documents("a", 12), documents("b", 2)
    first, again, other = (system(epochs=1).fit(training, L1S, s).scores(test) for s in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_crosseval_scores_it_and_signs_the_revision(cli):
    save_tiny_model()
    for name in "ab":
        learners.load(cli, name, learners.corpus(name, 36, signal=0.5, words=20))
    run = cli("evaluate", "b", "--train", "a", "--setting", "open-1", "--json", *options())
    [score] = run.json["results"]
    assert score["accuracy"] > 75
    assert f"revision:{system().revision}" in score["signature"]


def test_a_changed_base_model_is_refused(cli):
    save_tiny_model()
    learners.load(cli, "a", learners.corpus("a", 8, signal=0.5, words=20))
    cli("train", "-o", "m", *options(epochs=1, lora_rank=2))
    save_tiny_model("llama")
    assert "have changed" in cli("predict", "m", "a.jsonl", status=1).err


def test_a_models_own_code_never_runs(cli):
    save_tiny_model()
    Path("tiny/custom.py").write_text("open('ran', 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    Path("tiny/config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    learners.load(cli, "a", learners.corpus("a", 8))
    assert "never runs" in cli("train", "-o", "m", *options(), status=1).err
    assert not Path("ran").exists()
