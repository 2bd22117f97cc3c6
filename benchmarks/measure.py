"""Wall time, CPU time and peak memory of a command."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("NLI_DATA", Path.home() / ".cache" / "nli-data"))
NLITOOL = [sys.executable, "-m", "nlitool"]


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    out: str
    status: int


def measure(*command: object, statuses=(0,), env=None) -> Measured:
    """Peak memory is that of the largest single process, children included."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=err, env=os.environ | (env or {})
        )
        _, waited, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = status = os.waitstatus_to_exitcode(waited)
        out.seek(0)
        err.seek(0)
        if status not in statuses:
            raise SystemExit(f"{command} ended with status {status}:\n{err.read()[-3000:]}")
        peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Measured(seconds, usage.ru_utime + usage.ru_stime, peak_mb, out.read(), status)
