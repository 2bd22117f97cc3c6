"""Splitting, joining and thinning a selection on its way out."""

import logging
import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from corpora.document import Document
from corpora.errors import UsageError
from corpora.namesakes import writer_identities
from corpora.sampling import cap, join_short, writer_folds
from corpora.selection import parse_pairs, split_names
from corpora.store.selected import Outline, Selected
from corpora.text import text_hash

log = logging.getLogger("nlitool")

USUAL_SPLITS = {2: ("train", "test"), 3: ("train", "dev", "test")}
EXAMPLE = "80,10,10 or train=80,test=20"


def parse_splits(splits: str | Mapping[str, float]) -> dict[str, float]:
    """Named shares, from a mapping or from text like `EXAMPLE`. The shares need not sum to 1."""
    named: Mapping[str, str | float]
    if not isinstance(splits, str):
        named = splits
    elif len(parts := split_names(splits.replace("/", ","))) in USUAL_SPLITS and "=" not in splits:
        named = dict(zip(USUAL_SPLITS[len(parts)], parts, strict=True))
    elif len(named := parse_pairs(",".join(parts), "`splits=`", EXAMPLE)) < len(parts):
        raise UsageError(f"`splits=` names a split twice in {splits!r}. Write {EXAMPLE}.")
    try:
        shares = {name: float(str(share).rstrip("%")) for name, share in named.items()}
    except ValueError:
        shares = {"": math.nan}
    if shares and not (min(shares.values()) >= 0 < sum(shares.values()) < math.inf):
        raise UsageError(f"`splits=` needs positive shares, not {splits!r}. Write {EXAMPLE}.")
    return {name: share for name, share in shares.items() if share}


@dataclass(frozen=True)
class Arrangement:
    """The steps, in the order in which they are taken. The default takes none."""

    splits: Mapping[str, float] = field(default_factory=dict)
    join: int | None = None
    cap: int | None = None
    balance: bool = False
    seed: int = 0

    def settings(self) -> dict[str, object]:
        """The steps asked for, with the seed if there are any."""
        steps = {name: value for name, value in vars(self).items() if value and name != "seed"}
        return steps | {"seed": self.seed} if steps else {}


def arrange(selected: Selected, arrangement: Arrangement) -> list[list[Outline]]:
    """The texts to export, each as the stored documents that it is joined from."""
    outlines = _split(selected, arrangement) if arrangement.splits else selected.outlines()
    groups = _join(outlines, arrangement.join or 0, arrangement.seed)
    return _thin(groups, arrangement) if arrangement.cap or arrangement.balance else groups


def read_group(selected: Selected, group: list[Outline]) -> Document:
    members = [selected.document(outline.number) for outline in group]
    document = _joined(members) if len(members) > 1 else members[0]
    document.split = group[0].split
    return document


def _split(selected: Selected, arrangement: Arrangement) -> list[Outline]:
    from corpora.overlap import links, sketch

    # This takes the most memory, so it comes before the outlines are read.
    ties = [link[:2] for link in links(sketch(document.text for document in selected))]
    outlines = selected.outlines()
    if unknown := sum(outline.author is None for outline in outlines):
        log.warning(f"{unknown:,} texts have no known writer, so a writer may be in two splits.")
    if replaced := sum(outline.split is not None for outline in outlines):
        log.warning(f"The new splits replace the corpus's own on {replaced:,} texts.")
    names, shares = zip(*arrangement.splits.items(), strict=True)
    l1s = [outline.l1 for outline in outlines]
    parts = writer_folds(l1s, _inseparable(outlines, ties), shares, arrangement.seed)
    return [o._replace(split=names[part]) for o, part in zip(outlines, parts, strict=True)]


def _inseparable(outlines: list[Outline], ties: list[tuple[int, int]]) -> list[int]:
    """A number for each text, shared by those that a writer or an overlap ties together."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(outlines)))
    for writers in ([outline.author for outline in outlines], writer_identities(outlines)):
        firsts: dict[Hashable, int] = {}
        for index, writer in enumerate(writers):
            if writer and firsts.setdefault(writer, index) != index:
                groups.merge(firsts[writer], index)
    for tie in ties:
        groups.merge(*tie)
    return [groups[index] for index in range(len(outlines))]


def _join(outlines: list[Outline], minimum: int, seed: int) -> list[list[Outline]]:
    if not minimum:
        return [[outline] for outline in outlines]
    # Texts with no label may differ in L1, so each stays alone.
    keys: list[Hashable] = [(o.corpus, o.l1 or o.number, o.split) for o in outlines]
    tokens = [outline.tokens for outline in outlines]
    groups = join_short(keys, tokens, minimum, seed)
    if short := sum(sum(tokens[index] for index in group) < minimum for group in groups):
        log.warning(f"{short:,} texts stay under {minimum:,} tokens, with nothing left to join.")
    return [[outlines[index] for index in group] for group in groups]


def _thin(groups: list[list[Outline]], arrangement: Arrangement) -> list[list[Outline]]:
    most = arrangement.cap or len(groups)
    if arrangement.balance:
        labelled = [group for group in groups if group[0].l1]
        if unlabelled := len(groups) - len(labelled):
            log.warning(f"Left out {unlabelled:,} texts with no L1, which cannot be balanced.")
        groups = labelled
        counts = Counter(group[0].l1 for group in groups)
        if counts and counts[rarest := min(counts, key=counts.__getitem__)] < most:
            most = counts[rarest]
            log.info(f"Balanced to the {most:,} texts of {rarest}; `l1s=` leaves rare L1s out.")
    l1s, splits = [group[0].l1 for group in groups], [group[0].split or "" for group in groups]
    return [groups[index] for index in cap(l1s, most, arrangement.seed, splits)]


def _joined(members: list[Document]) -> Document:
    """One document of several, which keeps what they all agree on."""
    first, text = members[0], "\n\n".join(member.text for member in members)
    joined = Document(first.corpus, f"{first.id}+{len(members) - 1}", text, first.l1, first.l1_code)
    for name in ("l1_label", "author", "prompt", "proficiency"):
        if len({getattr(member, name) for member in members}) == 1:
            setattr(joined, name, getattr(first, name))
    joined.family, joined.language = first.family, first.language
    bases = {member.l1_basis for member in members}
    joined.l1_basis = min(bases - {joined.l1_basis} or bases)
    joined.tokens, joined.text_hash = sum(member.tokens for member in members), text_hash(text)
    joined.flags = tuple(sorted({flag for member in members for flag in member.flags}))
    joined.metadata = {"joined": [member.id for member in members]}
    return joined
