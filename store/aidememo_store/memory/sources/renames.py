"""What a renamed or merged source is called now, so that whoever has its old name follows it."""

from collections.abc import Iterable
from typing import NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sources.tables import source_moves


class SourceMove(NamedTuple):
    id: str
    """The same in every store. It sorts after the moves that its store knew of."""
    action: str
    """rename or merge."""
    old: str
    new: str

    def ends(self, names: dict[str, str]) -> tuple[str, str]:
        """Where it leads from and to, after the moves that gave these `new_names`. A rename may
        take a name that was given up, but a merge's target was in use."""
        target = names.get(self.new, self.new) if self.action == ChangeAction.MERGE else self.new
        return names.get(self.old, self.old), target


def known_moves(tx: Transaction) -> list[SourceMove]:
    """The renames and merges of sources, oldest first."""
    return sorted(map(SourceMove._make, tx.select(source_moves, *SourceMove._fields)))


def names_after(moves: Iterable[SourceMove]) -> dict[str, str]:
    """Each name that was given up, with its source's name now. Stores that know the same moves
    agree, in whatever order they heard of them."""
    names: dict[str, str] = {}
    for move in sorted(moves):
        old, new = move.ends(names)
        names = {was: new if now == old else now for was, now in names.items()} | {old: new}
        names.pop(new, None)
    return names


def new_names(tx: Transaction) -> dict[str, str]:
    return names_after(known_moves(tx))


def name_now(tx: Transaction, source_id: str | None) -> str | None:
    return source_id and new_names(tx).get(source_id, source_id)


def following(tx: Transaction, caller: Caller) -> Caller:
    """The caller, under the name that its source has now."""
    return caller.following(new_names(tx))
