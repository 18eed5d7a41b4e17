"""Offers what `aidememo setup` does, and does it while the workbench stays usable."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from aidememo_mcp.setup.running import carry_out, plan_setup, question_to_try
from aidememo_mcp.setup.values import SetupPlace, SetupPlan
from aidememo_store.base import markdown
from aidememo_store.base.caller import Caller
from aidememo_tui import look
from aidememo_tui.background import act, tell
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.reader import DocumentView
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_tui.app import Workbench


def offer_setup(app: "Workbench") -> None:
    def plan(seat: Seat) -> tuple[SetupPlace, SetupPlan]:
        # Not the source in view, which may be another project's.
        caller = seat.store.at_home(Caller(app.setup.source_id), directory := Path.cwd())
        place = SetupPlace(seat.store, caller, directory)
        return place, plan_setup(place, [], with_history=True)

    def ask(planned: tuple[SetupPlace, SetupPlan]) -> None:
        def begin() -> None:
            app.run_worker(_carry_out(app, *planned))

        if not (asked := planned[1].to_agree):
            begin()
            return
        lines = []
        for subject, steps in asked.items():
            lines += [look.line(subject, "bold"), *(look.line(what).pad_left(2) for what in steps)]
        lines += (part for text in planned[1].remarks for part in (Content(), look.muted(text)))
        Confirm("Set up the memory?", look.stack(lines), "Go ahead").ask(app, begin)

    act(app, plan, ask)


async def _carry_out(app: "Workbench", place: SetupPlace, plan: SetupPlan) -> None:
    outcome = await asyncio.to_thread(carry_out, plan, app.show_progress)
    app.report(opening="")
    app.look_for_changes()
    if not (outcome.done or outcome.problems):
        tell(app, "Nothing has changed.", *plan.remarks)
        return
    done = [f"{subject}: {', '.join(parts)}" for subject, parts in outcome.done.items()]
    question = await asyncio.to_thread(question_to_try, place)
    sections = {
        "Done": done,
        "Not done": outcome.problems,
        "Good to know": [*outcome.learned.notices, *outcome.advice],
        "Try next": [f"Restart an agent, and ask it: {question}"],
    }
    parts = (
        markdown.section(f"## {title}", [f"- {markdown.paragraph(line)}" for line in lines])
        for title, lines in sections.items()
    )
    app.push_screen(DocumentView("Set up", markdown.document(*parts)))
