"""`aidememo workflow`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.options import DEFAULTS, Depth, KeywordsOnly, Limit, Options, examples
from aidememo_tui.cli.output import print_json, print_markdown
from aidememo_tui.cli.views.recall import workflow_page

app = App(name="workflow", help_epilogue="")


@app.command(
    help_epilogue=examples(
        "workflow start 'Fix Redis timeout' --body-file ticket.md --citation OPS-7"
    )
)
def start(
    title: str,
    /,
    *,
    body: str | None = None,
    body_file: Path | None = None,
    from_stdin: bool = False,
    source: Annotated[str | None, Parameter(name="--citation", alias="--source")] = None,
    parent_session: Annotated[str | None, Parameter(alias="--parent-session-id")] = None,
    limit: Limit = 8,
    depth: Depth = 2,
    recent_limit: int = 5,
    keywords_only: KeywordsOnly = False,
    max_chars: int = 6000,
    new: bool = False,
    options: Options = DEFAULTS,
) -> None:
    """Open a session from a ticket, and show what is already known about it.

    Args:
        title: The ticket's title.
        body: Its text.
        body_file: Read its text from this file.
        from_stdin: Read its text from standard input.
        source: Its reference, such as OPS-7.
        parent_session: The session that this one continues.
        recent_limit: How many recent facts to recall.
        max_chars: Keep the page under this size.
        new: Open another session even if one of this title is open, which is otherwise resumed.
    """
    if sum((body is not None, body_file is not None, from_stdin)) > 1:
        raise InvalidInput("give at most one of --body, --body-file and --from-stdin")
    check_counts(max_chars=max_chars)
    if body_file or from_stdin:
        body = read_text(body_file)
    with options.connect() as memory:
        started = call_tool(
            memory,
            "workflow_start",
            title=title,
            body=body,
            source=source,
            parent_session_id=parent_session,
            limit=limit,
            depth=depth,
            recent_limit=recent_limit,
            bm25_only=keywords_only,
            new=new,
        )
        if options.json:
            print_json(started)
        else:
            print_markdown(workflow_page(started, max_chars, memory.store.zone()))
        if starts := memory.store.repo.starts_in(memory.directory):
            starts.wait()
