"""The newspapers: the bundled ones and the user's own."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cssselect import HTMLTranslator, SelectorError

from corpora.errors import NliError, UsageError, suggestion
from corpora.files.text import read_text
from corpora.l1 import require_l1
from corpora.selection import split_names

BUNDLED = Path(__file__).with_suffix(".toml")
HOST = re.compile(r"(?:(https?)://)?([\w.-]+(?::\d{1,5})?)/?")
# An article's address has a long slug or a long number, and lies in no section of lists or media.
ARTICLES = (
    r"(?i)^(?!.*/(?:tags?|topics?|authors?|category|search|page|photos?|videos?|gallery|amp|feeds?"
    r"|web-stories|sitemaps?)/)(?!.*-amp\.html)"
    r".*(?:(?:-\w+){4}|\d{6})"
)


@dataclass(frozen=True)
class Newspaper:
    name: str
    host: str
    l1: str
    scheme: str = "https"
    listings: Sequence[str] = ()
    articles: str = ARTICLES
    body: str | None = None
    english: bool = True
    is_users: bool = False

    @property
    def hosts(self) -> tuple[str, str]:
        bare = self.host.removeprefix("www.")
        return bare, f"www.{bare}"


KEYS = {"host": str, "l1": str, "listings": list, "articles": str, "body": str, "english": bool}


def load_newspapers(own: str | os.PathLike[str] | None = None) -> dict[str, Newspaper]:
    """The bundled sites by name, with those in the user's file added or put in their place."""
    return _read(BUNDLED) | (_read(Path(own)) if own else {})


def choose_newspapers(
    names: str | Sequence[str], own: str | os.PathLike[str] | None
) -> list[Newspaper]:
    """The named sites; else all in the user's file; else the bundled ones that are in English."""
    known = load_newspapers(own)
    for name in set(split_names(names)) - known.keys():
        raise UsageError(
            f"There is no site {name!r}.{suggestion(name, known)} There are: {', '.join(known)}. "
            "Add your own with --sites."
        )
    default = _read(Path(own)) if own else [name for name in known if known[name].english]
    return [known[name] for name in dict.fromkeys(split_names(names) or default)]


def _read(path: Path) -> dict[str, Newspaper]:
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise NliError(f"{path} is not TOML: {error}. Mend that line.") from error
    sites = {}
    for name, table in (tables or {"": None}).items():
        try:
            sites[name] = _newspaper(name, table, path != BUNDLED)
        except (NliError, re.error, SelectorError) as error:
            raise NliError(f"{path}, [{name}]: {error}") from error
    return sites


def _newspaper(name: str, table: Any, is_users: bool) -> Newspaper:
    if not isinstance(table, dict) or not {"host", "l1"} <= table.keys():
        raise NliError('a site is a [name], then host = "paper.example" and l1 = "Tamil".')
    for key, value in table.items():
        if key not in KEYS:
            raise NliError(f"a site has no {key!r}.{suggestion(key, KEYS)}")
        if not isinstance(value, KEYS[key]):
            raise NliError(f"{key} must be a {KEYS[key].__name__}.")
    if not (host := HOST.fullmatch(table["host"].strip().lower())):
        raise NliError('write the host with no path, like "paper.example".')
    re.compile(table.get("articles", ""))
    HTMLTranslator().css_to_xpath(table.get("body", "*"))
    known: dict[str, Any] = {
        "host": host[2],
        "scheme": host[1] or "https",
        "l1": require_l1(table["l1"]).name,
    }
    known["listings"] = tuple(map(str, table.get("listings", ())))
    return Newspaper(name, **table | known, is_users=is_users)
