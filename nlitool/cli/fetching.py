"""`fetch` and `discover`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import nlitool
from nlitool.cli.options import Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, confirm, progress_bar, say
from nlitool.cli.resuming import BUNDLED, UNFINISHED, FetchCommand, resume, run_fetch
from scrapers.options import Network, NewsSearch, Sources

COMMAND_CLASS = FetchCommand

PageOptions = Annotated[Keywords, OptionsOf("fetch_site")]
NewManifest = Annotated[
    Path,
    Option("--output", "-o", metavar="MANIFEST", help="The file to write; .gz compresses it."),
]


def fetch_lang8(
    context: typer.Context,
    options: PageOptions,
    sources: Sources,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(metavar="[FILE]", help="A manifest or a list of URLs; by default the bundled one."),
    ] = None,
    db: Db = None,
) -> None:
    """Fetch Lang-8 journal entries. A second run asks only for what is left."""
    from corpora.manifest import bundled_manifest

    path = bundled_manifest("lang8") if manifest == BUNDLED else manifest
    call = partial(nlitool.fetch_lang8, manifest=path, sources=sources, **options)
    run_fetch(context, call, db, output, create=not options["reextract"])


def fetch_site(
    context: typer.Context,
    site_file: Annotated[
        Path, Argument(metavar="SITE.toml", help="The site's hosts and CSS selectors.")
    ],
    options: PageOptions,
    sources: Sources,
    output: Output,
    manifest: Annotated[
        str | None, Option(metavar="FILE", help="A manifest or a list of URLs.")
    ] = None,
    db: Db = None,
) -> None:
    """Fetch the pages of any site that you describe in a few lines of TOML."""
    from scrapers.site import load_site

    site = load_site(site_file)
    path = None if manifest == BUNDLED else manifest
    call = partial(nlitool.fetch_site, site=site, manifest=path, sources=sources, **options)
    run_fetch(context, call, db, output, create=not options["reextract"])


def fetch_news(
    context: typer.Context,
    search: NewsSearch,
    options: PageOptions,
    sources: Sources,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(
            metavar="[FILE]",
            help="A manifest or a list of URLs. Without one, nlitool searches for articles.",
        ),
    ] = None,
    db: Db = None,
) -> None:
    """Fetch newspaper articles, labelled with the language of the paper's region."""
    path = None if manifest == BUNDLED else manifest
    call = partial(nlitool.fetch_news, manifest=path, search=search, sources=sources, **options)
    if run_fetch(context, call, db, output, create=not options["reextract"]).stopped:
        raise resume(context)


def fetch_tweets(
    context: typer.Context,
    options: Annotated[Keywords, OptionsOf("fetch_tweets")],
    network: Network,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(metavar="FILE", help="Post IDs or URLs, perhaps with an l1 or region column."),
    ] = None,
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Fetch posts from X by their IDs. It says what the API will cost, and asks first."""
    path = None if manifest == BUNDLED else manifest
    ask = None if yes else confirm
    call = partial(nlitool.fetch_tweets, manifest=path, ask=ask, network=network, **options)
    may_create = bool(path) or not (options["refresh"] or "region_map" in options)
    if run_fetch(context, call, db, output, may_create).stopped:
        raise resume(context)


def discover_lang8(
    context: typer.Context,
    path: NewManifest,
    sources: Sources,
    output: Output,
    options: Annotated[Keywords, OptionsOf("discover_lang8")],
) -> None:
    """Make a manifest of Lang-8 entries from the archive's index and the writers' pages."""
    try:
        with progress_bar("Writers") as progress:
            result = nlitool.discover_lang8(path, sources=sources, progress=progress, **options)
    except KeyboardInterrupt:
        say("Interrupted.")
    else:
        output.show(result)
        if not result.stopped:
            return
        say(f"Stopped early. {result.stopped}")
    raise resume(context, "--extend", *(["--extend", str(path)] if path.exists() else []))


def discover_news(path: NewManifest, search: NewsSearch, sources: Sources, output: Output) -> None:
    """Find newspaper articles in sitemaps, feeds and the archive's index."""
    with progress_bar("Addresses read") as progress:
        result = nlitool.discover_news(path, search, sources=sources, progress=progress)
    output.show(result)
    if result.stopped:
        say(f"{result.stopped} Run it again for a fuller manifest.")
        raise typer.Exit(UNFINISHED)
