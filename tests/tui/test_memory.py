import gc
import weakref

from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_closed_screens_leave_neither_widgets_nor_drawn_lines(store, agent):
    add(store, agent, "Redis holds the cache")
    left = []
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        for key in "n5?":
            await alice.press(key)
            assert alice.app.screen is not alice.app.home
            left += [
                (repr(widget), weakref.ref(part))
                for widget in alice.app.screen.walk_children(with_self=True)
                for part in (widget, widget._styles_cache)
            ]
            await alice.press("escape")
        # The last form and the last key's screen are held until the next.
        await alice.press("n", "escape", "down")
        gc.collect()
        assert [name for name, part in left if part()] == []
