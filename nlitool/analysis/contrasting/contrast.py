"""What the writers of an L1 overuse and underuse, whatever the corpus."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated, Any

import numpy as np

from corpora.document import Document, share_a_family
from corpora.errors import NliError
from corpora.giveaways.homelands import find_homeland
from corpora.l1 import parse_l1s, require_l1
from corpora.options import Option, Seed
from corpora.progress import Progress, silent
from corpora.selection import Names, Selection, split_names
from corpora.store.annotations import AnnotationCache
from corpora.store.connection import Store
from corpora.store.selected import snapshot
from nlitool.analysis.contrasting.counting import ERROR, Counts, annotated_errors, check_types
from nlitool.analysis.contrasting.groups import (
    NATIVES,
    REST,
    Pairing,
    Stratum,
    Writer,
    pair_groups,
    usable_pairings,
    writer_of,
)
from nlitool.analysis.contrasting.results import (
    Contrast,
    ContrastFeature,
    CorpusRates,
    Example,
    GroupContrast,
    GroupSizes,
)
from nlitool.analysis.contrasting.statistics import (
    Difference,
    Mask,
    Values,
    combined_p,
    compare_rates,
    is_confirmed,
    mean_ratio,
    q_values,
    smallest_p,
    two_sided_p,
)
from nlitool.datasets.reading import documents
from nlitool.features.extraction import Extractor
from nlitool.parallel import Workers
from nlitool.systems.recipes.loading import parse_settings

FALSE_DISCOVERY_RATE = 0.05
OTHER_SPELLINGS = {"native": NATIVES, "others": REST, "all": REST}
AGAINST_HELP = "Set the chosen L1s, as one group, against these L1s, `natives` or the `rest`."
FEATURES_OPTION = Option(
    "Feature types, such as word (the default), article, preposition, misspelling, pos or error.",
    "LIST",
    flags=("--features", "--feature"),
    typed_as=list[str],
    parse=",".join,
)
SETTINGS_OPTION = Option(
    "Set an option of the feature types, as in longest=2.",
    "KEY=VALUE",
    flags=("--set",),
    typed_as=list[str],
    parse=parse_settings,
)


def contrast(
    store: Store,
    corpora: str | Iterable[str] = (),
    selection: Selection | None = None,
    *,
    l1s: str | Iterable[str] = (),
    against: Annotated[Names | None, Option(AGAINST_HELP, "LIST", typed_as=str)] = None,
    features: Annotated[Names, FEATURES_OPTION] = "word",
    settings: Annotated[Mapping[str, Any] | None, SETTINGS_OPTION] = None,
    top: Annotated[int, Option("How many features each list has at most.", minimum=1)] = 20,
    any_corpus: Annotated[
        bool, Option("Also list differences that only some of the corpora show.")
    ] = False,
    examples: Annotated[int, Option("How many examples to give of a feature.", minimum=0)] = 1,
    seed: Seed = 0,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Contrast:
    """List the features that groups of writers overuse and underuse in every corpus.

    `l1s` are by default those of the selection. Each of several is set against the others, and a
    single one against all other learners. With none, every L1 is.
    """
    types = check_types(
        [name.lower() for name in split_names(features)] or ["word"], settings or {}
    )
    selection = selection or Selection()
    asked = replace(selection, l1s=split_names(l1s) or selection.l1s).wanted_l1s
    others = ",".join(split_names(against or ())).lower()
    others = OTHER_SPELLINGS.get(others, others)
    reference = others if others in (REST, NATIVES) else parse_l1s(others) or None

    notes: list[str] = []
    texts = _read_texts(store, corpora, replace(selection, l1s=()), ERROR in types)
    learner_corpora = len({text.corpus for text in texts if text.l1 != text.language})
    pairings = pair_groups(texts, selection, asked, reference)
    pairings = usable_pairings(pairings, learner_corpora, any_corpus, notes)
    texts = _texts_of(pairings, texts)

    cache = AnnotationCache(store) if os.access(store.path, os.W_OK) else None
    extractor = Extractor(workers or Workers(), cache, progress)
    writers = Counter(map(writer_of, texts))
    firsts = np.cumsum([0, *writers.values()])
    counts = [Counts(type, options, texts, firsts, extractor) for type, options in types.items()]
    families = {text.corpus: text.family for text in texts}
    comparisons = [_Comparison(pairing, list(writers), counts, families) for pairing in pairings]

    evidence = [comparison.difference.z for comparison in comparisons]
    q = q_values([combined_p(each.difference.z, each.related) for each in comparisons])
    everywhere = (q <= FALSE_DISCOVERY_RATE) & np.array(list(map(is_confirmed, evidence)))
    q_alone = q_values(list(map(smallest_p, evidence))) if any_corpus else np.ones_like(q)
    tested = [(each, column) for each in counts for column in range(each.usage.counts.shape[1])]
    random = np.random.default_rng(seed)
    lister = _Lister(tested, texts[0].language, top, examples, any_corpus, random)
    groups = list(map(lister.group, comparisons, np.where(everywhere, q, q_alone), everywhere))
    notes += _cautions(pairings, texts, families)
    return Contrast(list(types), len(tested), groups, list(lister.giveaways), notes)


def _read_texts(
    store: Store, corpora: str | Iterable[str], selection: Selection, needs_errors: bool
) -> list[Document]:
    with snapshot(store):
        texts = [text for text in documents(store, corpora, selection) if text.l1]
    if needs_errors:
        texts = [text for text in texts if annotated_errors(text) is not None]
        if not texts:
            raise NliError(
                "None of these texts has error annotations. The readers fce and fce-bea keep "
                "them, and so do M2 files. If an earlier nlitool imported FCE, import it again."
            )
        return texts
    for text in texts:
        text.text = unicodedata.normalize("NFC", text.text)
    return texts


def _texts_of(pairings: list[Pairing], texts: list[Document]) -> list[Document]:
    """The texts of the groups, with each writer's together."""
    cells = {cell for p in pairings for s in p.strata for cell in s.group | s.against}
    texts = sorted((text for text in texts if (text.corpus, text.l1) in cells), key=writer_of)
    languages = {text.language: text.corpus for text in texts}
    if len(languages) > 1:
        examples = " and ".join(f"{name} is in {language}" for language, name in languages.items())
        raise NliError(f"Name corpora of one language to compare: {examples}.")
    return texts


