"""What git ignores in a working tree, and which files decide that."""

import os
from pathlib import Path

from aidememo_store.base.git.running import ask_git, names_from

_HOMES = "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"


def not_ignored(top: Path, paths: list[str]) -> list[str]:
    """Those of these paths that no rule ignores."""
    # This command refuses literal pathspecs; after "./", a colon is no magic either.
    given = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    asked = "check-ignore", "-z", "--stdin", "--no-index"
    variables = {"GIT_LITERAL_PATHSPECS": "0"}
    listed = ask_git(top, *asked, given=given, answers=(0, 1), variables=variables).stdout
    ignored = set(os.fsdecode(listed).split("\0"))
    return [path for path in paths if f"./{path}" not in ignored]


def settings_of_caller() -> tuple[str | None, ...]:
    """The variables that say where git's settings are. The daemon's callers may differ in them."""
    return tuple(map(os.environ.get, _HOMES))


def files_with_rules(top: Path) -> set[str]:
    """The files, apart from each `.gitignore`, that decide which paths git lists. Some may not
    exist yet."""
    own = "index", "info/exclude", "config", "config.worktree"
    asked = (word for name in own for word in ("--git-path", name))
    files = os.fsdecode(ask_git(top, "rev-parse", *asked).stdout).splitlines()
    origins = names_from(top, "config", "-z", "--list", "--show-origin", "--name-only")[::2]
    files += (origin.removeprefix("file:") for origin in origins if origin.startswith("file:"))
    files += names_from(top, "config", "-z", "--path", "--default", "", "core.excludesFile")
    home, settings, *named = settings_of_caller()
    usual = settings or f"{home}/.config"
    files += f"{home}/.gitconfig", f"{usual}/git/config", f"{usual}/git/ignore"
    return {str(top / file) for file in (*files, *named) if file}
