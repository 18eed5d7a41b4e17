"""`aidememo run`."""

from cyclopts import App

app = App(name="run")
