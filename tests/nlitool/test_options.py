"""An option is declared once, and holds alike in Python and on the command line."""

import subprocess
import sys
from pathlib import Path

import pytest

import nlitool

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "value", "limit"), [("repeats", 0, "at least 1"), ("repeats", 1001, "at most 1,000")]
)
def test_a_range_holds_in_both_places(cli, name, value, limit):
    with pytest.raises(nlitool.NliError, match=f"`{name}=` must be {limit}"):
        nlitool.crosseval(None, **{name: value})
    assert f"Invalid value for '--{name}'" in cli("crosseval", f"--{name}", value, status=2).err


def test_a_public_function_gives_its_command_the_option_and_its_help(cli):
    sentence = "The table's encoding, such as cp1252."
    assert f"encoding: {sentence}" in nlitool.score.__doc__
    assert sentence in " ".join(cli("score", "--help").out.split())


def test_the_shell_completes_an_option_of_a_public_function(cli_process):
    typed = {"COMP_WORDS": "nlitool compare --st", "COMP_CWORD": "2"}
    assert cli_process(env=typed | {"_NLITOOL_COMPLETE": "complete_bash"}).out == "--stage\n"


def test_listing_the_commands_imports_none_of_their_work():
    script = """if True:
        import sys
        from nlitool.cli.main import app
        app(["--help"], standalone_mode=False)
        print({"numpy", "scrapy", "jinja2"} & sys.modules.keys())"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT)
    assert "crosseval" in printed and printed.endswith("set()\n")
