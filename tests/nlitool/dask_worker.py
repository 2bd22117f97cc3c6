"""Loaded into each test worker. It bars the store, logs each job, and dies where it is told to."""

import os
import signal
import sys
from pathlib import Path

ROLES = {"_parse": "annotation", "run_job": "job"}


def _refuse_stores(event, arguments):
    if event == "sqlite3.connect" or (event == "open" and ".db" in Path(str(arguments[0])).suffix):
        raise PermissionError("A worker has no store.")


def _watched(function):
    role = ROLES[function.__name__]

    def run(*arguments):
        with Path("log").open("a") as log:
            log.write(f"{role}\n")
        if Path(f"die-in-{role}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments)

    return run


def dask_setup(worker):
    sys.modules["torch"] = None  # spaCy would take seconds to import it
    sys.addaudithook(_refuse_stores)
    from nlitool.evaluation import running
    from nlitool.features import extraction

    extraction._parse = _watched(extraction._parse)
    running.run_job = _watched(running.run_job)
