"""Gives arriving notes and maps the key that their repository has in this store."""

from typing import Any

from aidememo_store.db.transaction import Transaction
from aidememo_store.repo.checkouts.identity import COLUMNS, KnownCheckout, RepoIdentity, free_name
from aidememo_store.repo.workspaces.repos import known_in


def _are_related(one: RepoIdentity, other: RepoIdentity) -> bool:
    """Whether the records are of one repository. Either may be on another machine."""
    if one.hosted and other.hosted:
        return one.continues(other)
    return bool(one.roots & other.roots) or one.columns == other.columns


class Rekeying:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._keys: dict[tuple[str, str], str] = {}

    def __call__(self, table: str, row: dict[str, Any]) -> dict[str, Any]:
        if table == "repos":
            if (theirs := (row["source_id"], row["key"])) not in self._keys:
                self._keys[theirs] = self._key_for(row)
            return row | {"key": self._keys[theirs]}
        if "repo" in row:
            return row | {"repo": self._keys.get((row["source_id"], row["repo"]), row["repo"])}
        return row

    def _key_for(self, row: dict[str, Any]) -> str:
        known = known_in(self._tx, row["source_id"])
        _, key, arriving = KnownCheckout.of(0, row["key"], *(row[name] for name in COLUMNS))
        related = [one.name for one in known if _are_related(arriving, one.identity)]
        if related:
            return key if key in related else related[0]
        return free_name(key, {one.name for one in known})
