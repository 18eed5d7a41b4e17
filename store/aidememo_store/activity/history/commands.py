"""What is kept of a command and of its output."""

import re

from aidememo_store.base.redaction import Redactor

_HERE_DOCUMENT = re.compile(r"""(<<-?\s*\\?(['"]?)(\w+)\2[^\n]*)\n.*?(?:^\s*\3$|\Z)""", re.S | re.M)
_WRITTEN_OUT = re.compile(r"""\b(echo|printf)((?: -\w+)*) (?:'[^']*'|"(?:[^"\\]|\\.)*")(?=\s*>)""")
_STYLING = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SAYS_WHY = re.compile(
    r"error|exception|fail|fatal|panic|denied|refused|not found|no such|cannot|can't|couldn't"
    r"|unable to|timed out|undefined|invalid|no matches|err!"
)
_NAMES_AN_ERROR = re.compile(
    r"(?:E\s+)?[\w.]*(?:error|exception|fatal|fail(?:ed)?)(?:\[\w+\])?:", re.I
)
_ERROR_LINES, _LONGEST_OUTPUT = 3, 200_000


def command_line(command: str) -> str:
    """A command on one line, without the file contents or the script that it may carry."""
    if "<<" in command:
        command = _HERE_DOCUMENT.sub(r"\1 …", command)
    if ">" in command:
        command = _WRITTEN_OUT.sub(r"\1\2 …", command)
    lines = command.replace("\\\n", " ").strip().splitlines()
    first = next((line for line in lines if not line.lstrip().startswith("#")), "")
    rest = lines[lines.index(first) + 1 :] if first else []
    if first.count('"') % 2 or first.count("'") % 2:
        return f"{first.strip()} …" if rest else first
    return "; ".join(filter(None, map(str.strip, [first, *rest])))


def error_lines(output: str, redactor: Redactor) -> str:
    """The first lines that name an error, else that speak of one, else the last two."""
    if len(output) > _LONGEST_OUTPUT:
        output = f"{output[: _LONGEST_OUTPUT // 2]}\n{output[-_LONGEST_OUTPUT // 2 :]}"
    if "PRIVATE KEY" in output:
        # A line from the middle of one looks like nothing.
        output = redactor.unchecked(output)
    lines = [line for line in _STYLING.sub("", output).splitlines() if line.strip()]
    telling = [line for line in lines if _SAYS_WHY.search(line.lower())]
    named = [line for line in telling if _NAMES_AN_ERROR.match(line.lstrip())]
    # Indented lines are mostly frames, or the code that they quote.
    chosen = named or [line for line in telling if not line[0].isspace()] or lines[-2:]
    return "\n".join([*dict.fromkeys(map(str.strip, chosen))][:_ERROR_LINES])
