"""`aidememo daemon`."""

from cyclopts import App

from aidememo_mcp.daemon import client, control
from aidememo_store.base.errors import Unavailable
from aidememo_tui.cli.main import DAEMON
from aidememo_tui.cli.options import DEFAULTS, Options, examples

app = App(name="daemon", help_epilogue="")


@app.command(help_epilogue=examples("daemon start"))
def start(*, options: Options = DEFAULTS) -> None:
    """Start it now, so that commands are quick. It ends after ten idle minutes."""
    if reason := client.why_unused():
        raise Unavailable(f"no daemon is used, since {reason}; commands work without one")
    try:
        daemon = control.start(DAEMON)
    except OSError as error:
        raise Unavailable(f"cannot start the daemon: {error}; commands work without it") from None
    options.report(daemon._asdict(), f"The daemon is running as {daemon.summary}.")


@app.command(help_epilogue=examples("daemon status"))
def status(*, options: Options = DEFAULTS) -> None:
    """Say whether it runs, and whom it serves."""
    found = control.running()
    options.report(
        [one._asdict() for one in found], f"The daemon is {control.state_in_words(found)}."
    )


@app.command(help_epilogue=examples("daemon stop"))
def stop(*, options: Options = DEFAULTS) -> None:
    """Stop it within ten seconds. Agents stay connected, and start another when they need one."""
    stopped = control.stop()
    lines = [f"Stopped the daemon, process {pid}." for pid in stopped]
    options.report([{"pid": pid} for pid in stopped], *lines or ["No daemon was running."])
