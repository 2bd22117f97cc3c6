"""Dependencies: single ones, chains of two, and heads with all their dependents."""

from operator import methodcaller

import numpy as np

from nlitool.features.batch import Batch, Tokens
from nlitool.features.column import Column, Mask, Places
from nlitool.features.findings import Findings
from nlitool.features.keys import offsets_of
from nlitool.features.token_ngrams import words_of
from nlitool.features.tuples import Tuples

# The CoNLL-2009 functions, which the MATE parser gives, and spaCy's relations for each.
FUNCTIONS = {
    "SBJ": "nsubj nsubjpass csubj csubjpass expl",
    "OBJ": "dobj dative ccomp",
    "PRD": "attr acomp",
    "OPRD": "oprd xcomp",
    "NMOD": "det predet poss amod compound nmod nummod relcl",
    "APPO": "appos acl",
    "PMOD": "pobj pcomp",
    "ADV": "advmod advcl npadvmod neg prep",
    "LGS": "agent",
    "VC": "aux auxpass",
    "SUB": "mark",
    "COORD": "cc",
    "CONJ": "conj",
    "PRT": "prt",
    "PRN": "parataxis",
    "SUFFIX": "case",
}
FUNCTION_OF = {name: function for function, names in FUNCTIONS.items() for name in names.split()}
ADVERBIAL_UNDER = {"NMOD": ("NN", "PRP", "CD", "DT"), "AMOD": ("JJ", "RB")}


def dependencies(batch: Batch, lowercase: bool = False) -> Findings:
    """Relation, head and dependent for each token. A root is its own head."""
    tokens = batch.tokens
    heads = tokens.head_word.map(str.lower) if lowercase else tokens.head_word
    columns = [tokens.relation, heads, words_of(batch, lowercase)]
    return Tuples.of_columns(tokens, np.arange(len(heads)), columns, _spell_arc)


def lemma_dependencies(batch: Batch) -> Findings:
    return _typed(batch.tokens, batch.tokens.lemma.map(str.lower))


def pos_dependencies(batch: Batch) -> Findings:
    return _typed(batch.tokens, batch.tokens.tag)


def dependency_chains(batch: Batch, lowercase: bool = False) -> Findings:
    """Three words linked by two relations: a word, its dependent, and that one's dependent."""
    tokens, words = batch.tokens, words_of(batch, lowercase)
    head, linked = tokens.head, is_dependent(tokens)
    columns = [words[head[head]], tokens.relation[head], words[head], tokens.relation, words]
    anchors = np.flatnonzero(linked & linked[head])
    return Tuples.of_columns(
        tokens, anchors, columns, lambda items: "{} -{}-> {} -{}-> {}".format(*items)
    )


def word_dependencies(batch: Batch, lowercase: bool = True) -> Findings:
    """A head and all its dependents, in the order of the sentence."""
    words = words_of(batch, lowercase)
    return _families(batch.tokens, words, words)


def function_dependencies(batch: Batch, lowercase: bool = True) -> Findings:
    """A head and the grammatical functions of all its dependents, in the order of the sentence."""
    tokens = batch.tokens
    functions = tokens.relation.map(lambda relation: FUNCTION_OF.get(relation, "DEP"))
    adverbial = functions.test("ADV".__eq__)
    for function, tags in ADVERBIAL_UNDER.items():
        under = tokens.tag.test(methodcaller("startswith", tags))[tokens.head]
        constant = Column([function], np.zeros_like(tokens.head))
        functions = functions.replaced(adverbial & under, constant)
    return _families(tokens, words_of(batch, lowercase), functions)


def is_dependent(tokens: Tokens) -> Mask:
    """All tokens but roots and punctuation."""
    return (tokens.head != np.arange(len(tokens.head))) & tokens.relation.test("punct".__ne__)


def _spell_arc(items: list[str]) -> str:
    return "{}({}, {})".format(*items)


def _typed(tokens: Tokens, column: Column) -> Tuples:
    columns = [tokens.relation, column[tokens.head], column]
    return Tuples.of_columns(tokens, np.flatnonzero(is_dependent(tokens)), columns, _spell_arc)


def _families(tokens: Tokens, as_head: Column, as_dependent: Column) -> Tuples:
    dependents: Places = np.flatnonzero(is_dependent(tokens))
    heads, sizes = np.unique(tokens.head[dependents], return_counts=True)
    members = np.concatenate([heads, dependents])
    order = np.lexsort([members, np.concatenate([heads, tokens.head[dependents]])])
    items = (as_head[heads] + as_dependent[dependents])[order]
    return Tuples(tokens, heads, items, offsets_of(sizes + 1), lambda row: f"({', '.join(row)})")
