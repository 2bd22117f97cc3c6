"""`fetch news`, `fetch tweets` and `discover news`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from corpora.progress import Progress
from corpora.store.connection import Store
from nlitool.cli.fetch_options import (
    BUNDLED,
    UNFINISHED,
    CorpusName,
    FetchCommand,
    Reextract,
    Retry,
    ShardOption,
    finish,
    resumable,
    resume,
)
from nlitool.cli.options import Db, Yes, shared_options
from nlitool.cli.output import Output, confirm, progress_bar, say
from scrapers.options import Network, Sources

fetch = typer.Typer()
discover = typer.Typer()

SiteNames = Annotated[
    list[str] | None, Option(metavar="NAME", help="Discover only these newspapers.")
]
SitesFile = Annotated[Path | None, Option(metavar="FILE", help="Your own newspapers, in TOML.")]
Since = Annotated[str | None, Option(metavar="DATE", help="The first day, month or year.")]
Until = Annotated[str | None, Option(metavar="DATE", help="The last day, month or year.")]
Tokens = Annotated[int | None, Option(min=1, help="The budget for each L1; else a million.")]


class _BarBetweenQuestions(ExitStack):
    """A live bar would draw over a question, so it is closed for one and opened again after."""

    _progress: Progress | None = None

    def show(self, done: int, total: int | None) -> None:
        self._progress = self._progress or self.enter_context(progress_bar("Fetching"))
        self._progress(done, total)

    def ask(self, question: str) -> None:
        self.close()
        self._progress = None
        confirm(question, yes=False)


@discover.command("news")
@shared_options
def discover_news(
    manifest: Annotated[
        Path, Option("--output", "-o", metavar="MANIFEST", help="The file to write.")
    ],
    sources: Sources,
    output: Output,
    site: SiteNames = None,
    sites: SitesFile = None,
    since: Since = None,
    until: Until = None,
    tokens: Tokens = None,
) -> None:
    """List newspaper articles, from sitemaps, feeds and the archive's index."""
    from nlitool.api import news

    search = news.NewsSearch(",".join(site or ()) or (), sites, since, until, tokens)
    with progress_bar("Addresses read") as progress:
        result = news.discover_news(manifest, search, sources=sources, progress=progress)
    output.show(result)
    if result.stopped:
        say(f"{result.stopped} Run it again for a fuller manifest.")
        raise typer.Exit(UNFINISHED)


@fetch.command("news", cls=FetchCommand)
@shared_options
def fetch_news(
    context: typer.Context,
    sources: Sources,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(metavar="[FILE]", help="A manifest or a list of URLs; else discover articles."),
    ] = None,
    site: SiteNames = None,
    sites: SitesFile = None,
    since: Since = None,
    until: Until = None,
    tokens: Tokens = None,
    corpus: CorpusName = "news",
    shard: ShardOption = None,
    retry: Retry = None,
    reextract: Reextract = False,
    db: Db = None,
) -> None:
    """Fetch newspaper articles, labelled with the language of the paper's region."""
    from nlitool.api import news

    search = news.NewsSearch(",".join(site or ()) or (), sites, since, until, tokens)
    with (
        resumable(context),
        Store(db, create=not reextract) as store,
        progress_bar("Fetching") as progress,
    ):
        result = news.fetch_news(
            store,
            None if manifest == BUNDLED else manifest,
            search,
            corpus=corpus,
            sources=sources,
            shard=shard,
            retry=",".join(retry or ()),
            reextract=reextract,
            progress=progress,
        )
    finish(context, result, output)
    if result.stopped:
        raise resume(context)


@fetch.command("tweets", cls=FetchCommand)
@shared_options
def fetch_tweets(
    context: typer.Context,
    network: Network,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(metavar="FILE", help="Post IDs or URLs, perhaps with an l1 or region column."),
    ] = None,
    via: Annotated[
        Literal["api", "oembed"] | None,
        Option(help="Else the API if $X_BEARER_TOKEN is set, and oEmbed if not."),
    ] = None,
    api_url: Annotated[
        str | None, Option(metavar="URL", help="A server to ask in place of X's.")
    ] = None,
    region_map: Annotated[
        str | None,
        Option(metavar="NAME", help="majority, or brooke2013, where Tamil Nadu counts as Telugu."),
    ] = None,
    refresh: Annotated[
        bool, Option("--refresh", help="Remove stored posts that have since been deleted.")
    ] = False,
    yes: Yes = False,
    corpus: CorpusName = "tweets",
    shard: ShardOption = None,
    retry: Retry = None,
    db: Db = None,
) -> None:
    """Fetch posts from X by their IDs. It says what the API will cost, and asks first."""
    from nlitool.api import tweets

    manifest = None if manifest == BUNDLED else manifest
    with (
        resumable(context),
        Store(db, create=not (refresh or region_map) or bool(manifest)) as store,
        _BarBetweenQuestions() as bar,
    ):
        result = tweets.fetch_tweets(
            store,
            manifest,
            corpus=corpus,
            via=via,
            api_url=api_url,
            region_map=region_map,
            refresh=refresh,
            ask=None if yes else bar.ask,
            network=network,
            shard=shard,
            retry=",".join(retry or ()),
            progress=bar.show,
        )
    finish(context, result, output)
    if result.stopped:
        raise resume(context)
