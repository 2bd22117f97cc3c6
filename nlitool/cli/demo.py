from typing import Annotated

import nlitool
from nlitool.cli.options import Keywords, OptionsOf
from nlitool.cli.output import Output


def demo(output: Output, options: Annotated[Keywords, OptionsOf("run_demo")]) -> None:
    """Fetch, import and score made-up texts, with no network."""
    output.show(nlitool.run_demo(**options))
