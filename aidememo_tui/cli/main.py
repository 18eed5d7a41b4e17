"""The entry point: offers a command to the daemon, and otherwise runs it in this process."""

import os
import sys

from aidememo_mcp.daemon import client

DAEMON = "aidememo_tui.cli.resident"
# What a shell reports for a program that the signal ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main() -> int:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        # Scripts read UTF-8, whatever the locale.
        reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    if (status := _in_the_daemon(sys.argv[1:])) is not None:
        # Nothing is buffered or open, and tidying up would take a tenth of a hook's time.
        os._exit(status)
    if sys.flags.no_site:
        import site

        # A hook's launcher has skipped this.
        site.main()
    try:
        from aidememo_tui.cli.running import run_and_exit
    except KeyboardInterrupt:
        return INTERRUPTED
    return run_and_exit(sys.argv[1:])


def _in_the_daemon(words: list[str]) -> int | None:
    try:
        return client.run(words, DAEMON)
    except KeyboardInterrupt:
        return INTERRUPTED
    except client.CannotPrint as failure:
        if isinstance(failure.args[0], BrokenPipeError):
            return PIPE_CLOSED
        print(f"Error: {failure}", file=sys.stderr, flush=True)
        return 1
