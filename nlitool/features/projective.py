"""Reshaping dependencies so that every head and its dependents cover an unbroken run of words."""

import numpy as np

from nlitool.features.column import Places

DEEPEST = 30


def projective(heads: Places) -> tuple[list[list[int]], list[int]]:
    """Each token's dependents in order, and the roots.

    A dependent that other words cut off from its head moves up, as does one nested too deep.
    """
    heads, places = heads.copy(), np.arange(len(heads))
    depths, above = np.zeros_like(heads), places
    for _ in range(DEEPEST):
        depths += heads[above] != above
        above = heads[above]
    while (too_deep := (depths == DEEPEST) & (depths[heads] == DEEPEST)).any():
        heads[too_deep] = heads[heads[too_deep]]

    head, first, last = heads.tolist(), places.tolist(), places.tolist()
    dependents: list[list[int]] = [[] for _ in head]
    roots: list[int] = []
    for token in np.argsort(-depths, kind="stable").tolist():
        above_it = roots if head[token] == token else dependents[head[token]]
        if own := dependents[token]:
            own.sort()
            kept: list[int] = []
            for dependent in reversed(own):
                if last[dependent] == first[token] - 1:
                    first[token] = first[dependent]
            for dependent in own:
                if first[dependent] == last[token] + 1:
                    last[token] = last[dependent]
                (kept if first[token] <= dependent <= last[token] else above_it).append(dependent)
            dependents[token] = kept
        above_it.append(token)
    return dependents, sorted(roots)
