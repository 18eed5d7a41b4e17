"""`import --from helix`. Its records are activity, which `digests` reads."""

from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.imported import ImportReport
from aidememo_store.importers.running import ImportRequest
from aidememo_store.store import Store


def import_helix(store: Store, caller: Caller, path: Path, request: ImportRequest) -> ImportReport:
    return store.activity.digests.import_helix(caller, path, request.dry_run)
