"""Which source and key get what another tool has filed under a repository's folder name."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.repo.checkouts.identity import BRANCH_FOLDERS, RepoIdentity, as_name
from aidememo_store.repo.checkouts.known import known_checkouts
from aidememo_store.repo.workspaces.repos import checked_name, key_for, keys_of, known_in_view


class ImportTarget(NamedTuple):
    source_id: str | None
    key: str
    is_known: bool
    """If not, the first repository of that name to use the store gets it."""


class ImportTargets:
    """Finds an import's target. In the `personal` store, each repository has its own source."""

    def __init__(
        self, db: Database, caller: Caller, directory: Path | None, personal: bool
    ) -> None:
        self._source_id, self.source_per_repo = caller.source_id, personal
        self._folders: dict[ImportTarget, set[str]] = {}
        reader, own = replace(caller, all_sources=personal), caller.source_id or ""
        by_source = known_in_view(db, reader)
        for source_id, known in by_source.items():
            for one in known if personal or source_id == own else ():
                self._add(source_id, one.name, one.identity)
        if personal:
            with db.read() as tx:
                seen = known_checkouts(tx)
            for _, source_id, its in seen:
                self._add(source_id, key_for(its, by_source.get(source_id, []), source_id), its)
        if directory and (checkout := main_checkout(directory)):
            key = keys_of(db, caller, directory)[own]
            self._add(own, key, RepoIdentity(checkout, "", frozenset()))

    def of_key(self, key: str) -> ImportTarget:
        key = checked_name(key, "repo")
        found = [target for target in self._folders if target.key == key]
        return self._only(key, [h for h in found if h.source_id == self._source_id] or found)

    def of_folder(self, folder: str) -> ImportTarget:
        if not (name := as_name(folder)) or folder.lower() in BRANCH_FOLDERS:
            raise InvalidInput(
                f"{quoted(folder)} does not say which repository it is; "
                "import that folder alone, with --repo"
            )
        found = [target for target, names in self._folders.items() if name in (target.key, *names)]
        return self._only(name, found)

    def _add(self, source_id: str, key: str, checkout: RepoIdentity) -> None:
        target = ImportTarget(source_id or None, key, is_known=True)
        self._folders.setdefault(target, set()).add(checkout.name)

    def _only(self, name: str, found: list[ImportTarget]) -> ImportTarget:
        if len(found) > 1:
            keys = sorted({target.key for target in found})
            choice = f"--repo {' or '.join(keys)}" if len(keys) > 1 else "--source-id"
            raise InvalidInput(
                f"{len(found)} repositories are named {quoted(name)}; "
                f"import that folder alone, with {choice}"
            )
        source_id = f"project:{name}" if self.source_per_repo else self._source_id
        return found[0] if found else ImportTarget(source_id, name, is_known=False)
