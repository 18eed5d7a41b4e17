"""Runs git in a workspace, to read it and nothing else."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from aidememo_store.errors import Unavailable
from aidememo_store.text import one_line

_PATIENCE_SECONDS = 120
# A partial clone would fetch what it lacks. Git's refusal of another user's repository stands,
# because its configuration can name programs to run.
_SETTINGS = "protocol.allow=never", "core.fsmonitor=false"


class Unreadable(Unavailable):
    """The repository is missing or damaged, or git cannot be run."""


def run_git(repository: Path, *arguments: str, lines: Iterable[str] = ()) -> str:
    """Git's output. `lines` are its input."""
    if not repository.is_dir():
        raise Unreadable(f"the repository {shown(repository)} is missing")
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    # In a hook, GIT_DIR and its like would make git answer for another repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CEILING_DIRECTORIES": str(repository.parent), "GIT_NO_LAZY_FETCH": "1"}
    try:
        result = subprocess.run(
            ["git", *settings, "-C", str(repository), *arguments],
            input="".join(f"{line}\n" for line in lines).encode(),
            capture_output=True,
            check=True,
            env=env,
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise Unreadable(f"cannot run git: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Unreadable(f"git did not finish reading {shown(repository)}") from None
    except subprocess.CalledProcessError as error:
        said = one_line(error.stderr.decode(errors="replace").removeprefix("fatal: "), 200)
        raise Unreadable(f"git cannot read {shown(repository)}: {said}") from None
    return result.stdout.decode(errors="replace")


def shown(path: Path) -> str:
    return one_line(str(path))
