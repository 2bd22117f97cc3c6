"""Context-free productions, which are also the local trees: whole, or with a wild card."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nlitool.features.batch import Batch
from nlitool.features.findings import Findings, Named
from nlitool.features.tree import Tree, collector_paused
from nlitool.features.treebank import trees_of

MOST_BESIDE_WILD_CARD = 6


def productions(batch: Batch, lexical: bool = False, trees: Path | None = None) -> Findings:
    """Trees of depth one, such as (S NP VP .). With `lexical`, also those like (NN fact)."""
    return count_at_nodes(
        batch, trees, lambda node: [node.production()] if lexical or node.children else []
    )


def wildcard_productions(batch: Batch, trees: Path | None = None) -> Findings:
    """How productions start and end: (S NP VP *) is any S that starts with NP and VP."""

    def at(node: Tree) -> Iterator[str]:
        labels = [child.label for child in node.children]
        for kept in range(1, min(len(labels), MOST_BESIDE_WILD_CARD) + 1):
            yield f"({node.label} {' '.join(labels[:kept])} *)"
            yield f"({node.label} * {' '.join(labels[-kept:])})"

    return count_at_nodes(batch, trees, at)


@collector_paused()
def count_at_nodes(batch: Batch, trees: Path | None, at: Callable[[Tree], Iterable[str]]) -> Named:
    return Named(
        [
            Counter([name for tree in text for node in tree.nodes() for name in at(node)])
            for text in trees_of(batch, trees)
        ]
    )
