"""Small repositories for the tests of notes."""

from tests.helpers.history import commit, repository

WHEN = "2026-05-01T12:00:00Z"


def checkout(folder, *files):
    """Its first commit is like no other's."""
    commit(repository(folder), WHEN, f"Start {folder}", *files)
    return folder
