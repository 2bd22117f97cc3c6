"""Made-up text in which no two seeds share a passage."""

import random

WORDS = (  # noqa: SIM905
    "the a of and to in it is was we they my our went saw made took think like very quite because "
    "but when then house river school teacher friend train garden music dinner window market "
    "morning winter story letter small green happy tired quiet early slowly often never"
).split()


def prose(seed, words):
    return " ".join(random.Random(seed).choices(WORDS, k=words))
