"""Sending requests to an OpenAI-compatible server, as many at once as it will take."""

import logging
import os
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from contextlib import suppress
from threading import Thread
from typing import Any

from corpora.errors import NliError
from corpora.network import is_loopback
from nlitool.systems.chat.prompt import Request
from nlitool.systems.chat.replies import Reply, Token
from nlitool.systems.chat.settings import ChatSettings

try:
    import openai
except ImportError as error:
    raise NliError(
        "A chat recipe needs `openai`: install nlitool with its extra `chat`."
    ) from error

log = logging.getLogger("nlitool")

CONNECT_SECONDS = 10
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0
LONGEST_RATE_LIMIT = 600.0
MOST_ATTEMPTS = 6

SENT_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
OPTIONAL_FIELDS = {
    "response_format": re.compile(r"response.format|schema|grammar|structured", re.I),
    "logprobs": re.compile(r"log.?prob", re.I),
    "temperature": re.compile(r"temperature", re.I),
    "max_tokens": re.compile(r"max_completion_tokens", re.I),
}
"""What a server may refuse, and how its error then reads."""
TOO_LONG = re.compile(r"context.(size|length|window)|too long", re.I)
FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt", re.I)


class Endpoint:
    """One server. Texts and the key go to its address only."""

    def __init__(self, settings: ChatSettings) -> None:
        variable = settings.key_variable
        self.settings, self.key = settings, os.environ.get(variable, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise NliError(f"{variable} holds characters that no key has. Set it anew.")
        self.is_local = is_loopback(settings.url)
        self.refused_fields: list[str] = []
        self.has_answered = False

    def ask(
        self,
        names: Iterable[str],
        request: Callable[[str], Request],
        keep: Callable[[str, Reply], None],
    ) -> None:
        """Send each name's request, and hand its reply to `keep` as it comes, in this thread."""
        waiting, pace = deque(names), Pace(self.settings.parallel)
        running: dict[Future[Reply], str] = {}
        failures: Counter[str] = Counter()
        with self._client() as client:
            try:
                while waiting or running:
                    # The first request goes alone, to learn what the server accepts.
                    width = int(pace.width) if self.has_answered else 1
                    while waiting and len(running) < width and not pace.pause_left():
                        name = waiting.popleft()
                        running[_in_thread(self._post, client, request(name))] = name
                    if not running:
                        time.sleep(pace.pause_left())
                    done, _ = wait(running, pace.pause_left() or None, FIRST_COMPLETED)
                    for future in done:
                        name = running[future]
                        if error := future.exception():
                            self._prepare_retry(error, pace, failures, name)
                            waiting.appendleft(name)
                        else:
                            keep(name, future.result())
                            self._note_answer()
                            pace.speed_up()
                        del running[future]
            except (NliError, KeyboardInterrupt):
                if not all(future.done() for future in running):
                    log.warning("Stopping once the replies that were already asked for are kept.")
                for future in as_completed(running):
                    if not future.exception():
                        keep(running[future], future.result())
                raise

    def _note_answer(self) -> None:
        if not self.has_answered and (fields := ", ".join(self.refused_fields)):
            log.warning(f"The chat server was asked without {fields}, after it refused that.")
        self.has_answered = True

    def _client(self) -> openai.OpenAI:
        url = self.settings.url
        # A proxy could read plain HTTP, but only relays HTTPS.
        may_use_proxy = url.lower().startswith("https:") and not self.is_local
        try:
            http_client = openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=may_use_proxy,
                event_hooks={"request": [self._set_headers]},
            )
        except (ImportError, ValueError, OSError) as error:
            raise NliError(
                f"The proxy or certificates that your environment names cannot be used: {error}"
            ) from None
        # The client would retry each request by itself, while the others kept the server busy.
        return openai.OpenAI(
            base_url=url,
            api_key="none",
            max_retries=0,
            timeout=openai.Timeout(self.settings.timeout, connect=CONNECT_SECONDS),
            http_client=http_client,
        )

    def _set_headers(self, request: Any) -> None:
        """The client adds headers from several OPENAI_ variables, which are for another server."""
        for name in set(request.headers) - SENT_HEADERS:
            del request.headers[name]
        if self.key:
            request.headers["Authorization"] = f"Bearer {self.key}"

    def _post(self, client: openai.OpenAI, request: Request) -> Reply:
        for name in self.refused_fields:
            value = request.pop(name, None)
            if name == "max_tokens":
                request["max_completion_tokens"] = value
            elif name == "logprobs":
                request.pop("top_logprobs", None)
        try:
            # Plain JSON, since servers depart from the types that `create` promises.
            completion = client.post("/chat/completions", cast_to=object, body=request)
            return self._reply(completion)
        except openai.BadRequestError as error:
            if FILTERED.search(str(error.body)):
                return Reply(f"(refused: {self._said(error)})", [])
            raise
        except (LookupError, TypeError, AttributeError, ValueError):
            raise NliError(
                f"{self.settings.url} did not answer with a chat completion. Check chat.url, "
                "which usually ends in /v1."
            ) from None

    def _reply(self, completion: Any) -> Reply:
        choice = completion["choices"][0]
        text = choice["message"].get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        if refusal := choice["message"].get("refusal"):
            text = f"(refused: {' '.join(refusal.split())})"
        tokens = []
        with suppress(LookupError, TypeError):
            tokens = [
                Token(token["token"], float(token["logprob"]), _likeliest(token))
                for token in choice["logprobs"]["content"]
            ]
        return Reply(self._without_key(text), tokens, choice.get("finish_reason") == "length")

    def _prepare_retry(
        self, error: BaseException, pace: "Pace", failures: Counter[str], name: str
    ) -> None:
        """Change the request or the pace so that another attempt can succeed, or else raise."""
        if not isinstance(error, openai.APIError):
            raise error
        status = getattr(error, "status_code", 0)
        # A request that timed out is not sent again, since the server may still be working on it.
        was_dropped = self.has_answered and type(error) is openai.APIConnectionError
        if status == 429 and error.code != "insufficient_quota":
            if pace.slow_down(_retry_after(error)):
                return
        elif not self.has_answered and self._drop_refused_field(status, str(error.body)):
            return
        elif status in (408, 409) or status >= 500 or was_dropped:
            failures[name] += 1
            if failures[name] < MOST_ATTEMPTS and pace.slow_down(_retry_after(error)):
                return
        raise NliError(self._explained(error, status)) from None

    def _drop_refused_field(self, status: int, said: str) -> bool:
        fields = [name for name in OPTIONAL_FIELDS if name not in self.refused_fields]
        suspects = [name for name in fields if OPTIONAL_FIELDS[name].search(said)]
        if status in (400, 422) and not TOO_LONG.search(said):
            suspects = suspects or fields
        if status < 400 or status == 401 or not suspects:
            return False
        self.refused_fields.append(suspects[0])
        return True

    def _explained(self, error: openai.APIError, status: int) -> str:
        url, variable = self.settings.url, self.settings.key_variable
        if isinstance(error, openai.APITimeoutError):
            return (
                f"{url} did not answer in time. If the server is slow, lower chat.parallel or "
                "raise chat.timeout."
            )
        if not status:
            cause = self._without_key(str(error.__cause__ or error))
            return f"Nothing answers at {url} ({cause}). Start the server, or check chat.url."
        if 300 <= status < 400:
            return (
                f"{url} redirects to another address, and texts are sent only to the address that "
                "you gave. Set chat.url to the server's own address."
            )
        if status in (401, 403):
            advice = f"Put this server's key in the environment variable {variable}."
        elif status == 404:
            advice = "Check chat.model, and chat.url, which usually ends in /v1."
        elif status == 413 or TOO_LONG.search(str(error.body)):
            advice = "Lower chat.max_characters or chat.examples, or give the model more context."
        elif status == 429 or status >= 500:
            advice = "Run this again later. Replies that are in the store are not asked for again."
        else:
            advice = "Check chat.model and chat.arguments."
        return f"{url} answered with error {status}: {self._said(error)!r}. {advice}"

    def _said(self, error: openai.APIError) -> str:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return " ".join(self._without_key(str(said)).split())[:300]

    def _without_key(self, text: str) -> str:
        """Local servers are given stand-in keys such as "x", which occur in honest replies."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text


class Pace:
    """How many requests may be under way. That halves when the server is busy, then recovers."""

    def __init__(self, widest: int) -> None:
        self.widest, self.width = widest, float(widest)
        self.pause, self.resume_at, self.paused_for = FIRST_PAUSE, 0.0, 0.0

    def pause_left(self) -> float:
        return max(0.0, self.resume_at - time.monotonic())

    def speed_up(self) -> None:
        self.width = min(self.widest, self.width + 1 / self.width / 4)
        self.pause, self.paused_for = FIRST_PAUSE, 0.0

    def slow_down(self, seconds_asked: float | None) -> bool:
        """Pause, and say whether there is still hope."""
        seconds = seconds_asked or self.pause
        if not self.pause_left():  # requests that fail together count once
            self.width = max(1, self.width / 2)
            self.pause = min(2 * self.pause, LONGEST_PAUSE)
            self.paused_for += seconds
            if 5 <= seconds <= LONGEST_RATE_LIMIT:
                log.info(f"The chat server is busy. Trying again in {seconds:.0f} seconds.")
        self.resume_at = max(self.resume_at, time.monotonic() + seconds)
        return max(self.paused_for, seconds) <= LONGEST_RATE_LIMIT


def _in_thread(function: Callable[..., Reply], *arguments: Any) -> Future[Reply]:
    """Unlike an executor's threads, this one does not hold up a second Ctrl-C."""
    future: Future[Reply] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _likeliest(token: dict[str, Any]) -> list[tuple[str, float]]:
    listed = token.get("top_logprobs") or []
    return [
        (each["token"], float(each["logprob"])) for each in listed if each["logprob"] is not None
    ]


def _retry_after(error: Any) -> float | None:
    with suppress(AttributeError, KeyError, ValueError):
        return max(0.0, float(error.response.headers["retry-after"]))
    return None
