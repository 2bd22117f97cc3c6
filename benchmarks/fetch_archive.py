"""A stand-in for the Wayback Machine on 127.0.0.1, over a folder of saved Lang-8 pages.

    python -m benchmarks.fetch_archive PAGES --manifest-out URLS [--copies N] [--faults SEED]

It prints its address when it is ready. /_truth says which URLs can be recovered, and /_stats counts
the requests, the pages delivered more than once, and the requests made inside a Retry-After.
"""

import argparse
import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from aiohttp import web

FAULT_SHARES = {
    "flaky": 2,  # 503 twice
    "throttle": 1,  # 429 until a second has passed
    "drop": 2,  # half a body, once
    "missing": 2,
    "excluded": 2,
    "deleted": 2,  # a later capture is the site's 404
    "closed": 2,  # a later capture is a closing notice
    None: 87,
}
LATER_CAPTURES = {"deleted": ("20221201000000", 404), "closed": ("20240301000000", 200)}
IN_FLIGHT_SECONDS = 0.25  # a request that comes this soon after a 429 was sent before it arrived
OWN_URL = re.compile(rb"http://lang-8\.com/\d+/journals/\d+(?=. property=.og:url)")
TEXT_START = re.compile(rb"id=.body_show_ori.>\s*")


@dataclass(slots=True)
class Entry:
    url: str
    html: bytes
    copy: int
    fault: str | None
    stamp: str
    tries: int = 0
    deliveries: int = 0
    free_at: float = 0.0

    def body(self) -> bytes:
        if not self.copy:
            return self.html
        html = OWN_URL.sub(self.url.encode(), self.html, 1)
        return TEXT_START.sub(rb"\g<0>copy%d " % self.copy, html, 1)

    def captures(self) -> dict[str, int]:
        if self.fault in ("missing", "excluded"):
            return {}
        later = LATER_CAPTURES.get(self.fault or "")
        return dict([(self.stamp, 200), *([later] if later else [])])


def load(folder: Path, copies: int, seed: int | None) -> dict[str, Entry]:
    faults, dates, entries = random.Random(seed), random.Random(0), {}
    for html in map(Path.read_bytes, sorted(folder.glob("*.html"))):
        own = OWN_URL.search(html)[0].decode()
        for copy in range(copies):
            url = f"{own}{copy:06}" if copy else own
            [fault] = faults.choices(list(FAULT_SHARES), list(FAULT_SHARES.values()))
            stamp = f"{dates.randint(2013, 2021)}{dates.randint(1, 12):02}15120000"
            entries[url] = Entry(url, html, copy, None if seed is None else fault, stamp)
    return entries


def moment(stamp: str) -> datetime:
    """A short stamp stands for the end of its year."""
    full = stamp if len(stamp) == 14 else f"{stamp[:4].ljust(4, '9')}1231235959"
    parts = (int(full[at : at + 2]) for at in range(4, 14, 2))
    return datetime(int(full[:4]), *parts, tzinfo=UTC)


def page(status: int, body: bytes = b"", **headers: str) -> web.Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return web.Response(status=status, body=body, headers=named, content_type="text/html")


class Archive:
    def __init__(self, entries: dict[str, Entry]) -> None:
        self.entries, self.throttled = entries, []
        self.counts = Counter(requests=0, retry_after_violations=0)

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        entries = self.entries.values()
        if request.path == "/_truth":
            truth = {entry.url: "recoverable" if entry.captures() else "gone" for entry in entries}
            return web.json_response(truth)
        if request.path == "/_stats":
            repeats = sum(max(entry.deliveries - 1, 0) for entry in entries)
            return web.json_response({**self.counts, "repeats": repeats})
        now = time.monotonic()
        self.throttled = [sent for sent in self.throttled if now - sent < 1]
        self.counts["requests"] += 1
        self.counts["retry_after_violations"] += any(
            now - sent > IN_FLIGHT_SECONDS for sent in self.throttled
        )
        if request.path == "/cdx/search/cdx":
            entry = self.entries.get(request.query["url"])
            rows = entry.captures().items() if entry else ()
            lines = (f"- {at} {entry.url} text/html {status} D{at} 1\n" for at, status in rows)
            return web.Response(text="".join(lines))
        stamp, _, url = request.raw_path.removeprefix("/web/").partition("id_/")
        entry = self.entries.get(url)
        if entry and entry.fault == "excluded":
            return page(200, b"This URL has been excluded from the Wayback Machine.")
        if not entry or not entry.captures():
            return page(404, b"The Wayback Machine has not archived that URL.")
        nearest = min(entry.captures(), key=lambda at: abs(moment(at) - moment(stamp)))
        if nearest != stamp:
            return page(302, Location=f"http://{request.host}/web/{nearest}id_/{url}")
        return await self.replay(request, entry, stamp, now)

    async def replay(self, request, entry: Entry, stamp: str, now: float) -> web.StreamResponse:
        entry.tries += 1
        if entry.fault == "flaky" and entry.tries < 3:
            return page(503)
        if entry.fault == "throttle" and (entry.tries == 1 or now < entry.free_at):
            entry.free_at = now + 1
            self.throttled.append(now)
            return page(429, Retry_After="1")
        captures, base = entry.captures(), f"http://{request.host}/web"
        ends = {"first": min(captures), "last": max(captures)}
        marks = {
            "Memento-Datetime": format_datetime(moment(stamp), usegmt=True),
            "Link": ", ".join(
                f'<{base}/{at}/{entry.url}>; rel="{end} memento"' for end, at in ends.items()
            ),
        }
        if stamp != entry.stamp:
            return page(captures[stamp], b"<html><h1>Nothing is here now</h1></html>", **marks)
        body = entry.body()
        if entry.fault == "drop" and entry.tries == 1:
            half = web.StreamResponse(headers=marks | {"Content-Length": str(len(body))})
            await half.prepare(request)
            await half.write(body[: len(body) // 2])
            request.transport.close()
            return half
        entry.deliveries += 1
        return page(200, body, **marks)


async def serve(archive: Archive, seconds: float) -> None:
    runner = web.ServerRunner(web.Server(archive.handle, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.sleep(seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--manifest-out", type=Path, required=True)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--faults", type=int)
    parser.add_argument("--seconds", type=float, default=600)
    given = parser.parse_args()
    loaded = load(given.pages, given.copies, given.faults)
    given.manifest_out.write_text("".join(f"{url}\n" for url in loaded))
    asyncio.run(serve(Archive(loaded), given.seconds))
