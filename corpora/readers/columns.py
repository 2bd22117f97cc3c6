"""Which column of a table holds which field of a document."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from corpora.document import Basis, Flag
from corpora.errors import NliError, UsageError, suggestion
from corpora.files.header import column_key
from corpora.files.member import Member
from corpora.files.tables import read_rows

# In order of preference. Names are compared without their spaces and underscores.
USUAL_NAMES = {
    "text": "text essay essay_text full_text original_text raw_text content body response answer "
    "writing entry post document sentence tweet texts",
    "l1": "l1 native_language first_language mother_tongue native_lang l1_name l1_code l1_language "
    "mother_language native llanguage language lang label labels class",
    "id": "id doc_id document_id text_id essay_id answer_id writing_id post_id entry_id file_id "
    "filename file_name file path file_path",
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
PLAIN_FIELDS = {
    name: name for name in ("prompt", "proficiency", "split", "date", "url", "l1_basis")
}
PLAIN_FIELDS["author"] = "writer"
BASES = set(Basis)
DERIVED = {"l1_code", "tokens", "text_hash", "column_1", "unnamed_0"}
NO_VALUE = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-", "?"}
ROWS_SURVEYED = 200


def _squeezed(name: str) -> str:
    return name.replace("_", "")


class Columns:
    """The fields of one table, by the names that the user gave or else by the usual ones."""

    def __init__(
        self, member: Member, given: Mapping[str, str], names: Mapping[str, str] = USUAL_NAMES
    ) -> None:
        for name in given.keys() - USUAL_NAMES.keys():
            raise UsageError(f"{name!r} is no field of a document.{suggestion(name, USUAL_NAMES)}")
        self.place, self._names = member.place, names
        self.given = {field: column_key(name) for field, name in given.items()}
        usual = {name for spellings in names.values() for name in spellings.split()}
        rows = read_rows(member, {*usual, *map(_squeezed, usual), *self.given.values()})
        top = list(islice(rows, ROWS_SURVEYED))
        self._rows = chain(top, rows)
        self.keys: dict[str, None] = {}
        self._learn(key for _, cells in top for key in cells)

    def _learn(self, keys: Iterable[str]) -> None:
        self.keys |= dict.fromkeys(keys)
        free = {_squeezed(key): key for key in self.keys if key not in self.given.values()}
        found = {
            field: [free[name] for name in _squeezed(names).split() if name in free]
            for field, names in self._names.items()
        }
        self.of = {field: keys[0] for field, keys in found.items() if keys} | self.given
        if "l1" not in self.of and "l1_label" in self.of:
            self.of["l1"] = self.of.pop("l1_label")
        self._plain = [(name, self.of[f]) for f, name in PLAIN_FIELDS.items() if f in self.of]
        # A second column that names the writer would undo the pseudonym.
        used = {*self.of.values(), *found["author"], *DERIVED}
        self._others = [key for key in self.keys if key not in used]

    def require(self, fields: Collection[str], advice: str = "") -> None:
        listed = ", ".join(islice(self.keys, 30))
        for field in (*self.given, *fields):
            if (key := self.given.get(field)) and key not in self.keys:
                raise NliError(
                    f"{self.place} has no column {key!r}.{suggestion(key, self.keys)} "
                    f"Its columns are: {listed[:600]}."
                )
            if field not in self.of:
                raise NliError(
                    f"{self.place}: cannot tell which column holds the {field}. Its columns are: "
                    f"{listed[:600]}. Name one with --{field}-column{advice}. "
                    "The table needs a header row."
                )

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        learnt = self.keys.keys()
        for row in self._rows:
            if not row[1].keys() <= learnt:
                self._learn(row[1])
            yield row

    def get(self, cells: Mapping[str, str], field: str) -> str:
        return cells.get(self.of.get(field, ""), "")

    def described(self, cells: Mapping[str, str]) -> dict[str, Any]:
        """What a row says besides its id and text, as `Reading.document` takes it."""
        of = self.of
        known: dict[str, Any] = {"label": cells.get(of.get("l1", ""), "")}
        for name, key in self._plain:
            if (value := cells.get(key, "").strip()) not in NO_VALUE:
                known[name] = value
        if "l1_label" in of and (label := cells.get(of["l1_label"])):
            known |= {"label": label, "l1": known["label"].strip()}
        if "l1_basis" in known and known["l1_basis"] not in BASES:
            del known["l1_basis"]
        if "flags" in of and (flags := cells.get(of["flags"])):
            known["flags"] = tuple(flag.value for flag in Flag if flag.value in flags)
        if self._others or "metadata" in of:
            others = {key: cells[key] for key in self._others if cells.get(key)}
            known["metadata"] = others | _metadata(self.get(cells, "metadata"))
        return known


def _metadata(cell: str) -> dict[str, Any]:
    if cell in ("", "{}"):
        return {}
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = cell
    return value if isinstance(value, dict) else {"metadata": cell}


def rows_with(member: Member, *keys: str, columns: Sequence[str] = ()) -> Iterator[dict[str, str]]:
    """The rows of a release's own table, each of which must have these columns."""
    for line, cells in read_rows(member, keys, columns):
        if lacking := [key for key in keys if key not in cells]:
            raise NliError(
                f"{member.place}, line {line}: no {', '.join(lacking)}. Use the file as it was "
                "released, or read it with `import table`."
            )
        yield cells
