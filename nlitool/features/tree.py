"""Phrase-structure trees, and reading them from brackets."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


@contextmanager
def collector_paused() -> Iterator[None]:
    """Trees are many objects with no cycles, and looking for cycles would double their cost."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_brackets(text: str, path: Path) -> Iterator[tuple[Tree, slice]]:
    """Each outermost bracket as a tree, with its place in the text. What lies between is skipped.

    Bare strings are a tag's word where they stand alone, and slots otherwise.
    """
    stack: list[list[Tree | str | None]] = []
    start = 0
    for part in PARTS.finditer(text):
        if part[0] == "(":
            start = start if stack else part.start()
            stack.append([])
            if len(stack) > DEEPEST:
                raise fault(path, text, start, f"this tree is unclosed or over {DEEPEST} deep")
        elif part[0] != ")":
            if stack:
                stack[-1].append(part[0])
        elif not stack:
            raise fault(path, text, part.start(), "a bracket closes that was never opened")
        else:
            tree = _node(stack.pop())
            if stack:
                stack[-1].append(tree)
            elif tree:
                yield tree, slice(start, part.end())
    if stack:
        raise fault(path, text, start, "this tree is never closed")


def fault(path: Path, text: str, place: int, problem: str) -> NliError:
    line = text.count("\n", 0, place) + 1
    return NliError(f"{path}, line {line}: {problem}. Write trees as (NP (DT the) (NN cat)).")


def _node(parts: list[Tree | str | None]) -> Tree | None:
    """Treebank extras go: function tags, and traces with the phrases that hold nothing else."""
    label, rest = (parts[0], parts[1:]) if parts and isinstance(parts[0], str) else ("", parts)
    if label == "-NONE-" or ((rest or not label) and not any(rest)):
        return None
    name = ROOT if label in ROOT_LABELS else FUNCTION_TAG.sub("", label)
    if len(rest) == 1 and isinstance(rest[0], str):
        return Tree(name, (), rest[0])
    return Tree(name, [Tree(part) if isinstance(part, str) else part for part in rest if part])
