"""`aidememo curate`."""

from cyclopts import App

app = App(name="curate")
