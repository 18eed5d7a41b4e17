"""Finds the store that a command line means. It loads no argument parser."""

from aidememo_store.base.location import Location
from aidememo_store.base.settings import Settings, trust_notices
from aidememo_tui.cli.output import notify


def locate_store(settings: Settings, store: str | None, project: str | None) -> Location:
    """Find the store, and say if an untrusted one was passed over."""
    notify(trust_notices(path := settings.locate_store(store, project)))
    return path
