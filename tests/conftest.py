import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from nlitool.cli.main import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    def expect(self, status):
        assert "Traceback" not in self.err, self.err
        assert self.status == status, self.err
        return self


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, whose nli.db is the store."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NLITOOL_DB", "")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def cli(capfd):
    """Run a command line in this process, and check its exit status."""

    def run(*arguments, status=0):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capfd.readouterr()).expect(status)

    return run


@pytest.fixture
def cli_process():
    """Run a command line in a process of its own, and check its exit status."""

    def run(*arguments, status=0, input="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "nlitool", *map(str, arguments)],
            input=input,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=240,
        )
        return Run(done.returncode, done.stdout, done.stderr).expect(status)

    return run
