"""Writes the tables of docs/configuration.md from the list of known settings."""

import re

from aidememo_store.base.known_settings import KNOWN
from tests.generators.references import DOCS

PAGE = DOCS / "configuration.md"


def _table(ignored):
    rows = []
    for setting in (one for one in KNOWN if one.ignored == ignored):
        default = setting.default
        default = str(default).lower() if isinstance(default, bool) else default
        cells = [f"`{setting.key}`", *([] if ignored else [f"`{default}`" * (default is not None)])]
        rows.append(f"| {' | '.join([*cells, setting.help])} |\n")
    return "".join(rows)


def reference():
    text = PAGE.read_text(encoding="utf-8")
    for heading, ignored in (("Meaning", False), ("Instead", True)):
        rows = re.search(rf"\| {heading} \|\n[-|]+\n((?:\|.*\n)*)", text)
        text = text[: rows.start(1)] + _table(ignored) + text[rows.end(1) :]
    return text


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
