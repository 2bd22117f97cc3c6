"""Choosing the texts of an earlier score again, from what it recorded of its protocol."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.evaluation.options import Protocol
from nlitool.evaluation.pairs import Pair
from nlitool.evaluation.partition import Partition
from nlitool.evaluation.pool import Pool, find_parts

PAIR_FACTS = ("division", "whole_test", "l1s", "train_size")


def description_of(
    train: Sequence[str], test: str, setting: str, protocol: Mapping[str, Any]
) -> dict[str, Any]:
    """All that `partition_from` needs, as JSON or TOML values."""
    rules = {name: protocol.get(name) for name in Protocol().rules()}
    rules["prior"] = rules["prior"] if protocol["prior_given"] else None
    facts: dict[str, Any] = {"train": list(train), "test": test, "setting": setting}
    facts |= {name: protocol[name] for name in (*PAIR_FACTS, "selection")}
    facts["rules"] = {name: rule for name, rule in rules.items() if rule not in (None, [])}
    return {name: fact for name, fact in facts.items() if fact not in (None, [], {})}


def parts_named(description: Mapping[str, Any]) -> list[str]:
    rules = description["rules"]
    adapted_on = [rules["adapt_on"]] if "adapt_on" in rules else []
    return [*description["train"], description["test"], *adapted_on, *rules.get("background", ())]


def partition_from(
    store: Store,
    description: Mapping[str, Any],
    renamed: Callable[[str], str] = str,
) -> Partition:
    """`renamed` gives this store's name for a corpus, or some of its splits, in the description."""
    rules, division = dict(description["rules"]), description["division"]
    rules["background"] = [renamed(name) for name in rules.get("background", ())]
    rules["adapt_on"] = renamed(rules["adapt_on"]) if "adapt_on" in rules else None
    train = find_parts(store, [renamed(name) for name in description["train"]])
    pair = Pair(
        train=tuple(train if division == "none" else train[1:]),
        test=find_parts(store, renamed(description["test"]))[0],
        setting=description["setting"],
        division=division,
        whole_test=description["whole_test"],
        l1s=tuple(description.get("l1s", ())),
        adapt_on=next(iter(find_parts(store, rules["adapt_on"] or ())), None),
    )
    selection = Selection(**description.get("selection", {}))
    pool = Pool.load(store, pair.parts, selection, rules["background"])
    whole, size = Partition(pool, pair, Protocol(**rules)), description.get("train_size")
    return whole.sampled(size) if size else whole