def _are_related(first: Stratum, second: Stratum, families: Mapping[str, str]) -> bool:
    """Whether the comparisons in two corpora may rest on the same writers."""
    shared = share_a_family(families[first.corpus], families[second.corpus])
    return bool(shared or first.against & second.against)


def _cautions(
    pairings: list[Pairing], texts: list[Document], families: Mapping[str, str]
) -> Iterator[str]:
    strata = [stratum for pairing in pairings for stratum in pairing.strata]
    if any(len({families[s.corpus] for s in pairing.strata}) == 1 for pairing in pairings):
        yield (
            "A comparison within one corpus, or one family of corpora, cannot tell transfer from "
            "topic. Check such a finding in a corpus from another source."
        )
    if borrowed := sorted({c for s in strata if s.borrows_natives for c, _ in s.against}):
        yield (
            f"The native speakers come from {', '.join(borrowed)}, so a difference from them may "
            "be one of genre or topic."
        )
    if unknown := sum(text.author is None for text in texts):
        yield (
            f"{unknown:,} texts have no known writer, and each counts as a writer. If some share "
            "one, the intervals are too narrow."
        )


class _Comparison:
    """A pairing's differences, with a row for each corpus and a column for each feature."""

    def __init__(
        self,
        pairing: Pairing,
        writers: list[Writer],
        counts: list[Counts],
        families: Mapping[str, str],
    ) -> None:
        def among(cells: set[tuple[str, str]]) -> Mask:
            return np.array([writer[:2] in cells for writer in writers])

        self.pairing = pairing
        self.related = np.array(
            [[_are_related(a, b, families) for b in pairing.strata] for a in pairing.strata]
        )
        self.groups = [among(stratum.group) for stratum in pairing.strata]
        self.references = [among(stratum.against) for stratum in pairing.strata]
        rows = [
            np.hstack([compare_rates(each.usage, group, reference) for each in counts])
            for group, reference in zip(self.groups, self.references, strict=True)
        ]
        self.difference = Difference(*np.stack(rows, axis=1))


