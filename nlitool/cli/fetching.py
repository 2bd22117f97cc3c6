"""`fetch` and `discover`, and the commands that report on a fetch."""

import shlex
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.store.connection import Store
from nlitool.cli.commands import OptionsByGroup
from nlitool.cli.options import Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, confirm, progress_bar, say
from scrapers.options import Network, NewsSearch, Sources

if TYPE_CHECKING:
    from nlitool.rebuilding.fetching import Fetched

UNFINISHED = 3
BUNDLED = "(bundled)"

PageOptions = Annotated[Keywords, OptionsOf("fetch_site")]
NewManifest = Annotated[
    Path,
    Option("--output", "-o", metavar="MANIFEST", help="The file to write; .gz compresses it."),
]
CorpusArgument = Annotated[str, Argument(metavar="CORPUS", help="A corpus in the store.")]


class FetchCommand(OptionsByGroup):
    """Lets --manifest stand without a file, as `BUNDLED`, and keeps the words for `_resume`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        if ("--manifest", "") in pairwise(args) or "--manifest=" in args:
            raise UsageError("--manifest got an empty name. Is a shell variable unset?")
        filled = [
            f"{word}={BUNDLED}" if word == "--manifest" and following.startswith("-") else word
            for word, following in pairwise([*args, "-"])
        ]
        return super().parse_args(ctx, filled)


COMMAND_CLASS = FetchCommand


def _command_without(context: typer.Context, option: str, *added: str) -> str:
    typed = context.meta["typed"]
    words = [
        word
        for before, word in pairwise(["", *typed])
        if option not in (before, word.partition("=")[0])
    ]
    if db := context.find_root().params.get("db"):
        words = ["--db", db, *words]
    return f"{context.command_path} {shlex.join([*words, *added])}".rstrip()


def _resume(context: typer.Context, spent: str = "--retry", *added: str) -> typer.Exit:
    """Print the command that goes on, and return the exit to raise.

    It lacks the option `spent`: --retry would ask again for rows that have just been settled.
    """
    say(f"To go on, run: {_command_without(context, spent, *added)}")
    return typer.Exit(UNFINISHED)


def _run_fetch(
    context: typer.Context,
    fetch: Callable[..., "Fetched"],
    db: Path | None,
    output: Output,
    create: bool,
) -> "Fetched":
    """Call `fetch` on the store and show its account. Exit with status 3 if rows are left."""
    try:
        with Store(db, create=create) as store, progress_bar("Fetching") as progress:
            result = fetch(store, progress=progress)
    except KeyboardInterrupt:
        say("Interrupted. What was fetched is in the store.")
        raise _resume(context) from None
    output.show(result)
    for cause in result.stopped:
        say(f"Stopped early. {cause}")
    if result.left:
        say(f"Rows that are failed or pending: {result.left:,}.")
        raise _resume(context)
    if result.sample and result.sample.rows_left:
        say(f"To fetch the rest, run: {_command_without(context, '--sample')}")
    return result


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
    _run_fetch(context, call, db, output, create=not options["reextract"])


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
    _run_fetch(context, call, db, output, create=not options["reextract"])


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
    if _run_fetch(context, call, db, output, create=not options["reextract"]).stopped:
        raise _resume(context)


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
    if _run_fetch(context, call, db, output, may_create).stopped:
        raise _resume(context)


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
    raise _resume(context, "--extend", *(["--extend", str(path)] if path.exists() else []))


def discover_news(path: NewManifest, search: NewsSearch, sources: Sources, output: Output) -> None:
    """Find newspaper articles in sitemaps, feeds and the archive's index."""
    with progress_bar("Addresses read") as progress:
        result = nlitool.discover_news(path, search, sources=sources, progress=progress)
    output.show(result)
    if result.stopped:
        say(f"{result.stopped} Run it again for a fuller manifest.")
        raise typer.Exit(UNFINISHED)


def status(
    corpus: CorpusArgument,
    output: Output,
    options: Annotated[Keywords, OptionsOf("status")],
    db: Db = None,
) -> None:
    """Show how many rows of a manifest were fetched, and why the others were not."""
    with Store(db) as store:
        output.show(nlitool.status(store, corpus, **options))


def manifest(
    corpus: CorpusArgument,
    path: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The file to write; .gz compresses it.")
    ],
    options: Annotated[Keywords, OptionsOf("write_manifest")],
    db: Db = None,
) -> None:
    """Write a manifest from which others can rebuild a corpus."""
    with Store(db) as store:
        say(f"Wrote {nlitool.write_manifest(store, corpus, path, **options):,} rows to {path}.")


def verify(
    corpus: CorpusArgument,
    output: Output,
    manifest: Annotated[
        str | None,
        Option(
            metavar="[FILE]",
            help="Compare with this manifest, and not with those that the corpus was fetched "
            "from. With no file, it means the bundled one.",
        ),
    ] = None,
    db: Db = None,
) -> None:
    """Compare a corpus's texts and L1s with a manifest."""
    from nlitool.rebuilding.rebuilds import bundled_manifest, verify

    with Store(db) as store:
        path = bundled_manifest(store, corpus) if manifest == BUNDLED else manifest
        output.show(verify(store, corpus, path))
