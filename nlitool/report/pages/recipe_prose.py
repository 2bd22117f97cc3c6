"""A recipe's settings in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

CLASSIFIERS = {
    "ridge": "ridge regression",
    "svm": "a linear SVM",
    "logistic": "logistic regression",
}
PREPARATIONS = {
    "drop_non_latin": "non-Latin script was removed",
    "collapse_spaces": "white space was collapsed",
    "mask_names": "names of places, languages and people were masked",
}
MEMBERS = {"features": "feature group", "corpora": "training corpus"}


def joined(parts: list[str], comma: str = ", ") -> str:
    *first, last = parts
    conjunction = " and " if comma == ", " else f"{comma}and "
    return comma.join(first) + conjunction + last if first else last


def describe_recipe(settings: Mapping[str, Any]) -> Iterator[str]:
    if not isinstance(settings.get("features"), Mapping):
        masked = " Names and non-Latin script were masked." * (settings.get("masked") == "True")
        yield f"The classifier was a scikit-learn estimator.{masked}"
        return
    if steps := [step for key, step in PREPARATIONS.items() if settings["prepare"][key]]:
        yield f"In every text, {joined(steps)}."
    yield f"The features were {joined(list(map(_group, settings['features'].values())))}."
    classifier, training, ensemble = (settings[k] for k in ("classifier", "training", "ensemble"))
    details = [classifier["scheme"], f"C = {classifier['C']:g}"]
    details += ["balanced class weights"] * classifier["balanced"]
    yield f"The classifier was {CLASSIFIERS[classifier['loss']]} ({', '.join(details)})."
    if training["join"]:
        yield f"Short training texts of one L1 were joined to at least {training['join']} tokens."
    if training["discard"]:
        yield f"Training-data selection discarded {training['discard']:.0%} of the texts."
    if training["sub_models"] != "none":
        yield f"Sub-models were trained by {training['sub_models']}."
    if member := MEMBERS.get(ensemble["members"]):
        yield (
            f"One was trained for each {member}, and a meta-classifier "
            f"({ensemble['meta'].replace('_', ' ')}) combined their {ensemble['inputs']}."
        )


def _group(group: Mapping[str, Any]) -> str:
    name = group["type"].replace("_", " ").replace("pos", "POS").replace("ocPOS", "OCPOS")
    if "longest" in group:
        lengths = dict.fromkeys(str(group.get(end, 1)) for end in ("shortest", "longest"))
        name += f" {'–'.join(lengths)}-grams"
    else:
        name += " features"
    details = ["lower-cased"] * bool(group.get("lowercase")) + ["idf-weighted"] * group["idf"]
    return f"{name} ({', '.join(details)})" if details else name
