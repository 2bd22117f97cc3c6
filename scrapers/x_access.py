"""How to reach X. Light enough for the command line's help to import."""

import os
import re
from dataclasses import dataclass, field
from typing import Self

from corpora.errors import UsageError
from scrapers.addresses import host_of, is_loopback
from scrapers.options import server_url

API, OEMBED = "api", "oembed"
API_URL, OEMBED_URL = "https://api.x.com", "https://publish.x.com"
TOKEN_VARIABLES = ("X_BEARER_TOKEN", "TWITTER_BEARER_TOKEN", "BEARER_TOKEN")


@dataclass(frozen=True)
class XAccess:
    """`route` is `API` or `OEMBED`, `url` its server, and `variable` where the token came from."""

    route: str
    url: str
    variable: str = ""
    token: str = field(default="", repr=False)

    @classmethod
    def find(cls, via: str | None, api_url: str | None) -> Self:
        """The API where the environment has a token, else oEmbed. `api_url` serves either."""
        variable = next((name for name in TOKEN_VARIABLES if os.getenv(name, "").strip()), None)
        route = (via or (API if variable else OEMBED)).lower()
        url = api_url and server_url(api_url, "--api-url").removesuffix("/2")
        if route == OEMBED:
            return cls(OEMBED, url or OEMBED_URL)
        if route != API:
            raise UsageError(f"--via cannot use {via!r}. For posts it takes api or oembed.")
        if not variable:
            raise UsageError("This needs the X API. Put its bearer token in $X_BEARER_TOKEN.")
        token = os.environ[variable].strip().removeprefix("Bearer ")
        if not re.fullmatch("[!-~]+", token):
            raise UsageError(f"${variable} holds spaces or other stray characters. Set it again.")
        if url and url.lower().startswith("http:") and not is_loopback(host_of(url) or ""):
            raise UsageError("--api-url would send the token unencrypted. Use https.")
        return cls(API, url or API_URL, variable, token)
