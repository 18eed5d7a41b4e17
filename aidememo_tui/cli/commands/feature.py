"""`aidememo feature`."""

from cyclopts import App

app = App(name="feature")
