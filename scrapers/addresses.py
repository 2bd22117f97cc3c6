"""Which addresses a request may go to. Manifests, redirects and sitemaps come from strangers."""

import re
from collections.abc import Collection
from ipaddress import IPv6Address, ip_address

MAX_LENGTH = 4096
WEB_URL = re.compile(
    r"(https?)://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?([/?#][^\x00-\x1f\\]*)?", re.I
)
DOT_SEGMENT = re.compile(r"/(?:\.|%2e){1,2}(?:/|$)", re.I)
USUAL_PORTS = {"http": ":80", "https": ":443"}


def with_scheme(address: str) -> str:
    """People leave out the http://."""
    return address if "://" in address[:12] else f"http://{address}"


def host_of(url: str) -> str | None:
    """The host, with its port unless that is the usual one; None for anything but a plain web URL.

    Dot segments are refused, since inside an archive's replay address they would climb out of it.
    """
    found = len(url) <= MAX_LENGTH and WEB_URL.fullmatch(url)
    if not found or DOT_SEGMENT.search((found[4] or "").partition("?")[0]):
        return None
    port = found[3] or ""
    return found[2].lower() + ("" if port == USUAL_PORTS[found[1].lower()] else port)


def is_among(url: str, hosts: Collection[str]) -> bool:
    return host_of(url) in hosts


def without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host).strip("[]")


def is_public(ip: str) -> bool:
    address = ip_address(ip.partition("%")[0])
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


def is_loopback(host: str) -> bool:
    name = without_port(host)
    return name in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", name))


def url_key(url: str) -> str:
    """Equal for spellings of one page's address."""
    plain = re.sub(r"^(?:https?://)?(?:www\.)?", "", url.partition("#")[0], flags=re.I)
    host, _, path = plain.partition("/")
    return f"{re.sub(':(80|443)$', '', host.lower())}/{path}".rstrip("/")
