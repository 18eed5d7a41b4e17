from textual.app import App
from textual.content import Content

from aidememo_tui.widgets.rows import Rows


class Numbers(App):
    """Its last row is selected before anything has a size."""

    def compose(self):
        self.rows = Rows(lambda number, width: [Content(f"row {number}")], lambda number: number)
        yield self.rows

    def on_mount(self):
        self.rows.show(range(100), Content())
        self.rows.cursor = 99

    def last_line(self):
        return self.rows.render_line(self.rows.size.height - 1).text.strip("▌ ")


async def test_the_cursor_is_in_view_after_the_first_layout_and_after_shrinking():
    async with (app := Numbers()).run_test(size=(40, 20)) as pilot:
        await pilot.pause()
        assert app.last_line() == "row 99"
        await pilot.resize_terminal(40, 8)
        await pilot.pause()
        assert app.last_line() == "row 99"
