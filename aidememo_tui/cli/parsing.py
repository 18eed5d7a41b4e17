"""Turns a command line into a call.

Cyclopts wants the command first and takes any word with a leading dash for an option, so the
words are put in that order before it reads them.
"""

import re
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from inspect import BoundArguments, Signature
from operator import getitem
from typing import Any, NamedTuple

from cyclopts import App, CycloptsError, UnusedCliTokensError

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import environment
from aidememo_store.base.text import quoted
from aidememo_tui.cli.app import EXPORTING, LEFT_OUT, READING, WITHOUT_A_STORE, build_app
from aidememo_tui.cli.options import Options, WithoutStore

# `- a bullet`, `-5 °C` and `--force is unsafe` are text.
_OPTION = re.compile(r"--?[a-zA-Z][^\s=]*(=.*)?", re.DOTALL)
# Before the command, `-s` is the store even where the command has another use for it.
_LEADING = {"-s": "--store", "-P": "--project"}
_LEADING_WITH_VALUE = {
    "--store",
    "--project",
    "--backend",
    "--source-id",
    "--actor-id",
    "--port",
    "--remote-profile",
}
# An App holds state while it parses, and the daemon's threads share the commands' Apps.
_PARSING = threading.Lock()


class BoundCommand(NamedTuple):
    run: Callable[..., object]
    signature: Signature
    arguments: dict[str, Any]


Bind = Callable[[App, tuple[str, ...], tuple[str, ...]], BoundCommand]


def bind(app: App, path: tuple[str, ...], rest: tuple[str, ...]) -> BoundCommand:
    """Read the words that follow a command's name."""
    shielded = _shield_text(reduce(getitem, path, app), list(rest))
    try:
        run, bound, _ = app.parse_args([*path, *shielded], print_error=False, exit_on_error=False)
    except UnusedCliTokensError as error:
        extra = quoted(" ".join(error.unused_tokens or ()))
        hint = "Quote text that has spaces, and name options with --."
        raise InvalidInput(f"{extra} was not expected. {hint} {_see_help(path)}") from None
    except CycloptsError as error:
        raise InvalidInput(f"{str(error).strip()} {_see_help(path)}") from None
    bound.apply_defaults()
    return BoundCommand(run, bound.signature, dict(bound.arguments))


def parse(words: Sequence[str], app: App | None = None, bind: Bind = bind) -> Callable[[], object]:
    words = [*words[1:], "--help"] if list(words[:1]) == ["help"] else words
    if app is None:
        app = build_app(daily=bool(words) and {*words} <= {"--help", "-h"})
    with _PARSING:
        path, command, rest = _find_command(app, words)
        run, signature, arguments = bind(app, tuple(path), tuple(rest))
    if isinstance(options := arguments.get("options"), Options):
        if_missing = _if_missing(path, command, options, arguments)
        arguments["options"] = replace(options, if_missing=if_missing)
    bound = BoundArguments(signature, OrderedDict(arguments))
    return partial(run, *bound.args, **bound.kwargs)


def _if_missing(
    path: list[str], command: App, options: Options, arguments: Mapping[str, object]
) -> WithoutStore:
    """Decide what the command does where there is no store. A misspelt path must not pass for an
    empty memory, least of all in a file that replaces a good one."""
    is_reading = path and {path[-1], *command.name} & READING and path[0] not in WITHOUT_A_STORE
    if not is_reading:
        return "empty" if arguments.get("dry_run") else "defer"
    if arguments.get("output") or " ".join(path) in EXPORTING:
        return "refuse"
    # AideMemo's clients begin a store with a read, under --json.
    if options.json or getattr(options, "remote_profile", None) or environment("REMOTE_PROFILE"):
        return "empty"
    return "refuse_unless_personal"


def _find_command(app: App, words: Sequence[str]) -> tuple[list[str], App, list[str]]:
    """Split a line into the command's words, the command, and the other words in their order."""
    path: list[str] = []
    leading: list[str] = []
    rest = deque(words)
    while rest and rest[0] != "--" and (names := _subcommands(app)):
        word = rest.popleft()
        if word in names:
            path.append(word)
            app = app[word]
        elif word.startswith("-"):
            leading.append(_LEADING.get(word, word))
            known = leading[-1] in _LEADING_WITH_VALUE
            if rest and (known or (path and rest[0] not in names and word in _with_value(app))):
                leading.append(rest.popleft())
        else:
            raise InvalidInput(_unknown(path, word, names))
    if not app.default_command and not {*app.help_flags, *app.version_flags} & {*leading}:
        raise InvalidInput(f"'{' '.join(path)}' needs a command: {', '.join(_subcommands(app))}")
    return path, app, [*leading, *rest]


def _subcommands(app: App) -> list[str]:
    return [name for name in app if not name.startswith("-")]


def _unknown(path: list[str], word: str, names: list[str]) -> str:
    from difflib import get_close_matches

    if not path and word in LEFT_OUT:
        return f"'{word}' is not part of AideMemo Workbench; {LEFT_OUT[word]}"
    guess = "".join(f" Did you mean '{name}'?" for name in get_close_matches(word, names, 1, 0.7))
    return f"unknown command {quoted(' '.join([*path, word]))}.{guess} {_see_help(path)}"


def _see_help(path: Sequence[str]) -> str:
    return f"See 'aidememo {' '.join([*path, '--help']) if path else 'help --all'}'."


def _with_value(command: App) -> set[str]:
    arguments = command.assemble_argument_collection() if command.default_command else ()
    return {name for one in arguments if not one.is_flag() for name in one.names}


def _shield_text(command: App, words: list[str]) -> list[str]:
    """Put text that starts with a dash where it cannot be taken for an option."""
    if not any(word.startswith("-") and not _OPTION.fullmatch(word) for word in words):
        return words
    with_value = _with_value(command)
    options: list[str] = []
    positionals: list[str] = []
    rest = deque(words)
    while rest and (word := rest.popleft()) != "--":
        if not _OPTION.fullmatch(word):
            positionals.append(word)
        elif word in with_value and rest and not _OPTION.fullmatch(rest[0]):
            value = rest.popleft()
            options += [f"{word}={value}"] if value.startswith("-") else [word, value]
        else:
            options.append(word)
    return [*options, "--", *positionals, *rest]
