"""Copies the skill, whose one text is in the Claude Code plugin, to where an agent reads it."""

import re
from contextlib import suppress
from pathlib import Path

from aidememo_mcp.addresses import SERVER_NAME
from aidememo_mcp.installers.clients import AgentClient
from aidememo_mcp.installers.documents import TextFile
from aidememo_store.base.errors import Conflict

PLUGIN = Path(__file__).parents[1] / "plugin"
FILES = ("SKILL.md", "REFERENCE.md", "BEHAVIOR.md")
_OLD_BLOCK = re.compile(
    r"<!-- BEGIN aidememo-skill -->(?:(?!<!-- BEGIN aidememo-skill).)*?"
    r"<!-- END aidememo-skill -->\n?",
    re.DOTALL,
)


def destination(client: AgentClient) -> Path:
    return client.folder / "skills" / SERVER_NAME


def differing(folder: Path) -> list[TextFile]:
    """The skill's files that are there with another text."""
    return [file for file in _updated(folder) if file.existed and file.changed]


def install(client: AgentClient, folder: Path | None, force: bool) -> list[Path]:
    """Write the skill's files. Returns the backups of what it replaced."""
    files = _updated(folder or destination(client))
    _refuse_to_lose(files, force, "replaces")
    if folder is None:
        files += _without_old_block(client)
    return [backup for file in files if (backup := file.save())]


def uninstall(client: AgentClient, folder: Path | None, force: bool) -> list[Path]:
    """Remove the skill's files and return them. Any others in the folder stay."""
    target = folder or destination(client)
    files = [file for file in _updated(target) if file.existed]
    _refuse_to_lose(files, force, "removes")
    for file in files:
        if file.changed:
            file.back_up()
        file.path.unlink()
    with suppress(OSError):
        target.rmdir()
    for file in [] if folder else _without_old_block(client):
        file.save()
    return [file.path for file in files]


def _updated(folder: Path) -> list[TextFile]:
    files = [TextFile(folder / name) for name in FILES]
    for file in files:
        file.text = TextFile(PLUGIN / "skills" / SERVER_NAME / file.path.name).text
    return files


def _refuse_to_lose(files: list[TextFile], force: bool, verb: str) -> None:
    for file in files:
        if file.existed and file.changed and not force:
            raise Conflict(
                f"{file.path} was edited or comes from another version; "
                f"--force {verb} it and keeps a backup"
            )


def _without_old_block(client: AgentClient) -> list[TextFile]:
    """Take out of OpenCode's rules the skill that AideMemo put there before OpenCode had skills."""
    if client.name != "opencode":
        return []
    rules = TextFile(client.folder / "AGENTS.md")
    rules.text = _OLD_BLOCK.sub("", rules.text)
    return [rules]
