"""A recipe's settings in sentences."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from nlitool.features.table import FEATURES

CLASSIFIERS = {
    "ridge": "ridge regression",
    "svm": "a linear SVM",
    "logistic": "logistic regression",
}
PREPARATIONS = {
    "drop_non_latin": "foreign script was removed",
    "collapse_spaces": "white space was collapsed",
    "mask_names": "names of places, languages and people were masked",
    "mask_content": "content words were replaced by their parts of speech",
}
FEATURE_WORDS = {
    "pos": "POS",
    "ocpos": "OCPOS",
    "tsg": "TSG",
    "mrc": "MRC",
    "skeleton": "function-word skeleton",
}
VECTORS = {
    "encoder": "the whitened mean states of layers {lower} and {upper}",
    "neuron": "the mean feed-forward activations in every second layer from {lower} to {upper}",
}
CONFOUNDS = {
    "corpus": "centred within each training corpus",
    "length": "cleared of their linear dependence on the logarithm of a text's length",
}
VALUES = {"count": "counted", "log": "log-counted"}
MEMBERS = {"features": "feature group", "corpora": "training corpus"}


def joined(parts: list[str], comma: str = ", ") -> str:
    *first, last = parts
    conjunction = " and " if comma == ", " else f"{comma}and "
    return comma.join(first) + conjunction + last if first else last


def describe_recipe(settings: Mapping[str, Any], families: Collection[str]) -> Iterator[str]:
    """`families` are those of the training corpora."""
    prepare = settings.get("prepare", {})
    if steps := [step for key, step in PREPARATIONS.items() if prepare.get(key)]:
        yield f"In every text, {joined(steps)}."
    if prepare.get("plant_hints"):
        yield "Sentences that name a wrong L1 and its country were added to each test text."
    match settings:
        case {"system": "chat", "chat": chat}:
            yield from _chat(chat)
        case {"system": "finetune", "finetune": finetune}:
            yield from _finetune(finetune)
        case {"system": "combination"}:
            yield from _combination(settings, families)
        case {"system": "python", "python": python}:
            arguments = [f"{name} = {value}" for name, value in python["arguments"].items()]
            given = f", with {joined(arguments)}" if arguments else ""
            yield f"The classifier was our own code, {python['object']}{given}."
        case {"system": "outside"}:
            yield "Its predictions were made outside nlitool, from exported training and test sets."
        case {"features": dict(), "classifier": dict(), "training": dict()}:
            yield from _linear(settings, families)
        case {"estimator": estimator}:
            yield f"The classifier was a scikit-learn {estimator}."
        case _:
            yield "The classifier was our own code."


def is_zero_shot(settings: Mapping[str, Any]) -> bool:
    return settings.get("system") == "chat" and not settings["chat"]["examples"]


def _chat(chat: Mapping[str, Any]) -> Iterator[str]:
    shots = "with no examples (zero-shot)"
    if chat["examples"]:
        shots = f"with examples from the training set, {chat['examples']} for each L1"
    yield f"The chat model {chat['model']} was asked to name the L1 of each text, {shots}."
    yield f"It saw at most {chat['max_characters']:,} characters of a text."
    yield f"The prompt was: “{' '.join(chat['prompt'].split())}”"
    if chat["constrain"]:
        yield "Replies were constrained to the L1s where the server allowed it."


def _finetune(finetune: Mapping[str, Any]) -> Iterator[str]:
    how = f"with LoRA of rank {finetune['lora_rank']}" if finetune["lora_rank"] else "in full"
    details = [f"windows of {finetune['window']} tokens", f"batches of {finetune['batch_size']}"]
    if finetune["learning_rate"]:
        details.append(f"learning rate {finetune['learning_rate']:g}")
    yield f"The model {finetune['model']} was fine-tuned {how} ({', '.join(details)})."
    yield (
        f"Training ran for at most {finetune['epochs']} epochs, with early stopping on writers "
        f"held out of the training set (about {finetune['held_out']:.0%} of its texts)."
    )


def _combination(settings: Mapping[str, Any], families: Collection[str]) -> Iterator[str]:
    members, combination = settings["members"], settings["combination"]
    names = joined([f"“{name}”" for name in members])
    if combination["method"] == "stack":
        yield (
            f"The scores of {names} were stacked, by logistic regression on their predictions in "
            f"{combination['folds']} folds of training writers."
        )
    else:
        weights = [f"{member['weight']:g}" for member in members.values()]
        weighted = f", with the weights {joined(weights)}" if len(set(weights)) > 1 else ""
        yield f"The scores of {names} were brought to one scale and averaged{weighted}."
    for name, member in members.items():
        yield f"The member “{name}” was as follows."
        yield from describe_recipe(member, families)


def _linear(settings: Mapping[str, Any], families: Collection[str]) -> Iterator[str]:
    yield f"The features were {joined(list(map(_group, settings['features'].values())))}."
    classifier, training, ensemble = (settings[k] for k in ("classifier", "training", "ensemble"))
    details = [classifier["scheme"], f"C = {classifier['C']:g}"]
    if classifier["balanced"]:
        details.append("balanced class weights")
    yield f"The classifier was {CLASSIFIERS[classifier['loss']]} ({', '.join(details)})."
    if apart := [group for group in settings["features"].values() if group.get("separate")]:
        yield f"The scores of a separate one were added for {joined(list(map(_group, apart)))}."
    is_regression = (classifier["loss"], classifier["scheme"]) == ("ridge", "one-against-all")
    if is_regression and (confounds := classifier.get("control_for")):
        yield f"Its targets were {joined([CONFOUNDS[name] for name in confounds])}."
    reads_trees = any(group.get("trees") for group in settings["features"].values())
    if training.get("bundled_background") and not reads_trees:
        yield (
            "For English texts, the weights were corrected to favour no L1 on the "
            "unlabelled, model-written background texts that come with nlitool."
        )
    short = sorted(set(training["join_only"] or families).intersection(families))
    if training["join"] and short:
        only = f" from {joined(short)}" if len(short) < len(families) else ""
        yield f"Short training texts{only} were joined by L1 to at least {training['join']} tokens."
    if training["discard"]:
        yield (
            f"The {training['discard']:.0%} of each L1's training texts that were least like the "
            "unlabelled test texts were discarded, for plain scores too."
        )
    if training["sub_models"] != "none":
        yield f"Sub-models were trained by {training['sub_models']}."
    if member := MEMBERS.get(ensemble["members"]):
        yield (
            f"One was trained for each {member}, and a meta-classifier "
            f"({ensemble['meta'].replace('_', ' ')}) combined their {ensemble['inputs']}."
        )


def _group(group: Mapping[str, Any]) -> str:
    if vectors := VECTORS.get(group["type"]):
        return (
            f"{vectors.format(**group)} of a frozen {group['model']} (weight {group['weight']:g})"
        )
    words = group["type"].split("_")
    name = " ".join(FEATURE_WORDS.get(word, word) for word in words)
    if "longest" in group:
        lengths = dict.fromkeys(str(group.get(end, 1)) for end in ("shortest", "longest"))
        name += f" {'–'.join(lengths)}-grams"
    else:
        name += " features"
    kind = FEATURES[group["type"]].kind
    applying = {
        "lower-cased": group.get("lowercase"),
        VALUES.get(group["values"], group["values"]): kind == "presence",
        "scaled": kind == "measure",
        "idf-weighted": kind != "measure" and group["idf"],
        f"in at least {group['cutoff']} training texts": group["cutoff"] > 1,
        f"weight {group['weight']:g}": group["weight"] != 1,
    }
    details = [detail for detail, applies in applying.items() if applies]
    return f"{name} ({', '.join(details)})" if details else name
