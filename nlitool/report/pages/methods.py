"""A methods paragraph that says what was done, with its citations and signatures."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from corpora.grouping import grouped
from corpora.store.corpus import Corpus
from nlitool.evaluation.measures import RESAMPLES
from nlitool.evaluation.results import Evaluation, Score
from nlitool.features.table import FEATURES
from nlitool.report.citations import bibtex
from nlitool.report.page import Paste, Section

MOST_PARAGRAPHS = 8
CONTROLS = {
    "masked": "For the masked scores, the names of places, languages and people were replaced by "
    "placeholders in the training and test texts, and other scripts were removed.",
    "content_masked": "As a control, content words were also replaced by their parts of speech.",
    "hinted": "As a control, sentences that name a wrong L1 and its country were added to each "
    "test text.",
}
TEST_FILTERS = {
    "test_prompt": "on the prompts {}",
    "test_proficiency": "at the levels {}",
    "test_min_tokens": "of at least {} tokens",
    "test_max_tokens": "of at most {} tokens",
}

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


def methods_section(evaluation: Evaluation, cited: str) -> Section:
    def method(score: Score) -> tuple[str, ...]:
        system = describe_recipe(score.settings, [])
        return score.recipe, str(score.protocol["prior"]), *system, *_rules(score)

    alike = grouped(evaluation.scores, method)
    pastes = [
        Paste(f"Methods, recipe {scores[0].recipe}", " ".join(_paragraph(scores)))
        for scores in list(alike.values())[:MOST_PARAGRAPHS]
    ]
    pastes.append(Paste("Citations in BibTeX", cited, code=True))
    signatures = "\n".join(score.signature for score in evaluation.scores)
    pastes.append(Paste("Signatures", signatures, code=True))
    introduction = (
        "A click selects a whole block. Add your own citation for a corpus that you imported as a "
        "table or a folder. Two scores are comparable when their signatures differ only in the "
        "recipe."
    )
    return Section("For a paper", introduction, pastes=pastes)


def citations(evaluation: Evaluation, corpora: Iterable[Corpus]) -> str:
    names = ["nlitool", *(corpus.source for corpus in corpora)]
    for score in evaluation.scores:
        names += re.findall("^[a-z]+2013", score.recipe)
        if score.last_stage == "adapted":
            names.append("adaptation")
    return bibtex(names)


def _paragraph(scores: Sequence[Score]) -> Iterator[str]:
    """The scores share their system and their rules."""
    first = scores[0]
    verb = "scored" if first.settings.get("system") == "outside" else "ran the recipe"
    yield f"We {verb} “{first.recipe}” with nlitool {first.signed['version']}."
    families = {family for score in scores for family in score.protocol["families"]}
    yield from describe_recipe(first.settings, families)
    pairs = grouped(scores, lambda score: score.pair)
    yield f"We {joined([_pair(points) for points in pairs.values()], '; ')}."
    if bases := {corpus: basis for score in scores for corpus, basis in score.bases.items()}:
        yield f"L1 labels rest on {joined([f'{basis} in {c}' for c, basis in bases.items()])}."
    yield f"An L1 took part if it had {', or '.join(dict.fromkeys(map(_threshold, scores)))}."
    yield from _rules(first)
    if first.protocol["balance"] and first.measures:
        present = "" if all(score.is_balanced for score in scores) else " that they had"
        yield f"Test sets were sampled to hold equally many texts of each L1{present}."
    if any(score.protocol.get("background") for score in scores):
        yield "From each L1's score, we subtracted its mean over the unlabelled background texts."
    for control, sentence in CONTROLS.items():
        if any(control in score.measures for score in scores):
            yield sentence
    if adapted := [score for score in scores if score.last_stage == "adapted"]:
        yield _adaptation(adapted)
    if any(score.measures and score.measures["plain"].abstentions for score in scores):
        yield "A text for which the system named none of the L1s counted as wrong."
    if any(score.same_family for score in scores) and not all(s.same_family for s in scores):
        yield "Pairs whose texts come from one source are left out of means."
    if first.measures:
        yield f"Intervals are 95% bootstrap intervals from {RESAMPLES:,} resamples of test writers."


def _rules(score: Score) -> Iterator[str]:
    rules, selection = score.protocol, score.signed["selection"]
    if selection != "default":
        settings = [f"`{setting}`" for setting in re.split(",(?=[a-z0-9_]+=)", selection)]
        yield f"Texts were selected with {joined(settings)}."
    if "include_flagged" not in selection:
        yield "Documents flagged as doubtful were left out."
    filters = [
        phrase.format(joined(value) if isinstance(value, list) else value)
        for name, phrase in TEST_FILTERS.items()
        if (value := rules.get(name))
    ]
    if filters:
        yield f"Only texts {joined(filters)} were tested."
    if rules["guard"]:
        yield "The training and test sets shared no known writer and no (near) duplicate."
    if rules.get("per_writer"):
        yield "The scores of each writer's test texts were averaged into one prediction."
    if rules["repeats"] > 1:
        yield f"Scores are pooled over {rules['repeats']} seeds."


def _threshold(score: Score) -> str:
    least, tested = score.protocol["min_texts"], score.protocol["min_test_texts"]
    if score.protocol["division"] != "none":
        return f"at least {least} texts in a cross-validated corpus"
    if not score.measures or not tested:
        return f"at least {least} training texts"
    if tested == least:
        return f"at least {least} training texts and as many test texts"
    return f"at least {least} training texts and any test text"


def _pair(points: Sequence[Score]) -> str:
    """One score, or the points of a learning curve."""
    score = points[0]
    unit = "writers" if score.protocol.get("per_writer") else "texts"
    tested = f"{score.test} ({score.texts:,} {unit}, {len(score.l1s)} L1s)"
    sizes = joined([f"{size:,}" for size in sorted({point.training_texts for point in points})])
    if background := score.protocol.get("background"):
        tested += f", with {joined(background)} as background,"
    if is_zero_shot(score.settings):
        return f"tested on {tested}".rstrip(",")
    if (division := score.protocol["division"]) == "none":
        return f"trained on {joined(score.train)} ({sizes} texts) and tested on {tested}".rstrip(
            ","
        )
    folds = len(score.protocol["fold_sizes"])
    sentence = f"cross-validated on {tested} in {folds} folds of whole {division}s"
    if score.train[1:]:
        sentence += f", also training on {joined(score.train[1:])}"
    return f"{sentence}, with {sizes} training texts" if score.train_size else sentence


def _adaptation(scores: Sequence[Score]) -> str:
    rules = scores[0].protocol
    texts = f"the texts of {rules['adapt_on']}" if rules["adapt_on"] else "each test set or fold"
    shares = "equal shares" if rules["prior"] == "uniform" else f"the shares {rules['prior']}"
    steps = (
        "bias adaptation (Brooke and Hirst, 2012; with Sinkhorn scaling as the update rule), which "
        f"moves each L1's intercept until the predictions for {texts} have {shares}"
    )
    # A batch that is too small for self-training comes back unchanged.
    stages = [score.predictions.predicted for score in scores]
    if any(each.get("bias", each["adapted"]) != each["adapted"] for each in stages):
        steps = f"self-training on the unlabelled texts, and then {steps}"
    return f"Adapted scores are transductive. They use {steps}. No test label was used."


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
