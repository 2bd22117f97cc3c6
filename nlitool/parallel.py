"""One way to run jobs side by side: on this machine's cores or on a Dask cluster."""

import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from corpora.errors import NliError
from nlitool.version import __version__

Answer = TypeVar("Answer")
Crew = tuple[Executor, int, list[Any]]
"""An executor, how many jobs it runs at once, and the shared arguments as it takes them."""

CONNECT_SECONDS = 10
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Up to `jobs` cores of this machine (default: all), or the Dask scheduler at `cluster`."""

    jobs: int | None = None
    cluster: str | None = None

    @property
    def local(self) -> "Workers":
        return Workers(self.jobs)

    def imap(
        self,
        function: Callable[..., Answer],
        items: Iterable[object],
        processes: bool = False,
        shared: object = None,
    ) -> Iterator[Answer]:
        """Yield the answers in order, taking items only as workers come free.

        Local jobs run in threads, which suits compiled code; Python code asks for `processes`.
        What is `shared` is the function's first argument, and is sent to a cluster once.
        """
        items, common = iter(items), [] if shared is None else [shared]
        first = list(islice(items, 2))
        if not first or (not self.cluster and (len(first) == 1 or self._cores == 1)):
            yield from (function(*common, item) for item in chain(first, items))
            return
        with self._executor(processes, common) as (executor, width, common):
            running: deque[Future[Answer]] = deque()
            try:
                for item in chain(first, items):
                    running.append(executor.submit(function, *common, item))
                    if len(running) > 2 * width:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
            finally:
                for future in running:
                    future.cancel()

    @property
    def _cores(self) -> int:
        return self.jobs or core_count()

    @contextmanager
    def _executor(self, processes: bool, common: list[Any]) -> Iterator[Crew]:
        if self.cluster:
            with _dask(self.cluster, common) as found:
                yield found
        elif processes:
            from joblib.externals.loky import ProcessPoolExecutor

            with ProcessPoolExecutor(self._cores, env=ONE_THREAD) as executor:
                yield executor, self._cores, common
        else:
            with ThreadPoolExecutor(self._cores) as executor:
                yield executor, self._cores, common


@contextmanager
def _dask(address: str, common: list[Any]) -> Iterator[Crew]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise NliError("--cluster needs Dask: install nlitool with its extra `cluster`.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise NliError(
            f"No Dask scheduler with workers answers at {address}: {error}. Start them with "
            "`dask scheduler` and `dask worker ADDRESS`."
        ) from error
    with client, warnings.catch_warnings():
        _check_versions(client)
        # Unlike scattered data, a task's result can be made again when its worker dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = [client.submit(pickle.loads, pickle.dumps(own), pure=False) for own in common]
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values()), sent
        except KilledWorker as error:
            raise NliError(
                f"One job ended several workers at {address}. Give them more memory, or fewer "
                "threads each."
            ) from error
        except CancelledError as error:
            raise NliError(
                f"The Dask scheduler at {address} went away. Start it, and run this again."
            ) from error


def _check_versions(client: Any) -> None:
    """Another version could give other numbers under this one's signature."""

    def version() -> str:  # a local function travels whole, so it runs where nlitool is missing
        from importlib import import_module, util

        return import_module("nlitool.version").__version__ if util.find_spec("nlitool") else "none"

    for worker, found in client.run(version, on_error="ignore").items():
        if found != __version__:
            raise NliError(f"Install nlitool {__version__} on the worker {worker}; it has {found}.")
