"""Telling what a table's columns hold, from their names and their first rows."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from corpora.l1 import find_l1, macrolanguage

FILE_NAMES = "filename file_name file path file_path"
# In order of preference. Names are compared without their spaces and underscores.
USUAL_NAMES = {
    "text": "text essay essay_text full_text original_text raw_text content body response answer "
    "writing entry post document sentence tweet texts",
    "l1": "l1 native_language first_language mother_tongue native_lang l1_name l1_code l1_language "
    "mother_language llanguage",
    "id": "id doc_id document_id text_id essay_id answer_id writing_id post_id entry_id file_id "
    + FILE_NAMES,
    "author": "author author_id writer writer_id user_id learner_id student_id speaker_id anon_id "
    "participant_id test_taker_id user username user_name learner student speaker participant",
    "prompt": "prompt prompt_id essay_prompt topic task",
    "proficiency": "proficiency cefr cefr_level level score_level",
    "split": "split partition",
    "date": "date",
    "url": "url link",
    "l1_label": "l1_label",
    "l1_basis": "l1_basis",
    "flags": "flags",
    "metadata": "metadata",
}
VAGUE_L1_NAMES = "native language lang label labels class"
# The column keys by which a header is told from a title.
HEADER_WORDS = {word for names in (*USUAL_NAMES.values(), VAGUE_L1_NAMES) for word in names.split()}
HEADER_WORDS |= {word.replace("_", "") for word in HEADER_WORDS}
MENTIONS_L1 = re.compile(r"(^|_)(l1|native_lang(uage)?|first_lang(uage)?|mother_tongue)s?(_|$)")
NAMES_A_PERSON = re.compile(
    r"(^|_)(student|learner|writer|author|user|participant|speaker|candidate|person|pupil|subject"
    r"|informant|respondent|examinee|taker)_?(id|no|nr|num|number|code|name|key|ref|hash|$)s?$"
    r"|^((full|first|last|sur|nick)_?)?name$|^(e_?mail|pseudonym|[psu]id)$"
)
NO_VALUE = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-", "?"}
NO_VALUE |= {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
PROSE_CHARACTERS = 40

log = logging.getLogger("nlitool")

Survey = Mapping[str, Sequence[str]]
"""The first cells of each column, by its key."""


def named_like(names: str, keys: Iterable[str]) -> list[str]:
    by_letters = {key.replace("_", ""): key for key in keys}
    return [by_letters[name] for name in names.replace("_", "").split() if name in by_letters]


def candidates(survey: Survey, names: Mapping[str, str]) -> dict[str, list[str]]:
    """For each field, the columns that could be meant. More than one means that it is unclear."""
    named = {field: named_like(spellings, survey) for field, spellings in names.items()}
    claimed = {key for keys in named.values() for key in keys}
    unclaimed = [key for key in survey if key not in claimed]
    found = {field: keys[:1] for field, keys in named.items()}
    found["text"] = _text_candidates(survey, named["text"], unclaimed)
    found["l1"] = _l1_candidates(survey, named["l1"], unclaimed)
    for field in ("author", "prompt", "proficiency", "split"):
        if field == "author" or field not in named[field]:
            filled = [key for key in named[field] if _filled(survey[key])] or named[field][:1]
            found[field] = _differing(survey, filled, _group_alike)
    return {field: keys for field, keys in found.items() if keys}


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip() not in NO_VALUE]


def _differing(
    survey: Survey, keys: list[str], agree: Callable[[Sequence[str], Sequence[str]], bool]
) -> list[str]:
    """The first column, and those that would give another result."""
    return keys[:1] + [key for key in keys[1:] if not agree(survey[keys[0]], survey[key])]


def _group_alike(first: Sequence[str], second: Sequence[str]) -> bool:
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def _holds_words(cells: Sequence[str]) -> bool:
    """As opposed to numbers, codes, addresses and JSON."""
    words = (cell.strip() for cell in cells if not cell.startswith(("[", "{")))
    return any(" " in cell or not cell.isascii() for cell in words)


def _text_candidates(survey: Survey, named: list[str], unclaimed: list[str]) -> list[str]:
    keys = [key for key in named if _holds_words(survey[key])] or named[:1]
    if not keys:
        return []

    def variety(key: str) -> int:
        """The characters in a column's distinct cells, of which a repeated prompt has few."""
        return sum(map(len, set(survey[key])))

    least = max(2 * variety(keys[0]), PROSE_CHARACTERS * len(survey[keys[0]]))
    keys += [key for key in unclaimed if variety(key) > least and _holds_words(survey[key])]
    return _differing(survey, keys, lambda first, second: first == second)


def _holds_languages(cells: Sequence[str], shortest: int = 1) -> bool:
    labels = _filled(cells)
    return 2 * sum(shortest <= len(x) < 60 and bool(find_l1(x)) for x in labels) > len(labels)


def _same_languages(first: Sequence[str], second: Sequence[str]) -> bool:
    pairs = ((find_l1(one), find_l1(other)) for one, other in zip(first, second, strict=True))
    return all(macrolanguage(one) == macrolanguage(other) for one, other in pairs if one and other)


def _l1_candidates(survey: Survey, named: list[str], unclaimed: list[str]) -> list[str]:
    named = named or [
        key for key in unclaimed if MENTIONS_L1.search(key) and _holds_languages(survey[key])
    ]
    vague = [] if named else named_like(VAGUE_L1_NAMES, survey)
    keys = [key for key in named or vague if _holds_languages(survey[key])] or (named or vague)[:1]
    if vague:
        # "no" and "it" are codes too, so a column of any other name must spell its languages out.
        keys += [key for key in unclaimed if key not in keys and _holds_languages(survey[key], 4)]
    return _differing(survey, keys, _same_languages)


class WriterSearch:
    """Finds the columns that look like a writer's id: by their name, or because they have many
    values that recur, each with one L1."""

    FEWEST_WRITERS, LONGEST_ID, MOST_CLASHES = 5, 80, 0.05

    def __init__(self, keys: Sequence[str]) -> None:
        self._by_name = [key for key in keys if NAMES_A_PERSON.search(key)]
        self._l1s: dict[str, dict[str, str]] = {key: {} for key in keys}
        self._repeats: Counter[str] = Counter()
        self._clashes: dict[str, int] = defaultdict(int)

    def see(self, cells: Mapping[str, str], label: str) -> None:
        for key, l1s in list(self._l1s.items()):
            value = cells.get(key, "")
            if value in NO_VALUE:
                continue
            if value not in l1s:
                l1s[value] = label
            else:
                self._repeats[key] += 1
                self._clashes[key] += l1s[value] != label
            is_hopeless = self._clashes[key] > 20 + self.MOST_CLASHES * self._repeats[key]
            if is_hopeless or len(value) > self.LONGEST_ID:
                del self._l1s[key]

    def warn(self, place: str) -> None:
        if keys := dict.fromkeys(self._by_name + list(filter(self._tracks_l1, self._l1s))):
            log.warning(
                f"{place}: no column was taken for the writer, but {' or '.join(map(repr, keys))} "
                "looks like one. If it is, import again with `author_column=`. Without it, one "
                "writer can be in both the training and the test set, which makes scores too high."
            )

    def _tracks_l1(self, key: str) -> bool:
        writers, labels = len(self._l1s[key]), len(set(self._l1s[key].values()))
        return (
            labels > 1
            and writers >= max(self.FEWEST_WRITERS, 2 * labels)
            and self._repeats[key] >= writers / 4
            and self._clashes[key] <= self.MOST_CLASHES * self._repeats[key]
        )
