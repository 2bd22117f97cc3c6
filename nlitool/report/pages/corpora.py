"""The reports of `stats` and `audit`, and the sections on the data that other reports share."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from corpora.document import ENGLISH
from corpora.readers.registry import card_for
from corpora.store.corpus import Corpus
from nlitool.analysis.auditing.audit import Audit
from nlitool.analysis.auditing.giveaways import FEWEST_TEXTS
from nlitool.analysis.auditing.texts import percent
from nlitool.analysis.stats import Stats
from nlitool.report.charts import Estimate, bars, dots
from nlitool.report.citations import bibtex
from nlitool.report.page import Figure, Page, Paste, Section
from nlitool.report.table import Table
from nlitool.report.tables.analysis import corpus_table, group_table, token_table
from nlitool.report.tables.auditing import check_tables

L1S_DRAWN = 30
INTRODUCTIONS = {
    "sources": "A score between two corpora from one source is no cross-corpus score.",
    "duplicates": (
        "A model can remember a test text that it was also trained on. Case, spacing and "
        "punctuation are ignored. Two texts are near duplicates, or one contains the other, when "
        "at least 35% of the shorter one's passages are in the longer."
    ),
    "writers": "A model can recognise a writer instead of a first language.",
    "giveaways": (
        "A text that names its writer's country, language, people or main cities, or holds the "
        "script of the L1, can be classified without any knowledge of learner language."
    ),
    "confounds": (
        "Where prompt, proficiency or length predicts the L1, a model tested within that corpus "
        "gets credit for recognising them."
    ),
}


def stats_page(stats: Stats) -> Page:
    headlines = [
        (f"{sum(count.documents for count in stats.totals):,}", "documents"),
        (f"{sum(count.tokens for count in stats.totals):,}", "tokens"),
        (f"{len({count.values[0] for count in stats.l1s} - {None}):,}", "first languages"),
    ]
    sections = [
        Section("Corpora", warnings=stats.notes, tables=[corpus_table(stats)]),
        tokens_section(stats),
        Section("Groups", tables=[group_table(stats)]),
        sources_section(stats.corpora),
    ]
    return Page("Corpus statistics", names_of(stats.corpora), headlines, sections)


def names_of(corpora: Iterable[Corpus]) -> str:
    return ", ".join(corpus.name for corpus in corpora)


def tokens_section(stats: Stats) -> Section:
    meaning = "A token is a run of characters between white space."
    if any(corpus.language != ENGLISH for corpus in stats.corpora):
        meaning += " In a script that has no spaces, each character is a token."
    section = Section("Tokens by L1", meaning)
    if tokens := stats.tokens():
        drawn = dict(list(tokens.items())[:L1S_DRAWN])
        which = f"the {L1S_DRAWN} largest of {len(tokens)} L1s" if drawn != tokens else "each L1"
        section.figures = [Figure("tokens-by-l1", f"Tokens in {which}.", bars(drawn, "Tokens"))]
        section.tables = [token_table(stats)]
    return section


def sources_section(corpora: list[Corpus]) -> Section:
    cards = [(corpus.name, card_for(corpus.source)) for corpus in corpora]
    rows = [(name, card.title, card.licence) for name, card in cards]
    cited = bibtex(corpus.source for corpus in corpora)
    return Section(
        "Sources",
        tables=[Table("Licences", ["Corpus", "Source", "Licence"], rows)],
        pastes=[Paste("Citations in BibTeX", cited, code=True)] if cited else [],
    )


def audit_page(audit: Audit, texts: bool) -> Page:
    rows = audit.giveaways
    giving_away = percent(sum(row.either for row in rows), sum(row.texts for row in rows) or 1)
    headlines = [
        (f"{audit.documents:,}", "documents"),
        (f"{len(audit.warnings):,}", "warnings"),
        (f"{sum(len(group.members) for group in audit.duplicates.groups):,}", "texts that overlap"),
        (f"{giving_away:.0f}%", "name their L1 or hold its script"),
    ]
    figures = {"giveaways": _giveaway_figures(audit), "confounds": _confound_figures(audit)}
    sections = [
        Section(
            name.capitalize(),
            " ".join([INTRODUCTIONS[name], *(audit.notes if name == "giveaways" else [])]),
            warnings,
            verdict="" if warnings else "No warning.",
            figures=figures.get(name, []),
            tables=check_tables(audit, name, texts),
        )
        for name, warnings in audit.checks.items()
    ]
    return Page("Corpus audit", names_of(audit.corpora), headlines, sections, quotes=texts)


def _giveaway_figures(audit: Audit) -> list[Figure]:
    figures = []
    drawn = [row for row in audit.giveaways if row.texts >= FEWEST_TEXTS]
    reach = max((percent(row.either, row.texts) for row in drawn), default=0)
    for corpus, rows in groupby(drawn, attrgetter("corpus")):
        shares = {
            row.l1: {
                "names": percent(row.names, row.texts),
                "script alone": percent(row.either - row.names, row.texts),
            }
            for row in sorted(rows, key=lambda row: -row.either / row.texts)
        }
        if any(any(share.values()) for share in shares.values()):
            caption = f"Giveaways in {corpus}, for the L1s with at least {FEWEST_TEXTS} texts."
            drawing = bars(shares, "% of texts", reach, width=3)
            figures.append(Figure(f"giveaways-{corpus}", caption, drawing))
    return figures


def _confound_figures(audit: Audit) -> list[Figure]:
    if not (rows := audit.confounds):
        return []
    drawing = dots(
        [f"{row.corpus}: {row.predictor}" for row in rows],
        {"Balanced accuracy": [Estimate(row.balanced_accuracy) for row in rows]},
        [row.chance for row in rows],
        "Percent",
    )
    return [Figure("confounds", "How well one fact about a text predicts its L1.", drawing)]
