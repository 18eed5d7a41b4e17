"""Events and git repositories for the tests of digests."""

import os
import subprocess

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.settings import Settings
from aidememo_store.store import Store


def record(store, caller, kind, message=None, **fields):
    return store.activity.digests.record(
        caller, EventReport(kind, message, **fields), from_hook=True
    )


def days_of(store, caller):
    return {day.key: day for day in store.activity.digests.history(caller).days("1970-01-01")}


def in_zone(store, name):
    """The same store, opened by someone whose settings name this zone."""
    return Store(store.location, Settings({"store": {"timezone": name}}), clock=store.clock)


def git(folder, *arguments, **environment):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    done = subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return done.stdout.decode()


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder, when, message, *files):
    for name in files:
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(f"{name} {when} {message}\n")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--allow-empty-message", "-m", message, "--date", when)
