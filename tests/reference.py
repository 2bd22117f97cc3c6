"""Write docs/commands.md from the commands themselves: python -m tests.reference"""

from pathlib import Path

from typer.main import get_command

from nlitool.cli.commands import help_records
from nlitool.cli.main import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
HEAD = """# Commands

This page is generated from the commands. Results go to standard output, and messages to standard
error. The exit status is 0 when done, 1 on an error, 2 on a mistake in the command line, and 3 when
a fetch ends with rows that are `failed` or `pending`.
"""


def commands(group=None, name="nlitool"):
    """Each command that takes no subcommand, with its whole name."""
    for word, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command.built()


def reference():
    sections = [HEAD]
    for name, command in commands():
        context = command.context_class(command, info_name=name)
        rows = []
        for heading, records in help_records(command, context).items():
            rows += [] if heading in ("Arguments", "Options") else [f"| **{heading}** | |"]
            for form, help in records:
                cells = [f"`{form}`", " ".join(help.split())]
                rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        table = "\n".join(row for row in rows if "--help" not in row)
        sections.append(f"## {name}\n\n{command.help}\n\n| Takes | Meaning |\n|---|---|\n{table}\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
