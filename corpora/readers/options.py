"""The options of an import that say how its files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from corpora.document import Basis
from corpora.errors import UsageError
from corpora.options import Option, checks_keywords
from corpora.selection import parse_pairs, split_names

COLUMNS, LABELS, FILES = "Columns of a table", "Labels", "Files"
NAMED_COLUMNS = ("text", "l1", "id", "author", "prompt", "proficiency", "split")


def _column(holds: str) -> Option:
    return Option(f"The column that holds {holds}.", "NAME", COLUMNS)


@checks_keywords
@dataclass
class ReadOptions:
    """How to read files whose layout or labels are the user's own.

    `columns={"text": "Essay"}` is another way to write `text_column="Essay"`. `map_labels` takes
    a dictionary, such as `{"Japanees": "Japanese"}`.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    l1: Annotated[str | None, Option("Give every text this L1.", "NAME", LABELS)] = None
    unlabelled: Annotated[bool, Option("Import texts that have no L1.", group=LABELS)] = False
    map_labels: Annotated[
        Mapping[str, str],
        Option(
            "Say which L1 a label stands for, as in 3=Korean. This can be repeated.",
            "LABEL=L1",
            LABELS,
            ("--map-label",),
            typed_as=list[str],
        ),
    ] = field(default_factory=dict)
    basis: Annotated[
        str | None,
        Option(
            "How the L1s are known. With nationality or region, a label may be a country.",
            group=LABELS,
            typed_as=Basis,
        ),
    ] = None
    pattern: Annotated[
        str | None, Option("What the file names say, as in {l1}_{author}_*.txt.", "TEXT", LABELS)
    ] = None
    metadata: Annotated[
        Path | str | None,
        Option("A table with a row for each writer or each file.", "FILE", LABELS, typed_as=Path),
    ] = None
    password: Annotated[str | None, Option("The password of a zip file.", "TEXT", FILES)] = None
    region_map: Annotated[
        str | None,
        Option("Which L1 the region of a tweet gives: majority or brooke2013.", "NAME", LABELS),
    ] = None
    join_on: Annotated[
        str | None,
        Option(
            "The column that links the texts to the --metadata table. Where the two tables call "
            "it differently, give both names, as in student=id.",
            "NAME",
            COLUMNS,
        ),
    ] = None
    encoding: Annotated[
        str, Option("The encoding of the files, such as cp1252 or gbk.", "NAME", FILES)
    ] = "utf-8"
    lines: Annotated[
        bool,
        Option(
            "Read each line of a text file, or each sentence of a CoNLL-U file, as one text.",
            group=FILES,
        ),
    ] = False
    text_column: Annotated[str | None, _column("the texts")] = None
    l1_column: Annotated[str | None, _column("the L1s")] = None
    id_column: Annotated[str | None, _column("each text's id")] = None
    author_column: Annotated[str | None, _column("each writer's name or number")] = None
    prompt_column: Annotated[str | None, _column("the prompts")] = None
    proficiency_column: Annotated[str | None, _column("the proficiency levels")] = None
    split_column: Annotated[str | None, _column("train, dev or test")] = None

    def __post_init__(self) -> None:
        named = {name: getattr(self, f"{name}_column") for name in NAMED_COLUMNS}
        self.columns = {**self.columns, **{name: key for name, key in named.items() if key}}
        if not isinstance(self.map_labels, Mapping):
            pairs = ",".join(split_names(self.map_labels))
            self.map_labels = parse_pairs(pairs, "`map_labels=`", "Japanees=Japanese")
        if self.join_on and not self.metadata:
            raise UsageError("`join_on=` needs a second table. Name it with `metadata=`.")
        self.basis = self.basis and str(self.basis)
