"""Writes docs/keys.md from the keys' declarations: `make snapshots`."""

from itertools import groupby
from pathlib import Path

from aidememo_tui.keys import display, every_key

PAGE = Path(__file__).parents[2] / "docs" / "keys.md"
_INTRODUCTION = """\
# Keys

This page is generated. Rebind a key by its id in `~/.aidememo/config.toml`; separate several keys
with commas. The workbench reports unknown ids and clashes when it starts. A key means one thing
everywhere. An action without one is in the actions menu and the palette.

```toml
[keys]
home.accept = "A"
app.quit = "ctrl+x,f10"
```
"""


def reference():
    lines = [_INTRODUCTION]
    for place, keys in groupby(sorted(every_key().items()), lambda item: item[0].partition(".")[0]):
        lines += [f"## {place}\n", "| Id | Key | Does |", "|---|---|---|"]
        for id, binding in keys:
            shown = ", ".join(f"`{name}`" for name in map(display, binding.key.split(",")) if name)
            lines.append(f"| `{id}` | {shown} | {binding.description}: {binding.tooltip} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
