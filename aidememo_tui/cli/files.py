"""Text that comes from a file or goes to one."""

import io
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, TextIO

from cyclopts import Parameter

from aidememo_mcp.connection import Connection
from aidememo_mcp.tool import Json
from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.files import replacing
from aidememo_store.base.limits import FACT_BYTES, KIB
from aidememo_store.base.location import Location
from aidememo_store.base.sqlite_files import holds_facts
from aidememo_store.base.store_files import open_binary
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.options import Options
from aidememo_tui.cli.output import print_json, print_markdown, say

Output = Annotated[Path | None, Parameter(alias="-o", help="Write it to this file.")]


def read_text(path: Path | None) -> str:
    """Read a file, or standard input, that is to become a fact."""
    name = path or "standard input"
    try:
        with _open(path) as file:
            text = file.read(FACT_BYTES + 1)
    except UnicodeError:
        raise InvalidInput(f"{name} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise Unavailable(f"cannot read {name}: {error.strerror}") from None
    if len(text) > FACT_BYTES:
        raise InvalidInput(f"{name} is over the limit of {FACT_BYTES // KIB} KiB")
    return text


def _open(path: Path | None) -> TextIO:
    return io.TextIOWrapper(open_binary(path) if path else sys.stdin.buffer, encoding="utf-8-sig")


def deliver(options: Options, output: Path | None, tool: str, /, **arguments: object) -> Json:
    """Print a tool's artifact or save it."""
    return deliver_made(options, output, lambda memory: call_tool(memory, tool, **arguments))


def deliver_made(options: Options, output: Path | None, make: Callable[[Connection], Json]) -> Json:
    """Print an artifact or save it. The file is checked before anything is done."""
    with options.connect() as memory:
        if output is None:
            artifact = make(memory)
        else:
            with output_file(output, memory.store.location) as file:
                artifact = make(memory)
                file.write(artifact.pop("content"))
    if options.json:
        print_json(artifact | {"output": output and str(output)})
    elif output:
        say(f"Wrote {artifact['bytes']} bytes to {output}")
    else:
        print_markdown(artifact["content"])
    return artifact


def output_file(path: Path, store: Location, mode: int = 0o666) -> AbstractContextManager[TextIO]:
    """Open a file to write, unless it is a store. It changes only once all of it is written."""
    target = str(path.expanduser().resolve())
    own = store.resolve() if isinstance(store, Path) else store
    if target in (f"{own}{ending}" for ending in ("", "-wal", "-shm")):
        raise InvalidInput(f"cannot write {path}: it is the store")
    if holds_facts(Path(target)):
        raise InvalidInput(f"cannot write {path}: it is another store")
    note_written(path)
    return replacing(path, mode)
