"""Runs a command at most once."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.team.remote.tables import receipts
from aidememo_store.team.remote.values import CommandReceipt, checked_id, digest


def run_once(
    db: Database,
    caller: Caller,
    command_id: str,
    request: object,
    run: Callable[[], CommandReceipt],
) -> CommandReceipt:
    """Run a command, or return its earlier receipt. The two commit together, or not at all."""
    key = {
        "source_id": caller.source_id or "",
        "actor_id": caller.require_actor("a command"),
        "command_id": checked_id(command_id, "command_id"),
    }
    asked = digest(request)
    with db.write() as tx:
        if earlier := tx.select(receipts, "digest", "receipt", **key):
            [(was_asked, answered)] = earlier
            if was_asked != asked:
                raise Conflict(f"command {quoted(command_id)} has been used for another request")
            return replace(CommandReceipt(**json.loads(answered)), recovered=True)
        receipt = replace(run(), command_id=command_id, committed_at_ms=tx.now)
        tx.insert(receipts, **key, digest=asked, receipt=json.dumps(asdict(receipt)))
        return receipt
