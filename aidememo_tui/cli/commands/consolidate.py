"""`aidememo consolidate`."""

from cyclopts import App

app = App(name="consolidate")
