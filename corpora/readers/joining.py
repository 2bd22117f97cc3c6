"""Adding the columns of a table of writers to a table of texts."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from corpora.errors import NliError
from corpora.files.archives import open_members
from corpora.files.header import Row
from corpora.files.member import Member
from corpora.files.tables import Table
from corpora.readers.columns import Columns, existing_column, tables_in
from corpora.readers.guessing import FILE_NAMES, USUAL_NAMES, named_like
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

DECORATION = re.compile(r"\A0+(?=\d+\Z)|(?<=\d)\.0\Z|\.(txt|xml|tei|conllu?|m2)\Z")

log = logging.getLogger("nlitool")


def link_key(cell: str) -> str:
    """The same for 007, 7 and 7.0, since spreadsheets change one into another."""
    return DECORATION.sub("", cell.strip().casefold())


def metadata_tables(options: ReadOptions, otherwise: Sequence[Member] = ()) -> list[Table]:
    """The tables of `metadata=`, or else of these files. Their rows can be read many times."""
    names = dict(options.columns) | {"link": (options.join_on or "").rpartition("=")[2]}
    given = options.metadata and open_members(options.metadata, encoding=options.encoding)
    with given or nullcontext(otherwise) as members:
        tables = (table for member in members for table in tables_in(member, names))
        return [table._replace(rows=list(table.rows)) for table in tables]


def joined(texts: Columns, writers: Table, reading: Reading) -> Table:
    writer_keys = list(dict.fromkeys(key for _, cells in writers.rows for key in cells))
    text_key, writer_key = _linking_columns(texts, writers, writer_keys, reading.options.join_on)
    of_a_text = [writer_key, *named_like(f"{USUAL_NAMES['id']} {USUAL_NAMES['text']}", writer_keys)]
    empty = {key: "" for key in writer_keys if key not in of_a_text}
    by_link: dict[str, dict[str, str]] = {}
    for line, cells in writers.rows:
        about = {key: cells.get(key, "") for key in empty}
        if (link := link_key(cells.get(writer_key, ""))) and by_link.setdefault(
            link, about
        ) != about:
            raise NliError(
                f"{writers.place}, line {line}: a second row with the {writer_key} "
                f"{cells[writer_key]!r}. Keep one, or name another column with `join_on=`."
            )
    reading.note(f"Joined with {writers.place} on {text_key!r}.")

    def rows() -> Iterator[Row]:
        matched, unmatched = 0, []
        for line, cells in texts:
            link = cells.get(text_key, "") if text_key in texts.keys else texts.table.name
            if (about := by_link.get(link_key(link), empty)) is empty:
                unmatched.append(link)
            else:
                matched += 1
            yield line, cells | {key: cell for key, cell in about.items() if not cells.get(key)}
        if unmatched:
            problem = f"no row in {writers.place}, such as the {text_key} {unmatched[0]!r}"
            if not matched and text_key in texts.keys:
                raise NliError(f"The texts of {texts.place} have {problem}. Check `join_on=`.")
            log.warning(f"{len(unmatched):,} texts of {texts.place} have {problem}.")

    return texts.table._replace(rows=rows())


def _linking_columns(
    texts: Columns, writers: Table, writer_keys: list[str], join_on: str | None
) -> tuple[str, str]:
    if join_on:
        return (
            existing_column(join_on.partition("=")[0], texts.keys, texts.place),
            existing_column(join_on.rpartition("=")[2], writer_keys, writers.place),
        )
    shared = [key for key in texts.keys if key in writer_keys and not key.startswith("column_")]
    shared = named_like(f"{USUAL_NAMES['author']} {USUAL_NAMES['id']}", shared) or shared
    # Where the texts name their writers, "id" may be a text's here and a writer's there.
    if len(shared) == 1 and not (
        shared == ["id"] and named_like(USUAL_NAMES["author"], texts.keys)
    ):
        return shared[0], shared[0]
    if not shared and (files := named_like(FILE_NAMES, writer_keys)):
        return files[0], files[0]
    raise NliError(
        f"Cannot tell which column links {texts.place} ({', '.join(texts.keys)[:300]}) to "
        f"{writers.place} ({', '.join(writer_keys)[:300]}). Name it with `join_on=`; where the two "
        'tables call it differently, give both names, as in `join_on="student=id"`.'
    )
