from functools import partial
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.store.connection import Store
from nlitool.cli.options import Db, Yes
from nlitool.cli.output import Output, confirm


def remove(
    output: Output,
    corpus: Annotated[
        str | None,
        Argument(
            help="The corpus to remove. With a writer or a document, the corpus that it is in."
        ),
    ] = None,
    writer: Annotated[
        list[str] | None,
        Option("--writer", "--author", metavar="ID", help="A pseudonym, or the source's own id."),
    ] = None,
    document: Annotated[
        list[str] | None, Option("--document", "--id", metavar="ID", help="A document's id or URL.")
    ] = None,
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Delete a corpus, a writer or a document for good."""
    if writer and document:
        raise UsageError("Give --writer or --document, not both.")
    ask = partial(confirm, yes=yes)
    with Store(db) as store:
        if writer:
            output.show(nlitool.remove_writers(store, writer, corpus, ask=ask))
        elif document:
            output.show(nlitool.remove_documents(store, document, corpus, ask=ask))
        elif corpus is not None:
            output.show(nlitool.remove_corpus(store, corpus, ask=ask))
        else:
            raise UsageError("Say what to remove: a CORPUS, --writer ID or --document ID.")
