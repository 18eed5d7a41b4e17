"""`aidememo kb`."""

from cyclopts import App

app = App(name="kb")
