"""Options that many commands share.

A command decorated with `@shared_options` declares a parameter of type `Selection` or `Output`, and
the command line gets that whole group of options.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from corpora.selection import Selection, parse_pairs
from nlitool.cli.output import Output
from nlitool.report.table import TableFormat

Db = Annotated[
    Path | None, Option(metavar="FILE", help="The store; else $NLITOOL_DB, else nli.db.")
]
Corpora = Annotated[
    list[str] | None, Argument(metavar="CORPUS", help="Corpora in the store; else all.")
]
Seed = Annotated[int, Option(min=0, help="Seed of every random choice.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]


def _selection(
    l1s: Annotated[str, Option(metavar="LIST", help="L1 names or codes, or a set: toefl11.")] = "",
    split: Annotated[str, Option(metavar="LIST", help="Only these splits.")] = "",
    prompt: Annotated[str, Option(metavar="LIST", help="Only these prompts.")] = "",
    proficiency: Annotated[str, Option(metavar="LIST", help="Only these levels.")] = "",
    min_tokens: Annotated[int, Option(min=0, help="Leave out shorter texts.")] = 0,
    max_tokens: Annotated[int | None, Option(min=1, help="Leave out longer texts.")] = None,
    include_flagged: Annotated[
        bool, Option("--include-flagged", help="Take doubtful documents too.")
    ] = False,
    keep_varieties: Annotated[
        bool, Option("--keep-varieties", help="Do not count Cantonese as Chinese, and so on.")
    ] = False,
    map_l1: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Count one L1 as another: Urdu=Hindi.")
    ] = None,
) -> Selection:
    mapped = parse_pairs(",".join(map_l1 or ()), "--map-l1", "Urdu=Hindi")
    return Selection(
        l1s=l1s,
        split=split,
        prompt=prompt,
        proficiency=proficiency,
        min_tokens=min_tokens,
        max_tokens=max_tokens,
        include_flagged=include_flagged,
        keep_varieties=keep_varieties,
        map_l1=mapped,
    )


def _output(
    json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    table_format: Annotated[TableFormat, Option(help="How to print tables.")] = TableFormat.TEXT,
) -> Output:
    return Output(json, table_format)


GROUPS: dict[type, Callable[..., Any]] = {Selection: _selection, Output: _output}


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter whose type is in `GROUPS` by the options that build it."""
    own = inspect.signature(command).parameters
    builders = {name: GROUPS[p.annotation] for name, p in own.items() if p.annotation in GROUPS}
    members = {name: inspect.signature(build).parameters for name, build in builders.items()}
    parameters = [p for name, p in own.items() if name not in builders]
    parameters += [p for group in members.values() for p in group.values()]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, build in builders.items():
            given[name] = build(**{member: given.pop(member) for member in members[name]})
        command(**given)

    keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
