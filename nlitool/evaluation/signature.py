"""The line that tells two people whether their numbers are comparable."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np

from corpora.document import ENGLISH
from nlitool.evaluation.partition import DEFAULT_FOLDS, Partition
from nlitool.evaluation.pool import Part, Pool
from nlitool.systems.recipes.loading import dotted
from nlitool.systems.recipes.recipe import Recipe
from nlitool.systems.system import Rows
from nlitool.version import __version__


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_spelled(item)}" for key, item in value.items()) or "default"
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def sign(recipe: Recipe, **facts: object) -> str:
    """What a system's identity has beyond its settings, such as versions, is spelled out too."""
    versions = recipe.system.versions(str(facts.get("language", ENGLISH)))
    fields = {"recipe": f"{recipe.name.split()[0]}#{recipe.hash}", **facts}
    fields |= {"parser": "none", **versions, "version": __version__}
    return "|".join(f"{name}:{_spelled(v).replace('|', '/')}" for name, v in fields.items())


def background_facts(pool: Pool, background: Mapping[Part, Rows]) -> dict[str, object]:
    """The signature's field for the very texts of a background, if there is one."""
    signed = []
    for part, rows in background.items():
        hashes = "".join(document.text_hash for document in pool.documents_at(rows))
        signed.append(f"{part.corpus.source}#{hashlib.sha256(hashes.encode()).hexdigest()[:12]}")
    return {"background": signed} if signed else {}


def family_facts(recipe: Recipe, partition: Partition) -> dict[str, object]:
    """The training corpora's families, where two share one or a setting names one, as join_only."""
    families = [part.corpus.family for part in partition.pair.trained_on]
    lists = (
        value for value in dotted(recipe.settings()).values() if isinstance(value, list | tuple)
    )
    named = {str(item) for value in lists for item in value}
    if named.isdisjoint(families) and len(set(families)) == len(families):
        return {}
    return {"families": [name if name in named else families.index(name) for name in families]}


def partition_facts(partition: Partition, is_adapted: bool) -> dict[str, object]:
    """A score's signature but for its system. It holds no name that a user chose for a corpus."""
    pool, pair, protocol = partition.pool, partition.pair, partition.protocol

    def signed(parts: Iterable[Part]) -> list[str]:
        return [f"{part.corpus.source}#{pool.fingerprint(part)}" for part in parts]

    signed_apart = ("seed", "prior", "background", "folds", "adapt_on")
    rules = {k: v for k, v in protocol.unusual_rules().items() if k not in signed_apart}
    if pair.division != "none":
        rules["folds"] = protocol.folds or DEFAULT_FOLDS
    if pair.adapt_on:
        rules["adapt_on"] = signed([pair.adapt_on])
    if pair.train_size:
        rules["train_size"] = len(partition.folds[0].train)
    language = pair.test.corpus.language
    return {
        "train": signed(pair.trained_on),
        "test": signed([pair.test]),
        **({} if language == ENGLISH else {"language": language}),
        **background_facts(pool, partition.background),
        "selection": pool.selection.settings() | ({"l1s": pair.l1s} if pair.l1s else {}),
        "protocol": f"{pair.setting},{_spelled(rules)}" if rules else pair.setting,
        **({} if pair.division == "none" else {"folds": pair.division}),
        "sides": texts_hash(partition),
        "prior": partition.prior if is_adapted else "none",
        "seed": protocol.seed,
    }


def texts_hash(partition: Partition) -> str:
    """Of the very texts in each set of each fold, and of which among them share a writer."""
    pool, digest = partition.pool, hashlib.sha256()
    for fold in partition.folds:
        for rows in (fold.train, fold.test, fold.adapted_on):
            _, firsts, writers = np.unique(
                pool.writers[rows], return_index=True, return_inverse=True
            )
            digest.update(
                np.r_[len(rows), pool.checksums[rows], firsts[writers]].astype("<i8").data
            )
    return digest.hexdigest()[:8]
