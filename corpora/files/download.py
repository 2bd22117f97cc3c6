"""Downloading one large file, in as many goes as it takes."""

import hashlib
import ssl
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from corpora import network
from corpora.errors import NliError
from corpora.progress import Progress, silent

MAX_BYTES = 4 * 2**30
TIMEOUT_SECONDS = 60


class _Adapter(HTTPAdapter):
    """Takes the proxy and the certificates that a fetch would, also after a redirect."""

    def send(self, request: Any, **settings: Any) -> requests.Response:  # type: ignore[override]
        url = request.url
        proxy = network.proxy_for(url)
        settings["proxies"] = {"all": proxy}
        try:
            response = super().send(request, **settings)
        except requests.exceptions.ProxyError as error:
            wants_login = "Tunnel connection failed: 407" in str(error)
            explain = network.proxy_wants_login if wants_login else network.proxy_unreachable
            raise NliError(explain(url)) from error
        except requests.exceptions.SSLError as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, ssl.SSLCertVerificationError):
                cause = cause.__context__
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise NliError(network.untrusted_certificate(url, cause)) from error
            raise
        if proxy and response.status_code == 407:
            raise NliError(network.proxy_wants_login(url))
        return response

    def build_connection_pool_key_attributes(self, *arguments: Any, **keywords: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **keywords)
        if host["scheme"] == "https":
            pool["ssl_context"] = network.trusted_certificates()
        return host, pool


def _get(url: str, headers: dict[str, str]) -> requests.Response:
    session = requests.Session()
    session.trust_env = False
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter())
    return session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)


def download(url: str, target: Path, sha256: str | None, progress: Progress = silent) -> None:
    """Make `target` the whole file. A broken download is resumed by the next call."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(target.name + ".part")
    version = target.with_name(target.name + ".version")
    is_new = not target.exists()
    if is_new:
        try:
            _receive(url, part, version, progress)
        except requests.RequestException as error:
            raise NliError(
                f"Cannot download {url}: {error}. Run the command again to go on, or give "
                "another address with `url=`."
            ) from error
        version.unlink()
    with (part if is_new else target).open("rb") as file:
        is_sound = not sha256 or hashlib.file_digest(file, "sha256").hexdigest() == sha256
    if not is_sound:
        part.unlink(missing_ok=True)
        raise NliError(
            f"{url if is_new else target} does not have the published SHA-256 {sha256}. Download "
            "it afresh; if its owner has changed it, use `nlitool import`."
        )
    if is_new:
        part.rename(target)


def _receive(url: str, part: Path, version: Path, progress: Progress) -> None:
    headers = {"Accept-Encoding": "identity"}
    done = part.stat().st_size if part.exists() and version.exists() else 0
    if done:
        # One byte is asked for twice, so that the range of a complete part is still valid.
        done -= 1
        headers["Range"] = f"bytes={done}-"
        if tag := version.read_text("utf-8"):
            headers["If-Range"] = tag
    with _get(url, headers) as response:
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {done}-")
        if response.status_code == 416 or (response.status_code == 206 and not resumed):
            part.unlink(missing_ok=True)
            raise requests.HTTPError("the server cannot resume it")
        response.raise_for_status()
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise NliError(f"{url} is a web page, not the file. Give its new address with `url=`.")
        done = done if resumed else 0
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if length.isdigit() else None
        with part.open("r+b" if done else "wb") as file:
            tag = response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
            version.write_text(tag, "utf-8")
            file.seek(done)
            for block in response.iter_content(2**14):
                done += file.write(block)
                if max(done, total or 0) > MAX_BYTES:
                    raise NliError(f"{url} is over {MAX_BYTES >> 30} GB. Check the address.")
                progress(done, total)
