"""A methods paragraph that says what was done, with its signatures and citations."""

from collections.abc import Iterator, Mapping
from typing import Any

from corpora.selection import Selection
from corpora.store.corpus import Corpus
from nlitool.evaluation.measures import RESAMPLES
from nlitool.evaluation.results import Evaluation, Score
from nlitool.report.page import Paste, Section
from nlitool.report.pages.recipe_prose import describe_recipe, joined
from nlitool.report.pages.sizes import citations
from nlitool.version import __version__

RECIPES_DESCRIBED = 4
BIAS_ADAPTATION = (
    "Brooke and Hirst (2012). Robust, Lexicalized Native Language Identification. COLING."
)


def methods_section(evaluation: Evaluation, corpora: list[Corpus]) -> Section:
    scores = evaluation.scores
    recipes = list(dict.fromkeys(score.recipe for score in scores))
    pastes = [
        Paste(
            f"Methods, recipe {recipe}" if recipes[1:] else "Methods",
            " ".join(_sentences([s for s in scores if s.recipe == recipe], evaluation.selection)),
        )
        for recipe in recipes[:RECIPES_DESCRIBED]
    ]
    adapted = any(score.last_stage == "adapted" for score in scores)
    cited = [*citations(corpora), *[BIAS_ADAPTATION] * adapted, f"nlitool, version {__version__}."]
    signatures = "\n".join(score.signature for score in scores)
    return Section(
        "For a paper",
        "Two scores are comparable when their signatures differ only in the recipe. A click "
        "selects a whole block.",
        pastes=[
            *pastes,
            Paste("Citations", "\n".join(cited)),
            Paste("Signatures", signatures, True),
        ],
    )


def _sentences(scores: list[Score], selection: Selection) -> Iterator[str]:
    first, rules = scores[0], scores[0].protocol
    yield f"We used nlitool {__version__} with the recipe “{first.recipe}”."
    yield from describe_recipe(first.settings)
    yield f"We {joined([_pair(score) for score in scores], '; ')}."
    if chosen := selection.settings():
        yield f"Texts were selected by {joined([_setting(*item) for item in chosen.items()])}."
    if not selection.include_flagged:
        yield "Documents flagged as doubtful were left out."
    bases = {corpus: basis for score in scores for corpus, basis in score.bases.items()}
    if bases:
        grounds = [f"{basis} in {corpus}" for corpus, basis in bases.items()]
        yield f"L1 labels rest on {joined(grounds)}."
    yield f"An L1 took part if it had at least {rules['min_texts']} texts on each side."
    if rules["balance"]:
        yield "Test sets were sampled to hold equally many texts of each L1."
    if rules["guard"]:
        yield "No known writer and no duplicate or near-duplicate text was on both sides."
    if adapted := [score for score in scores if score.last_stage == "adapted"]:
        yield _adaptation(adapted, rules)
    if any(score.same_family for score in scores) and not all(s.same_family for s in scores):
        yield "Scores whose two sides come from one source are left out of means."
    if rules["repeats"] > 1:
        yield f"Scores are pooled over {rules['repeats']} seeds."
    if first.measures:
        yield f"Intervals are 95% bootstrap intervals from {RESAMPLES:,} resamples of test writers."


def _setting(name: str, value: object) -> str:
    spelled = "+".join(value) if isinstance(value, list) else value
    return f"--{name.replace('_', '-')}" + ("" if value is True else f" {spelled}")


def _pair(score: Score) -> str:
    tested = f"{score.test} ({score.texts:,} texts, {len(score.l1s)} L1s)"
    if (division := score.protocol["division"]) == "none":
        trained = f"{joined(score.train)} ({score.training_texts:,} texts)"
        return f"trained on {trained} and tested on {tested}"
    folds = f"{score.protocol['folds']} folds" if division == "writer" else "folds"
    others = f", also training on {joined(score.train[1:])}" if score.train[1:] else ""
    return f"cross-validated on {tested} in {folds} of whole {division}s{others}"


def _adaptation(scores: list[Score], rules: Mapping[str, Any]) -> str:
    texts = f"the texts of {rules['adapt_on']}" if rules["adapt_on"] else "the test texts"
    shares = "equal shares" if rules["prior"] == "uniform" else f"the shares {rules['prior']}"
    bias = (
        f"bias adaptation (Brooke and Hirst, 2012), which moves each L1's intercept until the "
        f"answers for {texts} have {shares}"
    )
    if any("bias" in score.predictions.answers for score in scores):
        bias = f"self-training on the unlabelled test texts, where there were enough, and {bias}"
    return f"Adapted scores use {bias}; no test label was used."
