"""`fetch` and `discover`."""

from typing import Annotated

import typer
from typer import Option

from corpora.store.connection import Store
from nlitool.cli import fetching_web
from nlitool.cli.fetch_options import (
    BUNDLED,
    CorpusName,
    FetchCommand,
    Reextract,
    Retry,
    ShardOption,
    finish,
    resumable,
)
from nlitool.cli.options import Db, shared_options
from nlitool.cli.output import Output, progress_bar
from scrapers.options import Sources

app = typer.Typer()
fetch = typer.Typer(help="Rebuild a web corpus from a manifest.", no_args_is_help=True)
discover = typer.Typer(help="Make a manifest, if you have none.", no_args_is_help=True)
app.add_typer(fetch, name="fetch")
app.add_typer(discover, name="discover")


@fetch.command("lang8", cls=FetchCommand)
@shared_options
def fetch_lang8(
    context: typer.Context,
    sources: Sources,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(metavar="[FILE]", help="A manifest or a list of URLs; else the bundled one."),
    ] = None,
    corpus: CorpusName = "lang8",
    shard: ShardOption = None,
    retry: Retry = None,
    reextract: Reextract = False,
    db: Db = None,
) -> None:
    """Fetch Lang-8 journal entries. A second run asks only for what is left."""
    from corpora.manifest import bundled_manifest
    from nlitool.api import fetching

    with (
        resumable(context),
        Store(db, create=not reextract) as store,
        progress_bar("Fetching") as progress,
    ):
        result = fetching.fetch_lang8(
            store,
            bundled_manifest("lang8") if manifest == BUNDLED else manifest,
            corpus=corpus,
            sources=sources,
            shard=shard,
            retry=",".join(retry or ()),
            reextract=reextract,
            progress=progress,
        )
    finish(context, result, output)


fetch.add_typer(fetching_web.fetch)
discover.add_typer(fetching_web.discover)
