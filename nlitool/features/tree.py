"""Phrase-structure trees, and reading them from brackets."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora.errors import NliError

ROOT = "ROOT"
ROOT_LABELS = frozenset({"", "ROOT", "TOP", "S1"})
DEEPEST = 200
PARTS = re.compile(r"[()]|[^\s()]+")
FUNCTION_TAG = re.compile(r"(?<=[A-Z])[-=][-=\w]+$")
ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


class Tree(NamedTuple):
    """A phrase has children, and a tag has a word. In a fragment, a slot has neither."""

    label: str
    children: Sequence["Tree"] = ()
    word: str = ""

    def __str__(self) -> str:
        inside = self.word or " ".join(map(str, self.children))
        return f"({self.label} {inside})" if inside else self.label

    def production(self) -> str:
        return f"({self.label} {self.word or ' '.join([child.label for child in self.children])})"

    def nodes(self) -> list["Tree"]:
        """This node and all below it, level by level."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    def leaves(self) -> list["Tree"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def read_brackets(text: str, path: Path) -> Iterator[tuple[Tree, slice]]:
    """Each outermost bracket as a tree, with its place in the text. What lies between is skipped.

    Bare strings are a tag's word where they stand alone, and slots otherwise.
    """

    def fault(problem: str, place: int) -> NliError:
        line = text.count("\n", 0, place) + 1
        return NliError(f"{path}, line {line}: {problem}. Write trees as (NP (DT the) (NN cat)).")

    stack: list[list[Tree | str]] = []
    start = 0
    for part in PARTS.finditer(text):
        if part[0] == "(":
            start = start if stack else part.start()
            stack.append([])
            if len(stack) > DEEPEST:
                raise fault(f"this tree is unclosed, or over {DEEPEST} levels deep", start)
        elif part[0] != ")":
            if stack:
                stack[-1].append(part[0])
        elif not stack:
            raise fault("a bracket closes that was never opened", part.start())
        elif tree := _node(stack.pop()):
            if stack:
                stack[-1].append(tree)
            else:
                yield tree, slice(start, part.end())
    if stack:
        raise fault("this tree is never closed", start)


def _node(parts: list[Tree | str]) -> Tree | None:
    """Treebank extras go: function tags, and traces with the phrases that hold nothing else."""
    label, *rest = parts if parts and isinstance(parts[0], str) else ["", *parts]
    if label == "-NONE-" or not parts:
        return None
    name = ROOT if label in ROOT_LABELS else FUNCTION_TAG.sub("", str(label))
    if len(rest) == 1 and isinstance(rest[0], str):
        return Tree(name, (), rest[0])
    return Tree(name, [Tree(part) if isinstance(part, str) else part for part in rest])
