"""Any folder of text files, labelled by subfolders, by file names or by a metadata table."""

from collections.abc import Iterator
from typing import Any

from corpora.document import Document
from corpora.errors import NliError, UsageError
from corpora.files.member import Member, short_names
from corpora.files.tables import is_annotated
from corpora.files.text import read_text
from corpora.l1 import find_l1
from corpora.privacy import names_the_writer
from corpora.readers import table
from corpora.readers.metadata import link_key, read_metadata, read_writers
from corpora.readers.paths import ABOUT_THE_CORPUS, Described, by_pattern
from corpora.readers.reading import Card, Reading, split_named

CARD = Card(
    name="folder",
    title="Any folder of texts",
    contents="Your own texts, one in each .txt file.",
    licence="That of the imported files; nlitool does not know it.",
    layout=".txt files in a subfolder for each L1, or labelled by their names or by a table.",
    tried=True,
)

UNKNOWN_LAYOUT = "not known, so the files are read as by `import folder` or `import table`."


def _text_files(reading: Reading) -> list[Member]:
    return [m for m in reading.matching(r".*\.txt") if not ABOUT_THE_CORPUS.match(m.filename)]


def read(reading: Reading) -> Iterator[Document]:
    has_text_files = bool(_text_files(reading))
    if reading.options.lines or (not has_text_files and any(map(is_annotated, reading.members))):
        yield from table.read(reading)
        return
    if not has_text_files:
        raise reading.wrong_layout()
    texts = reading.matching(r".*\.txt")
    if reading.options.pattern:
        described = _by_pattern(reading, texts, reading.options.pattern)
    elif rows := read_metadata(reading, texts):
        described = [(member, rows.get(member.name, {})) for member in texts]
    else:
        described = _by_subfolder(reading, texts)
    others = (m for m in reading.members if m.suffix != ".txt" and m.stem.lower() != "metadata")
    reading.skip("files that are not .txt", len(list(others)))
    essays = list(_essays(reading, described))
    ids = short_names([member for member, _ in essays])
    for member, known in essays:
        plain: dict[str, Any] = {
            "id": ids[member.name],
            "label": None,
            "split": next(filter(None, map(split_named, member.folders)), None),
        }
        if "id" not in known and names_the_writer(member.name, known):
            plain |= {"id": "", "former_id": plain["id"]}
        yield reading.document(text=read_text(member), **plain | known)


def read_texts_or_tables(reading: Reading) -> Iterator[Document]:
    """For a corpus whose layout is not published."""
    return read(reading) if _text_files(reading) else table.read(reading)


def _essays(reading: Reading, described: Described) -> Iterator[tuple[Member, dict[str, Any]]]:
    """A license.txt is an essay where it is labelled as essays are."""
    labels = {known.get("label") for m, known in described if not ABOUT_THE_CORPUS.match(m.stem)}
    for member, known in described:
        label = known.get("label")
        labelled = label and (label in labels or (len(label) > 3 and find_l1(label)))
        if labelled or not ABOUT_THE_CORPUS.match(member.stem):
            yield member, known
        else:
            reading.skip(f"notes on the corpus, named {member.filename}")


def _by_subfolder(reading: Reading, texts: list[Member]) -> Described:
    def languages(level: int) -> tuple[int, int, int]:
        names = {m.folders[level] for m in texts if m.folders[level:]}
        names = {name for name in names if not split_named(name)}
        known = [name for name in names if reading.labeller.names_l1(name) or find_l1(name)]
        # Words such as "fin" and "per" are language codes too, so a name outranks a code.
        return len(known), max(map(len, known), default=0), len(names)

    level = max(range(max(len(m.folders) for m in texts)), key=languages, default=0)
    if not any(languages(level)) and not (reading.options.l1 or reading.options.unlabelled):
        raise NliError(
            f"{reading.path} has no subfolder for each L1. Say what the file names mean, as in "
            '`pattern="{l1}_*.txt"`; or give a table of the files with `metadata=`; or give all '
            "texts one L1 with `l1=`; or import them with `unlabelled=True`."
        )
    labels = (member.folders[level] if member.folders[level:] else "" for member in texts)
    return [
        (member, {"label": None if split_named(label) else label})
        for member, label in zip(texts, labels, strict=True)
    ]


def _by_pattern(reading: Reading, texts: list[Member], pattern: str) -> Described:
    """With a metadata table too, the name gives the writer, and the table says who that is."""
    options, described = reading.options, by_pattern(reading, texts, pattern)
    if options.metadata:
        if "writer" not in described[0][1]:
            raise UsageError("To be linked to the `metadata=` table, `pattern=` needs an {author}.")
        writers = read_writers(reading)
        return [(m, writers.get(link_key(known["writer"]), {}) | known) for m, known in described]
    if "label" not in described[0][1] and not (options.l1 or options.unlabelled):
        raise UsageError("`pattern=` has no {l1}. Add it, or give `l1=` or `unlabelled=True`.")
    return described
