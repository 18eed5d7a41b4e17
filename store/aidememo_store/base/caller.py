"""Who is calling. Every store method takes a `Caller` first."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from aidememo_store.base.errors import Impersonation, InvalidInput
from aidememo_store.base.text import clean_name

GLOBAL = "@global"
"""The source of the facts that every source reads."""


class View(NamedTuple):
    """All that decides what a caller can see. Callers with equal views share caches."""

    source_id: str | None
    """None sees every source."""
    actors: tuple[str, ...] | None = ()
    """It sees a private or shared fact that all of these may read; with none, no such fact.
    None sees them all."""
    with_global: bool = False
    remote: bool = False
    """It may be on another machine, so it sees nothing that was captured on this one."""

    @property
    def own(self) -> "View":
        """This view without the global facts that a source's reads merge in."""
        return self._replace(with_global=False) if self.source_id else self

    @property
    def public(self) -> "View":
        return self._replace(actors=())


def all_of(source_id: str | None) -> View:
    """A view of everything in a source, private facts included. Never use it for a reply."""
    return View(source_id, None, source_id is None)


class WorkingFolder(NamedTuple):
    """A folder that gives a caller its source in the personal store."""

    source_id: str
    path: str
    """Percent-encoded. In git, that of the main checkout."""
    in_git: bool


@dataclass(frozen=True, slots=True)
class Caller:
    source_id: str | None = None
    """Where it reads and writes. Without one it reads every source."""
    actor_id: str | None = None
    session_id: str | None = None
    """The session that it is working in, used wherever a call names none."""
    all_sources: bool = False
    """Widens reads. Writes still go to `source_id`."""
    bound: bool = False
    """A token fixes the source and the actor."""
    operator: bool = False
    """A person at the workbench. Agents never are."""
    read_only: bool = False
    person: str | None = None
    """Who is covering `actor_id`, when that is a role such as `oncall`."""
    no_global: bool = False
    served: bool = False
    """It calls through a server that other machines may reach."""
    folder: WorkingFolder | None = None
    """Its writes to that folder's source are noted, so that they can follow the folder."""
    checkout: str | None = field(default=None, compare=False)
    """The top of the working tree that it works in, whose code its facts cite."""

    def __post_init__(self) -> None:
        for name in ("source_id", "actor_id", "session_id", "person"):
            object.__setattr__(self, name, clean_name(getattr(self, name), name))
        if self.bound and (self.all_sources or self.operator):
            raise InvalidInput("a bound token is limited to its own source")

    @property
    def view(self) -> View:
        actors = None if self.operator else (self.actor_id,) if self.actor_id else ()
        source_id = None if self.all_sources else self.source_id
        return View(source_id, actors, not self.no_global, self.bound or self.served)

    @property
    def who(self) -> str | None:
        """Who a record names as its writer: the person, when one is covering a role."""
        return self.person or self.actor_id

    def in_source(self, source_id: str | None) -> Self:
        """This caller as a writer to a record's own source. Unlike `naming`, it checks nothing."""
        return replace(self, source_id=source_id)

    def naming(self, source_id: str | None = None, actor_id: str | None = None) -> Self:
        """This caller, with the source or the actor that one call names instead."""
        if source_id is None and actor_id is None:
            return self
        source_id = clean_name(source_id, "source_id") or self.source_id
        actor_id = clean_name(actor_id, "actor_id") or self.actor_id
        if (source_id, actor_id) == (self.source_id, self.actor_id):
            return self
        if self.bound:
            raise Impersonation("a bound token cannot act as another source or actor")
        return replace(self, source_id=source_id, actor_id=actor_id)

    def following(
        self,
        new_names: Mapping[str, str],
        source_id: str | None = None,
        actor_id: str | None = None,
    ) -> Self:
        """Apply `naming`, with these new names in place of the old names of sources."""
        caller = self
        if self.source_id and self.source_id in new_names:
            caller = replace(caller, source_id=new_names[self.source_id])
        if self.folder and self.folder.source_id in new_names:
            folder = self.folder._replace(source_id=new_names[self.folder.source_id])
            caller = replace(caller, folder=folder)
        if new_names:
            source_id = new_names.get(clean_name(source_id, "source_id") or "", source_id)
        return caller.naming(source_id, actor_id)

    def require_operator(self, purpose: str) -> None:
        if not self.operator:
            raise InvalidInput(f"{purpose} is for a person: use the workbench, or give --operator")

    def refuse_bound(self, doing: str) -> None:
        if self.bound:
            raise InvalidInput(f"a bound token cannot {doing}")

    def require_actor(self, purpose: str) -> str:
        if self.actor_id is None:
            raise InvalidInput(f"{purpose} needs an actor; give one or set AIDEMEMO_ACTOR_ID")
        return self.actor_id
