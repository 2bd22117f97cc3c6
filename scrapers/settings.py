"""Scrapy's settings: no console, no reactor, and no request that a spider did not make itself."""

from importlib.metadata import PackageNotFoundError, version

MAX_REPLY_BYTES = 8 * 2**20
TIMEOUT_SECONDS = 120


def _version() -> str:
    try:
        return version("nlitool")
    except PackageNotFoundError:
        return "0"


USER_AGENT = f"nlitool/{_version()} (rebuilds corpora for research on learner language)"

SETTINGS = {
    # A Twisted reactor cannot be started twice in a process; an asyncio loop can.
    "TWISTED_REACTOR_ENABLED": False,
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "SPIDER_MIDDLEWARES_BASE": {},
    # Retries, redirects and robots.txt are the spiders' business: an archive replays all three.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapers.guard.AddressGuard": 50,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    },
    "DOWNLOAD_HANDLERS": dict.fromkeys(["data", "file", "ftp", "ftps", "s3"]),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": MAX_REPLY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    # Spiders limit their own requests. One that queued here could be sent during a pause.
    "CONCURRENT_REQUESTS": 128,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 128,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "LOG_VERSIONS": [],
    "STATS_DUMP": False,
}
