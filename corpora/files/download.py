"""Downloading one large file, in as many goes as it takes."""

import hashlib
from pathlib import Path

import requests

from corpora.errors import NliError
from corpora.progress import Progress, silent

MAX_BYTES = 4 * 2**30
TIMEOUT_SECONDS = 60


def download(url: str, target: Path, sha256: str | None, progress: Progress = silent) -> None:
    """Make `target` the whole file. A broken download is resumed by the next call."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(target.name + ".part")
    version = target.with_name(target.name + ".version")
    if not target.exists():
        try:
            _receive(url, part, version, progress)
        except requests.RequestException as error:
            raise NliError(
                f"Cannot download {url}: {error}. Run the command again to go on, or give "
                "another address with --url."
            ) from error
        version.unlink()
    if sha256 and _checksum(received := target if target.exists() else part) != sha256:
        part.unlink(missing_ok=True)
        raise NliError(
            f"{target if received == target else url} does not have the published SHA-256 "
            f"{sha256}. Download it afresh; if its owner has changed it, use `nlitool import`."
        )
    if not target.exists():
        part.rename(target)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receive(url: str, part: Path, version: Path, progress: Progress) -> None:
    headers = {"Accept-Encoding": "identity"}
    done = part.stat().st_size if part.exists() and version.exists() else 0
    if done:
        # One byte is asked for twice, so that the range of a complete part is still valid.
        headers["Range"] = f"bytes={(done := done - 1)}-"
        if tag := version.read_text("utf-8"):
            headers["If-Range"] = tag
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {done}-")
        if response.status_code == 416 or (response.status_code == 206 and not resumed):
            part.unlink(missing_ok=True)
            raise requests.HTTPError("the server cannot resume it")
        response.raise_for_status()
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise NliError(f"{url} is a web page, not the file. Give its new address with --url.")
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
