"""A methods paragraph that says what was done, with its citations and signatures."""

import re
from collections.abc import Iterable, Iterator, Sequence

from corpora.grouping import grouped
from corpora.store.corpus import Corpus
from nlitool.evaluation.measures import RESAMPLES
from nlitool.evaluation.results import Evaluation, Score
from nlitool.report.citations import bibtex
from nlitool.report.page import Paste, Section
from nlitool.report.pages.recipe_prose import describe_recipe, is_zero_shot, joined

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
