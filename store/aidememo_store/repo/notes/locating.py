"""Which notes a caller means, and which working tree may be read for one."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.git.checkout import is_checkout, top_of
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.repo.notes.rows import NoteHistory, find_histories
from aidememo_store.repo.notes.values import Note, NoteAddress
from aidememo_store.repo.workspaces.repos import checked_name, find_repo, keys_of, known_in_view
from aidememo_store.repo.workspaces.values import NO_REPO, Where

PREVIOUS_SUFFIX = ".prev"
_OTHERS_NAMED = 8


def split_name(where: Where, name: str) -> tuple[Where, str]:
    """Split `topic` or `repo/topic` into the repository that it means and the topic."""
    repo, _, topic = name.rpartition("/")
    if (topic := checked_name(topic, "topic")).endswith(PREVIOUS_SUFFIX):
        raise InvalidInput(f"a topic cannot end in {PREVIOUS_SUFFIX}, which marks an old version")
    return where._replace(repo=repo or where.repo), topic


def is_local(caller: Caller, where: Where) -> bool:
    """Whether this machine's folders are the caller's to know of."""
    return not caller.bound and (where.directory is not None or caller.operator)


class NoteLocator:
    """The repository that a caller points at. Making one may run git."""

    def __init__(self, db: Database, caller: Caller, where: Where) -> None:
        self._source_id = caller.source_id
        self._by_source: dict[str, str] = {}
        self.key: str | None = None
        """In the caller's own source. None if the caller could mean any."""
        if where.repo:
            self.key = checked_name(where.repo, "repo")
        elif where.directory and not caller.bound:
            self._by_source = keys_of(db, caller, where.directory)
            self.key = self._by_source.get(caller.source_id or "", NO_REPO)
        elif repo := find_repo(db, caller, where):
            self.key = repo.key

    def holds(self, address: NoteAddress) -> bool:
        if self._by_source:
            return self._by_source.get(address.source_id or "") == address.repo
        return self.key in (None, address.repo)

    def choose(self, found: Iterable[NoteHistory]) -> NoteHistory | None:
        """Choose among the notes of one topic. One in the caller's own source comes first."""
        here = [one for one in found if self.holds(one.address)]
        here = [one for one in here if one.address.source_id == self._source_id] or here
        if len(here) > 1:
            names = sorted({one.address.name for one in here})
            sources = sorted(one.address.source_id or "" for one in here)
            what, choices = ("note", names) if len(names) > 1 else ("source", sources)
            raise InvalidInput(f"name the {what}: one of {', '.join(choices)}")
        return here[0] if here else None

    def not_found(self, topic: str, others: Iterable[NoteHistory]) -> NotFound:
        near = sorted(
            (one.address.topic != topic, one.address.topic if is_here else one.address.name)
            for one in others
            if one.versions and not one.removed
            if (is_here := self.holds(one.address)) or one.address.topic == topic
        )
        named = ", ".join(name for _, name in near[:_OTHERS_NAMED])
        where = f" in {self.key}" if self.key else ""
        return NotFound(f"no note {quoted(topic)}{where}" + (f"; try {named}" if named else ""))


def refuse_unknown_repo(db: Database, caller: Caller, where: Where, name: str) -> None:
    """Refuse `repo/topic` for an unknown repo: a branch `fix/login` must not found `fix`."""
    if "/" not in name or (here := NoteLocator(db, caller, where).key) is None:
        return
    named = NoteLocator(db, caller, split_name(where, name)[0]).key
    known = {one.name for some in known_in_view(db, caller).values() for one in some}
    if named not in (here, NO_REPO, *known):
        with db.read() as tx:
            if all(one.address.repo != named for one in find_histories(tx, caller.view)):
                raise InvalidInput(
                    f"{quoted(name)} reads as REPO/TOPIC, and there is no repository "
                    f"{quoted(named or '')}; use the topic {quoted(name.replace('/', '-'))}"
                )


def address_to_save(db: Database, caller: Caller, where: Where, topic: str) -> NoteAddress:
    """The address of the note that the caller would read, or else of a new one."""
    locator, own = NoteLocator(db, caller, where), caller.source_id
    with db.read() as tx:
        found = locator.choose(h for h in find_histories(tx, caller.view, topic) if h.versions)
    if found and (found.address.source_id != own or locator.key is None):
        return found.address
    here = Where(where.directory)
    if where.repo and where.directory and NoteLocator(db, caller, here).key == locator.key:
        # Only a key that comes from the directory is kept for its repository.
        where = here
    if repo := find_repo(db, caller, where, keep=True):
        return NoteAddress(own, repo.key, topic)
    keys = {one.name for one in known_in_view(db, caller).get(own or "", ())}
    key = keys.pop() if locator.key is None and len(keys) == 1 else NO_REPO
    return NoteAddress(own, key, topic)


def own_worktree(db: Database, caller: Caller, where: Where, address: NoteAddress) -> Path | None:
    """The working tree that the caller works in, if it is of the note's repository."""
    caller = replace(caller, source_id=address.source_id, all_sources=False)
    if where.directory is None or caller.bound:
        repo = find_repo(db, caller, Where(None, address.repo))
        return repo.worktree if repo else None
    is_its = keys_of(db, caller, where.directory).get(address.source_id or "") == address.repo
    return top_of(where.directory) if is_its else None


def other_worktree(db: Database, caller: Caller, note: Note) -> Path | None:
    """Where the note was saved, or else any checkout that is still of its repository."""
    source_id, repo, _ = note.address
    known = known_in_view(db, caller).get(source_id or "", [])
    folders = [note.snapshot.worktree] if note.snapshot else []
    folders += [one.identity.path for one in reversed(known) if one.name == repo]
    is_there = filter(is_checkout, folders)
    found = (own_worktree(db, caller, Where(folder), note.address) for folder in is_there)
    return next(filter(None, found), None)
