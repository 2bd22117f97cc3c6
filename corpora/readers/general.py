"""Corpora whose layout is not published go through the general readers."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.readers import folder, table
from corpora.readers.reading import Reading

LAYOUT = "not known, so the files are read as by `import folder` or `import table`."


def read_either(reading: Reading) -> Iterator[Document]:
    return folder.read(reading) if folder.text_files(reading) else table.read(reading)
