"""The newspapers: the bundled ones and the user's own."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cssselect import HTMLTranslator, SelectorError

from corpora.errors import NliError, UsageError, suggestion
from corpora.l1 import require_l1
from corpora.selection import listed_names
from scrapers.addresses import HOST, Hosts
from scrapers.site import from_keys, read_toml

BUNDLED = Path(__file__).with_suffix(".toml")
# An article's address has a long slug or a long number, and lies in no section of lists or media.
ARTICLES = (
    r"(?i)^(?!.*/(?:tags?|topics?|authors?|category|search|page|photos?|videos?|gallery|amp|feeds?"
    r"|web-stories|sitemaps?)/)(?!.*-amp\.html)"
    r".*(?:(?:-\w+){4}|\d{6})"
)


@dataclass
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

    def __post_init__(self) -> None:
        if not (written := HOST.fullmatch(self.host.strip().lower())):
            raise NliError('write the host with no path, like "paper.example".')
        self.host, self.scheme = written["host"], written["scheme"] or self.scheme
        self.l1 = require_l1(self.l1).name
        try:
            re.compile(self.articles)
            HTMLTranslator().css_to_xpath(self.body or "*")
        except (re.error, OverflowError, SelectorError) as error:
            raise NliError(str(error)) from error

    @property
    def hosts(self) -> set[str]:
        return Hosts([self.host]).names


def load_newspapers(file: str | os.PathLike[str] | None = None) -> dict[str, Newspaper]:
    """The bundled sites by name, with those in the user's file added or put in their place."""
    return _read(BUNDLED) | (_read(Path(file)) if file else {})


def choose_newspapers(
    names: str | Sequence[str], file: str | os.PathLike[str] | None
) -> list[Newspaper]:
    """The named sites; else all in the user's file; else the bundled ones that are in English."""
    known, chosen = load_newspapers(file), listed_names(names)
    for name in set(chosen) - known.keys():
        raise UsageError(
            f"There is no site {name!r}.{suggestion(name, known)} There are: {', '.join(known)}. "
            "Add your own with `sites=`."
        )
    default = _read(Path(file)) if file else [name for name in known if known[name].english]
    return [known[name] for name in dict.fromkeys(chosen or default)]


def _read(path: Path) -> dict[str, Newspaper]:
    papers = {}
    for name, keys in (read_toml(path) or {"": None}).items():
        if not isinstance(keys, dict) or not {"host", "l1"} <= keys.keys():
            raise NliError(
                f'{path}: a site is a [name], then host = "paper.example" and l1 = "Tamil".'
            )
        place, hidden = f"{path}, [{name}]", ["scheme", "is_users"]
        papers[name] = from_keys(Newspaper, keys | {"name": name}, place, hidden)
        papers[name].is_users = path != BUNDLED
    return papers