@dataclass
class _Lister:
    """Ranks the features that pass, and names only as many as are listed."""

    features: list[tuple[Counts, int]]
    language: str
    top: int
    examples: int
    any_corpus: bool
    random: np.random.Generator
    giveaways: dict[str, None] = field(default_factory=dict)

    def group(self, comparison: _Comparison, q: Values, everywhere: Mask) -> GroupContrast:
        pairing = comparison.pairing
        overused, underused = (
            list(islice(self._ranked(comparison, sign, q, everywhere), self.top))
            for sign in (1, -1)
        )
        sizes = [
            GroupSizes(stratum.corpus, int(group.sum()), int(reference.sum()))
            for stratum, group, reference in zip(
                pairing.strata, comparison.groups, comparison.references, strict=True
            )
        ]
        return GroupContrast(pairing.l1s, pairing.against, sizes, overused, underused)

    def _ranked(
        self, comparison: _Comparison, sign: int, q: Values, everywhere: Mask
    ) -> Iterator[ContrastFeature]:
        z = sign * comparison.difference.z
        evidence = z.max(axis=0) if self.any_corpus else z.min(axis=0)
        passing = np.flatnonzero((q <= FALSE_DISCOVERY_RATE) & (z.max(axis=0) > -z.min(axis=0)))
        writers = comparison.groups if sign > 0 else comparison.references
        l1s = {l1 for s in comparison.pairing.strata for _, l1 in s.group | s.against}
        homelands = [find_homeland(require_l1(l1), self.language) for l1 in l1s - {self.language}]
        for feature in passing[np.argsort(-evidence[passing], kind="stable")]:
            counts = self.features[feature][0]
            found = self._occurrences(feature, writers)
            if not found:
                continue
            name = found[0][0]
            if counts.type == "word" and not all(any(map(str.isalnum, w)) for w in name.split()):
                continue
            if counts.type != ERROR and any(
                h.names_in(name) or h.script_in(name) for h in homelands
            ):
                self.giveaways[name] = None
                continue
            difference = Difference(*(array[:, feature] for array in comparison.difference))
            ratio, low, high = mean_ratio(
                difference.log_ratio, difference.margin, comparison.related
            )
            yield ContrastFeature(
                name,
                counts.type,
                "per 1,000 tokens" if counts.is_count else "mean of texts",
                ratio,
                low,
                high,
                float(q[feature]),
                bool(everywhere[feature]),
                list(_corpus_rates(difference, comparison.pairing)),
                [example for _, example in found[: self.examples]],
            )

    def _occurrences(self, feature: int, writers: list[Mask]) -> list[tuple[str, Example]]:
        """Named uses by different writers, from each corpus in turn."""
        counts, column = self.features[feature]
        users = counts.users(column)
        by_corpus = [self.random.permutation(users[mask[users]]) for mask in writers]
        wanted = max(self.examples, 1)
        in_turn = dict.fromkeys(
            rows[n] for n in range(wanted) for rows in by_corpus if n < len(rows)
        )
        found = (counts.example(column, writer) for writer in in_turn)
        return list(islice(filter(None, found), wanted))


def _corpus_rates(difference: Difference, pairing: Pairing) -> Iterator[CorpusRates]:
    for stratum, values in zip(pairing.strata, np.transpose(difference).tolist(), strict=True):
        rate, rate_against, log_ratio, margin, z = values
        ratio, low, high = np.exp([log_ratio, log_ratio - margin, log_ratio + margin]).tolist()
        yield CorpusRates(
            stratum.corpus, rate, rate_against, ratio, low, high, float(two_sided_p(z))
        )
