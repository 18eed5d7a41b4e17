"""Entries and real repositories for the tests of the behavior map."""

from aidememo_store.base.caller import Caller
from aidememo_store.repo.workspaces.values import Where
from tests.helpers.history import git, repository

FILES = {
    "cart/total.py": "def total():\n    return 1\n",
    "cart/tax.py": "RATE = 20\n",
    "login/form.py": "def submit(): ...\n",
    ".gitignore": ".env\n",
}


def entry(entry_id="cart/total", *anchors, verified=True, **sections):
    said = {"trigger": "A cart is shown.", "expect": "Its total includes tax."} | sections
    listed = "".join(f"  - {one}\n" for one in anchors or ["cart/total.py::total"])
    status = "verified\nverified_date: 2026-03-01" if verified else "unverified"
    body = "".join(f"{k.capitalize().replace('_', ' ')}: {text}\n" for k, text in said.items())
    return (
        f"---\nid: {entry_id}\nstatus: {status}\nanchors:\n{listed}verify: make test\n---\n{body}"
    )


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def commit_files(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", f"Change {', '.join(files)} in {folder}")


def shop_at(folder):
    commit_files(repository(folder), FILES)
    return folder


class Mapper:
    """`store.repo.behavior`, for one caller in one directory."""

    def __init__(self, store, top, caller=Caller("team", "ann"), repo=None):  # noqa: B008
        self.store, self.top, self.caller, self.where = store, top, caller, Where(top, repo)

    def __getattr__(self, name):
        method = getattr(self.store.repo.behavior, name)
        return lambda *given, **named: method(self.caller, self.where, *given, **named)

    def git(self, *arguments):
        return git(self.top, *arguments)

    def commit(self, files):
        commit_files(self.top, files)

    def add(self, entry_id="cart/total", *anchors, branch=None, **fields):
        return self.save(entry_id, entry(entry_id, *anchors, **fields), branch=branch)

    def edit(self, old, new, entry_id="cart/total", *, branch=None, **options):
        document = self.get(entry_id, branch=branch).document
        assert old in document
        return self.save(entry_id, document.replace(old, new), branch=branch, **options)

    def flags(self, **options):
        return {one.entry.id: set(one.flags) for one in self.show(**options).entries}

    def states(self, **options):
        return {one.branch: one.state for one in self.check(**options).overlays}
