"""Which column of a table holds which field of a document."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from corpora.document import Basis, Flag
from corpora.errors import NliError, UsageError, suggestion
from corpora.files.header import Row, column_key
from corpora.files.member import Member
from corpora.files.tables import Table, read_rows, read_tables
from corpora.readers.guessing import HEADER_WORDS, NO_VALUE, USUAL_NAMES, candidates, named_like

DETAILS = {name: name for name in ("prompt", "proficiency", "split", "date", "url")}
FIELD_WORDS = {"text": "text", "l1": "L1", "id": "id", "author": "writer"} | DETAILS
PLAIN_FIELDS = {"author": "writer", "l1_basis": "l1_basis"} | DETAILS
BASES = set(Basis)
DERIVED = {"l1_code", "tokens", "text_hash", "column_1", "unnamed_0"}
MARKS_AN_EXPORT, OF_THE_EXPORTED_CORPUS = {"l1_code", "l1_basis"}, {"corpus", "family", "language"}
NAMES_A_COUNTRY = re.compile("nationality|country|citizenship")
ROWS_SURVEYED = 200


def tables_in(member: Member, given: Mapping[str, str], lines: bool = False) -> Iterator[Table]:
    return read_tables(member, HEADER_WORDS | set(map(column_key, given.values())), lines)


class Columns:
    """The fields of one table, by the names that the user gave or else by the usual ones.

    `of` has the column of each field, and `unused` the columns that are kept as metadata.
    """

    def __init__(
        self, table: Table, given: Mapping[str, str], names: Mapping[str, str] = USUAL_NAMES
    ) -> None:
        for name in given.keys() - USUAL_NAMES.keys():
            raise UsageError(f"{name!r} is no field of a document.{suggestion(name, USUAL_NAMES)}")
        self.table, self.place, self._names = table, table.place, names
        self.given = {field: column_key(name) for field, name in given.items()}
        self.of = dict(self.given)
        self._unclear: dict[str, list[str]] = {}
        rows = iter(table.rows)
        top = list(islice(rows, ROWS_SURVEYED))
        self._rows = chain(top, rows)
        self.surveyed = [cells for _, cells in top]
        self.keys: dict[str, None] = {}
        self._learn(self.surveyed)

    def _learn(self, rows: list[dict[str, str]]) -> None:
        """Find a column for each field that has none yet. JSON can bring new ones in any row."""
        self.keys |= dict.fromkeys(key for cells in rows for key in cells)
        ignored = OF_THE_EXPORTED_CORPUS if self.keys.keys() >= MARKS_AN_EXPORT else set()
        free = [key for key in self.keys if key not in ignored and key not in self.of.values()]
        survey = {key: [cells.get(key, "") for cells in rows] for key in free}
        for field, keys in candidates(survey, self._names).items():
            if field not in self.of:
                self.of[field] = keys[0]
                self._unclear[field] = keys
        if "l1" not in self.of and "l1_label" in self.of:
            self.of["l1"] = self.of.pop("l1_label")
        self._plain = [(name, self.of[f]) for f, name in PLAIN_FIELDS.items() if f in self.of]
        self._plain += [("family", "family")] if ignored else []
        self._by_country = bool(NAMES_A_COUNTRY.search(self.of.get("l1", "")))
        # A second column that names the writer would undo the pseudonym.
        used = {*self.of.values(), *named_like(USUAL_NAMES["author"], free), *DERIVED, *ignored}
        self.unused = [key for key in self.keys if key not in used]

    def require(self, fields: Collection[str], advice: str = "") -> None:
        for key in self.given.values():
            existing_column(key, self.keys, self.place)
        for field in fields:
            if field not in self.of:
                raise NliError(
                    f"{self.place}: cannot tell which column holds the {FIELD_WORDS[field]}. "
                    f"{_listed(self.keys)} Name one with `{field}_column=`{advice}. The table "
                    "needs a header row."
                )
        self.refuse_unclear(fields)

    def refuse_unclear(self, fields: Collection[str]) -> None:
        for field in fields:
            if len(keys := self._unclear.get(field, [])) > 1:
                raise NliError(
                    f"{self.place}: the {FIELD_WORDS[field]} could be in the column "
                    f"{' or '.join(map(repr, keys))}. Name the right one with `{field}_column=`."
                )

    def summary(self) -> str:
        taken = [f"{word} from {self.of[f]!r}" for f, word in FIELD_WORDS.items() if f in self.of]
        kept = f" Kept as metadata: {', '.join(self.unused)[:300]}." if self.unused else ""
        return f"Columns: took the {', '.join(taken)}.{kept}"

    def __iter__(self) -> Iterator[Row]:
        learnt = self.keys.keys()
        for row in self._rows:
            if not row[1].keys() <= learnt:
                self._learn([row[1]])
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
        if self._by_country:
            known.setdefault("l1_basis", Basis.NATIONALITY.value)
        if "flags" in of and (flags := cells.get(of["flags"])):
            known["flags"] = tuple(flag.value for flag in Flag if flag.value in flags)
        if self.unused or "metadata" in of:
            others = {key: cells[key] for key in self.unused if cells.get(key)}
            known["metadata"] = others | _metadata(self.get(cells, "metadata"))
        return known


def existing_column(name: str, keys: Collection[str], place: str) -> str:
    if (key := column_key(name)) not in keys:
        raise NliError(f"{place} has no column {key!r}.{suggestion(key, keys)} {_listed(keys)}")
    return key


def _listed(keys: Collection[str]) -> str:
    return f"Its columns are: {', '.join(islice(keys, 30))[:600]}."


def _metadata(cell: str) -> dict[str, Any]:
    if cell in ("", "{}"):
        return {}
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = cell
    return value if isinstance(value, dict) else {"metadata": cell}


def rows_with(member: Member, *keys: str) -> Iterator[dict[str, str]]:
    """The rows of a release's own table, each of which must have these columns."""
    for line, cells in read_rows(member, keys):
        if lacking := [key for key in keys if key not in cells]:
            raise NliError(
                f"{member.place}, line {line}: no {', '.join(lacking)}. Use the file as it was "
                "released, or read it with `import table`."
            )
        yield cells | {key: cells[key].strip() for key in keys if key != "text"}
