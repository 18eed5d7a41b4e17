from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for

FINDING = """## Root cause
| Region | p99 |
|--|--:|
| eu | 180 ms |

- [x] flush `resolv.conf`

```mermaid
sequenceDiagram
  Worker->>Resolver: lookup
```"""
WIDE_DIAGRAM = (
    "```mermaid\ngraph TD\n" + "\n".join(f"Hub --> Worker{n}" for n in range(14)) + "\n```"
)


def long_session(store, agent):
    """Three authors in turn, a hundred facts each. Step 150 is a decision."""
    session = store.sessions.start_from_ticket(agent, "Timeouts", "The whole ticket").session
    for turn, actor in enumerate(("codex", "claude", "gemini")):
        steps = range(100 * turn, 100 * turn + 100)
        drafts = [
            Draft(f"Step {n} done.", "decision" if n == 150 else "note", session_id=session.id)
            for n in steps
        ]
        store.facts.add_many(Caller("shop", actor), drafts)
    return session


async def test_a_long_session_is_read_by_outline_folding_and_finding(store, agent):
    long_session(store, agent)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2")
        await person.sees("codex · 3 of 100 facts")
        await person.press("enter")
        await person.sees("│ The whole ticket", "Step 0 done")
        await person.press("O")
        await person.sees("gemini", "Step 150 done", "5 of 5")
        await person.press("down", "down", "down", "enter")
        await person.sees("│ Step 150 done", "│ Step 151 done")
        await person.press("left_square_bracket", "space")
        await person.sees("▸ claude", "▾ gemini", "Step 200 done")
        await person.press("slash")
        await person.type("step 17")
        await person.sees("│ Step 117 done", "2 of 13 found")
        await person.press("enter", "right_square_bracket")
        await person.sees("│ Step 170 done", "3 of 13 found")
        await person.press("escape", "Z")
        assert person.shown.count(" done.") > 15 and "found" not in person.shown


async def test_a_hit_leads_to_its_place_and_new_facts_do_not_move_the_reader(store, agent):
    session = long_session(store, agent)
    store.sessions.start(agent, "A later session")
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("3", "slash")
        await person.type("step 42")
        await person.press("enter", "o")
        await person.sees("2 Canvas  Timeouts", "│ Step 42 done", "│ Step 43 done")
        rows = person.app.home.canvas.rows
        assert any(line.spans[-1].style.startswith("bold rev") for line in rows.lines_of_selected())

        blocks, selected = rows.items, rows.selected.key
        add(store, agent, "In no session")
        person.app.home.reload()
        await person.settle()
        assert rows.items is blocks
        add(store, agent, "It was DNS", session_id=session.id)
        await person.sees("1 new", "│ Step 42 done")
        assert rows.selected.key == selected
        await person.press("end")
        await person.sees("It was DNS")
        assert "1 new" not in person.shown


async def test_a_fact_is_rendered_in_its_frame_on_the_canvas_and_in_its_view(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    add(store, agent, FINDING, session_id=session.id)
    rendered = "│ Root cause", "│ eu     │ 180 ms", "│ ☑ flush resolv.conf", "│ Resolver │"
    async with at_the_workbench(setup_for(store), (80, 40)) as person:
        await person.press("2")
        await person.sees(*rendered)
        await person.press("V")
        await person.sees("│ ```mermaid", "as written")
        await person.press("end", "enter")
        await person.sees("History", *rendered)
        await person.press("V")
        await person.sees("History", "│ |--|--:|")


async def test_a_wide_diagram_opens_full_screen_and_scrolls(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    add(store, agent, WIDE_DIAGRAM, session_id=session.id)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2", "end")
        await person.sees("columns wide. I opens it.")
        await person.press("I")
        await person.sees("1 diagram", "Worker0")
        assert "Worker13" not in person.shown
        await person.pilot.press(*["right"] * 20)
        await person.sees("Worker13")


async def test_a_tall_fact_is_unfolded_and_read_to_its_end(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    add(store, agent, "\n\n".join(f"Paragraph {n}." for n in range(400)), session_id=session.id)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2", "end")
        await person.sees("Paragraph 0.")
        await person.pilot.press(*["pagedown"] * 30)
        await person.sees("more words · space shows them")
        await person.press("space", "slash")
        await person.type("399")
        await person.sees("│ Paragraph 399.")


async def test_a_session_is_copied_exported_and_closed(store, agent, tmp_path):
    parent = store.sessions.start(agent, "Parent").session
    session = store.sessions.start(agent, "Long " * 20 + "ending", parent_id=parent.id).session
    old = add(store, agent, "The pool", session_id=session.id)
    store.facts.add(agent, Draft("It was DNS", session_id=session.id), supersedes=old)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2")
        await person.sees("ending", "superseded by")
        await person.press("Y")
        assert person.app.clipboard == session.resume.command
        await person.press("y", "W", "enter")
        [exported] = tmp_path.glob("session-*.md")
        assert (
            exported.read_text() == person.app.clipboard and "> It was DNS" in person.app.clipboard
        )
        await person.press("C")
        await person.sees("■ closed")
        person.app.clear_notifications()
        await person.press("o")
        await person.sees("╰ Long", "■ closed", "● open")


async def test_a_clicked_box_leads_to_its_fact_and_the_fact_keys_apply(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    fact_id = add(store, agent, "[red]DNS[/] \x1b[2J ```", session_id=session.id)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2")
        for _ in range(2):
            await person.pilot.click("CanvasRows", offset=(10, 6))
            await person.settle()
        await person.press("enter")
        await person.sees("History", "[red]DNS[/]")
        await person.press("escape", "p")
        await person.sees("★")
        await person.press("x")
        assert store.sessions.get(agent, session.id).fact_count == 0
        assert fact_id not in [block.key for block in person.app.home.canvas.rows.items]


async def test_the_editor_previews_a_text_once_it_holds_markdown(store):
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("3", "n")
        await person.type("See __init__.py")
        assert "Preview" not in person.shown
        await person.pilot.press("enter", *"- [x] done")
        await person.sees("Preview", "│ ☑ done")
