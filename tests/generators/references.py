"""Writes docs/commands.md, tools.md and methods.md from the program: `make references`."""

import re
from pathlib import Path

from cyclopts import Parameter

from aidememo_mcp.parameters import REQUIRED
from aidememo_mcp.tool import IDENTITY
from aidememo_mcp.tools.catalog import CORE, TOOLS
from aidememo_tui.cli.app import COMMANDS, build_app
from aidememo_tui.cli.options import GLOBAL
from tests.generators import sdk_reference

DOCS = Path(__file__).parents[2] / "docs"
_APP = build_app()


def _table(columns, rows):
    def line(cells):
        return "| " + " | ".join(re.sub(r"[|*<]", r"\\\g<0>", cell) for cell in cells) + " |"

    return "\n".join([line(columns), "|---" * len(columns) + "|", *map(line, rows)]) if rows else ""


def _page(blocks):
    return "\n\n".join(filter(None, blocks)) + "\n"


def _code(words):
    return ", ".join(f"`{word}`" for word in words)


def _default(value, required):
    return "required" if required else f"`{value}`" if value else ""


def _options(command, are_global):
    rows = []
    arguments = command.assemble_argument_collection(
        default_parameter=Parameter.combine(_APP.default_parameter, command.default_parameter),
        parse_docstring=True,
    )
    for one in arguments:
        if one.show and not one.children and (GLOBAL in one.parameter.group) == are_global:
            choices = one.get_choices()
            meaning = [one.parameter.help, choices and f"One of {_code(sorted(choices))}."]
            default = one.field_info.default
            default = None if default is one.field_info.empty else default
            meaning = " ".join(" ".join(filter(None, meaning)).split())
            rows.append((_code(one.names), _default(default, one.required), meaning))
    return _table(("Argument", "Default", "Meaning"), rows)


def _command(command, words, summary):
    examples = (command.help_epilogue or "").splitlines()[1:]
    yield f"### `{' '.join(words)}`"
    yield " ".join(summary.partition("Args:")[0].split())
    if command.default_command:
        yield _options(command, are_global=False)
    if examples:
        yield "\n".join(["```sh", *map(str.strip, examples), "```"])
    for name in command:
        if not name.startswith("-") and command[name].show:
            yield from _command(command[name], [*words, name], command[name].help)


def commands():
    blocks = [
        "# Commands",
        "This page is generated. [Command line](cli.md) explains what all commands share.",
        "## Options for every command",
        _options(_APP, are_global=True),
        "## With no command",
        _APP.help,
        _options(_APP, are_global=False),
    ]
    for heading, summaries in COMMANDS.items():
        blocks.append(f"## {heading}")
        for names, summary in summaries.items():
            name, *aliases = names.split()
            also = f" Also {_code(aliases)}." if aliases else ""
            blocks += _command(_APP[name], [name], summary + also)
    return _page(blocks)


def _argument(name, parameter):
    schema, required = parameter.schema, parameter.default is REQUIRED
    fields = schema.get("items", {}).get("properties", ())
    notes = [
        schema.get("description"),
        "enum" in schema and f"One of {_code(schema['enum'])}",
        fields and f"Each has {_code(fields)}",
        not parameter.listed and "Not in `tools/list`",
    ]
    default = str(parameter.default).lower() if parameter.default else None
    names = _code([name, *parameter.aliases])
    return names, schema["type"], _default(default, required), ". ".join(filter(None, notes))


def tools():
    blocks = [
        "# Tools",
        "This page is generated. [MCP](mcp.md) explains what all tools share. Every tool also "
        f"takes {_code(IDENTITY)}.",
    ]
    for name, tool in TOOLS.items():
        effect = "Reads" if tool.read_only else "Destructive" if tool.destructive else "Writes"
        rows = [_argument(*item) for item in tool.parameters.items() if item[0] not in IDENTITY]
        blocks += [
            f"## `{name}`",
            f"{tool.description} *{effect}{'; core' if name in CORE else ''}.*",
            _table(("Argument", "Type", "Default", "Meaning"), rows),
        ]
    return _page(blocks)


def methods():
    return _page(sdk_reference.blocks())


PAGES = {"commands.md": commands, "tools.md": tools, "methods.md": methods}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
