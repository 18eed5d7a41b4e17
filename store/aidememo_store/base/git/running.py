"""Runs git, with a time limit, no network, and no program that a repository names."""

import os
import subprocess
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.text import one_line

_PATIENCE_SECONDS = 120
# A partial clone would fetch what it lacks. Git's refusal of another user's repository stands,
# because its configuration can name programs to run.
_SETTINGS = {"protocol.allow": "never", "core.fsmonitor": "false", "log.showSignature": "false"}
_EMPTY = "AIDEMEMO_EMPTY_SETTING"


class Unreadable(Unavailable):
    """The repository is missing or damaged, or git cannot be run."""


def run_git(repository: Path, *arguments: str, lines: Iterable[str] = ()) -> str:
    """Git's output. `lines` are its input."""
    given = "".join(f"{line}\n" for line in lines).encode()
    return ask_git(repository, *arguments, given=given).stdout.decode(errors="replace")


def ask_git(
    repository: Path,
    *arguments: str,
    given: bytes = b"",
    answers: Container[int] = (0,),
    settings: Mapping[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return its result as bytes. An exit code outside `answers` is an error.

    `settings` add to git's configuration, and `variables` to its environment.
    """
    if not repository.is_dir():
        raise Unreadable(f"the repository {shown(repository)} is missing")
    env = environment(repository) | dict(variables or {})
    chosen = {**_SETTINGS, **(settings or {})}
    # Unlike -c, --config-env takes a name with "=" in it. Both beat what the environment sets.
    fixed = [word for name, value in chosen.items() if value for word in ("-c", f"{name}={value}")]
    fixed += [f"--config-env={name}={_EMPTY}" for name, value in chosen.items() if not value]
    try:
        result = subprocess.run(
            ["git", *fixed, "-C", str(repository), *arguments],
            input=given,
            capture_output=True,
            check=False,
            env=env,
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise Unreadable(f"cannot run git: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Unreadable(f"git did not finish reading {shown(repository)}") from None
    if result.returncode not in answers:
        said = one_line(result.stderr.decode(errors="replace").removeprefix("fatal: "), 200)
        raise Unreadable(f"git cannot read {shown(repository)}: {said}")
    return result


def environment(repository: Path) -> dict[str, str]:
    """The environment for git, or for a program that runs it. Our settings follow the user's."""
    # In a hook, GIT_DIR and its like would make git answer for another repository.
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    count = env.get("GIT_CONFIG_COUNT", "")
    theirs = int(count) if count.isdecimal() else 0
    for number, (name, value) in enumerate(_SETTINGS.items(), theirs):
        env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {
        "GIT_CONFIG_COUNT": str(theirs + len(_SETTINGS)),
        _EMPTY: "",
        "GIT_CEILING_DIRECTORIES": str(repository.parent),
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_LITERAL_PATHSPECS": "1",
    }


def names_from(repository: Path, *arguments: str) -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(ask_git(repository, *arguments).stdout).split("\0")[:-1]


def dirty_paths(worktree: Path) -> list[str]:
    """Changed, staged, deleted and untracked files. A rename gives both of its names."""
    return sorted(status_of(worktree))


def status_of(worktree: Path, *within: str) -> dict[str, str]:
    """Git's two-letter code for each dirty path."""
    options = "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty"
    listed = compare_with_git(worktree, "status", *options, "--", *within)
    return {line[3:].rstrip("/"): line[:2] for line in os.fsdecode(listed).split("\0")[:-1]}


def compare_with_git(worktree: Path, *arguments: str) -> bytes:
    """Run a git command that looks at the files, with the filter programs switched off."""
    names = names_from(worktree, "config", "-z", "--name-only", "--list")
    no_filters = {name: "" for name in names if name.startswith("filter.")}
    return ask_git(worktree, *arguments, settings=no_filters).stdout


def commit_of(repository: Path, revision: str) -> str | None:
    """The commit that a revision names. None if there is none, as for HEAD in a new repository."""
    if revision.startswith(("-", "^")) or not revision.isprintable():
        return None
    asked = "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}"
    found = ask_git(repository, *asked, answers=(0, 1, 128))
    return None if found.returncode else found.stdout.decode().strip()


def shown(path: Path) -> str:
    return one_line(str(path))
