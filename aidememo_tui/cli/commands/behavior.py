"""`aidememo behavior`."""

from cyclopts import App

app = App(name="behavior")
