"""Tells pages, agents' instructions and decision records by their names."""

import re
from pathlib import Path

AGENTS_FOLDERS = ".cursor", ".claude", ".github", ".windsurf", ".clinerules"
_SUFFIXES = ".md", ".markdown", ".mdc"
_INSTRUCTIONS = re.compile(
    r"/(?:(?:AGENTS?|CLAUDE|GEMINI)(?:\.override|\.local)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules"
    r"|(?:\.(?:cursor|claude|windsurf)/rules|\.clinerules)/.{1,300}\.mdc?"
    r"|\.github/(?:copilot-instructions|instructions/.{1,300}\.instructions)\.md)$"
)
_RECORDS_FOLDER = re.compile(
    r"adrs?|(?:architecture[-_ ]?)?decisions?(?:[-_ ]?(?:records|log))?", re.I
)
_NAMED_AS_RECORD = re.compile(r"adr[-_ ]?\d", re.IGNORECASE)
_INDEX = re.compile(r"readme|index|toc", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:.*[-_ ])?template", re.IGNORECASE)


def is_page(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def is_instructions(file: Path) -> bool:
    return bool(_INSTRUCTIONS.search(file.as_posix()))


def is_template(file: Path) -> bool:
    """Whether it is a form to fill in, whose "Decision" is none."""
    return bool(_TEMPLATE.fullmatch(file.stem))


def is_record_file(file: Path) -> bool:
    """Whether it is named as a decision record, or lies among them, perhaps in a category."""
    if not is_page(file.name) or is_template(file) or _INDEX.fullmatch(file.stem):
        return False
    folders = file.parent.parts[-2 if file.name[0].isdigit() else -1 :]
    return bool(_NAMED_AS_RECORD.match(file.name)) or any(map(_RECORDS_FOLDER.fullmatch, folders))
