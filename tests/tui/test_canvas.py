from aidememo_store.memory.facts.values import Draft
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_every_fact_of_a_long_session_can_be_reached(store, agent):
    session = store.sessions.start_from_ticket(agent, "Timeouts", "The whole ticket").session
    store.facts.add_many(agent, [Draft(f"Step {n}.", session_id=session.id) for n in range(300)])
    async with at_the_workbench(setup_for(store), NARROW) as person:
        rows = person.app.home.canvas.rows
        await person.press("2", "enter")
        await person.sees("The whole ticket")
        await person.press("escape", "down", "enter")
        await person.sees("Step 0.", "221 of 221")
        await person.press("escape", "down", "down")
        await person.sees("221 earlier · enter")
        await person.press("enter", "down")
        await person.sees("Step 0.")

        blocks, selected = rows.items, rows.selected.key
        store.facts.add(agent, Draft("In no session"))
        person.app.home.reload()
        await person.settle()
        assert rows.items is blocks
        store.facts.add(agent, Draft("It was DNS", session_id=session.id))
        await person.sees("1 new")
        assert rows.selected.key == selected
        await person.press("end")
        assert "1 new" not in person.shown


async def test_a_session_is_read_copied_exported_and_closed(store, agent, tmp_path):
    parent = store.sessions.start(agent, "Parent").session
    session = store.sessions.start(agent, "Long " * 20 + "ending", parent_id=parent.id).session
    old = store.facts.add(agent, Draft("The pool", session_id=session.id)).receipts[0].id
    store.facts.add(agent, Draft("It was DNS", session_id=session.id), supersedes=old)
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2")
        await person.sees("ending", "superseded by")
        await person.press("V")
        await person.sees("# AideMemo Session Canvas", "Markdown ·")
        await person.press("V", "Y")
        assert person.app.clipboard == session.resume.command
        await person.press("y", "W", "enter")
        [exported] = tmp_path.glob("canvas-*.md")
        assert exported.read_text() == person.app.clipboard
        await person.press("C")
        await person.sees("■ closed")
        person.app.clear_notifications()
        await person.press("o")
        await person.sees("╰ Long", "■ closed", "● open")


async def test_a_clicked_step_opens_its_fact_and_the_fact_keys_apply(store, agent):
    session = store.sessions.start(agent, "Timeouts").session
    text = "[red]DNS[/] \x1b[2J ```"
    fact_id = store.facts.add(agent, Draft(text, session_id=session.id)).receipts[0].id
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2")
        for _ in range(2):
            await person.pilot.click("CanvasRows", offset=(10, 6))
            await person.settle()
        await person.sees("History", "[red]DNS[/]")
        await person.press("escape", "p")
        await person.sees("★")
        await person.press("x")
        await person.settle()
        assert store.sessions.get(agent, session.id).fact_count == 0
        assert fact_id not in [block.key for block in person.app.home.canvas.rows.items]
