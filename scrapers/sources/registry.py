"""The sources on the network, by name."""

from scrapers.options import Sources
from scrapers.site import Site
from scrapers.sources.base import Source
from scrapers.sources.commoncrawl import CommonCrawl
from scrapers.sources.live import Live
from scrapers.sources.wayback import Wayback


def open_source(name: str, site: Site, options: Sources) -> Source:
    """`name` is wayback, live, commoncrawl, or commoncrawl:CRAWL."""
    kind, _, crawl = name.partition(":")
    if kind == "commoncrawl":
        return CommonCrawl(site, options, crawl or None)
    return Live(site, options) if kind == "live" else Wayback(site, options)
