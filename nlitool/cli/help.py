"""Help pages whose options stand under headings, in plain text."""

import re
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand

TYPE = re.compile(r" <(list\S*|str|path)>$|(?<=int) range|(?<=float) range")
LAST_GROUPS = {"Output": 1, "Report": 2, "Cores and clusters": 3}


class OptionsByGroup(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, records in help_records(self, ctx).items():
            with formatter.section(heading):
                formatter.write_dl(records)


def help_records(command: Any, context: Any) -> dict[str, list[tuple[str, str]]]:
    """Each parameter's spelling and help, by heading. The arguments come first."""
    groups = defaultdict(list)
    parameters = sorted(command.get_params(context), key=lambda p: p.param_type_name != "argument")
    for parameter in parameters:
        if record := parameter.get_help_record(context):
            is_argument = parameter.param_type_name == "argument"
            heading = getattr(parameter, "rich_help_panel", None) or "Options"
            groups["Arguments" if is_argument else heading].append(
                (TYPE.sub("", record[0]), record[1])
            )
    return dict(sorted(groups.items(), key=lambda group: LAST_GROUPS.get(group[0], 0)))
