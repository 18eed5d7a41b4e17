"""Runs one command, and turns any failure into one line."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from aidememo_store.base.errors import StoreError
from aidememo_store.base.location import without_passwords
from aidememo_store.base.text import one_line
from aidememo_tui.cli.main import INTERRUPTED, PIPE_CLOSED

Parse = Callable[[Sequence[str]], Callable[[], object]]


def run_and_exit(words: Sequence[str]) -> int:
    """As `run`, in a process that has nothing else to do."""
    # Imports make few cycles, and looking for them is much of a one-shot command's time.
    gc.set_threshold(200_000)
    status = run(words)
    if status and sys.stdout:
        # Or Python would try again to flush what could not be written, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Likewise at exit. Stores and files are closed by now.
    gc.freeze()
    return status


def _parse(words: Sequence[str]) -> Callable[[], object]:
    from aidememo_tui.cli.parsing import parse

    return parse(words)


def run(words: Sequence[str], parse: Parse = _parse) -> int:
    """Run a command line and return its exit status."""
    try:
        # Imported here so that Ctrl-C during start-up is quiet too.
        if list(words) == ["hook"]:
            from aidememo_tui.cli.hooking import guard_the_edit

            guard_the_edit()
        elif not words:
            from aidememo_tui.cli.opening import open_workbench

            open_workbench()
        else:
            parse(words)()
        print(end="", flush=True)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (StoreError, OSError) as error:
        return _fail(str(error))
    except Exception as error:
        if os.environ.get("AIDEMEMO_LOG") == "debug":
            raise
        return _fail(f"{type(error).__name__}: {error} (AIDEMEMO_LOG=debug shows where)")
    return 0


def _fail(message: str) -> int:
    # What the command has printed comes first, unless printing it is what failed.
    with suppress(OSError):
        print(end="", flush=True)
    print(f"Error: {one_line(without_passwords(message), 1000)}", file=sys.stderr)
    return 1
