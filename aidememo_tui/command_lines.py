"""Reads a command that a person wrote as one line, such as their editor."""

import shlex
import shutil
import sys


def split_command(line: str) -> list[str]:
    """Its program and arguments, by the system's own quoting. Raises ValueError."""
    if sys.platform != "win32":
        return shlex.split(line)
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.quotes, words.escape, words.commenters = True, '"', "", ""
    program, *arguments = words
    # Without a shell, `code` is not found as code.cmd.
    return [shutil.which(program) or program, *arguments]
