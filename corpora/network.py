"""The proxy and the certificates that every request uses, as the environment names them."""

import os
import ssl
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi

from corpora.errors import NliError

CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
MAX_HEADER_BYTES = 2**16


def trusted_certificates() -> ssl.SSLContext:
    """Trusts the system's authorities, Mozilla's, and those that any of the variables names."""
    named = {name: path for name in CERTIFICATE_VARIABLES if (path := os.getenv(name))}
    return _context(tuple(named.items()))


@cache
def _context(named: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    for variable, path in named:
        try:
            if variable == "SSL_CERT_DIR" or Path(path).is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(path)
        except OSError as error:
            raise NliError(
                f"${variable} names {path}, which is no file of certificates in PEM format. "
                "Correct the variable, or unset it."
            ) from error
    return context


def is_loopback(url: str) -> bool:
    """Whether the address is of this machine."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: str) -> str | None:
    """The proxy for an address. This machine itself is always reached directly."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or proxy_bypass(parts.netloc):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise NliError(f"{_variable(url)} must name an HTTP proxy, such as http://HOST:PORT.")
    return proxy


def _variable(url: str) -> str:
    scheme = urlsplit(url).scheme
    return f"${scheme}_proxy" if scheme in getproxies() else "$all_proxy"


def untrusted_certificate(url: str, error: ssl.SSLCertVerificationError) -> str:
    return (
        f"The certificate of {urlsplit(url).hostname} is not trusted ({error.verify_message}). If "
        "your network or that server has its own certificate authority, set $SSL_CERT_FILE to the "
        "file of that authority's certificate."
    )


def proxy_wants_login(url: str) -> str:
    return (
        f"The proxy wants a user name and a password (407). Set {_variable(url)} to "
        "http://USER:PASSWORD@HOST:PORT."
    )


def proxy_unreachable(url: str) -> str:
    return f"The proxy in {_variable(url)} cannot be reached. Correct the variable, or unset it."
