"""The invented months before the demo's week: commits, verdicts, and a few patterns in them."""

import random

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY, HOUR, MINUTE, to_datetime
from aidememo_store.store import Store
from aidememo_tui.demo import LEDGER, PERSON, SHOP

_DAYS = 200
_WORK = {
    SHOP: (
        ("the Redis pool", "worker/redis_pool.py"),
        ("checkout retries", "checkout/retry.ts"),
        ("the cart total", "cart/totals.ts"),
        ("the DNS cache", "deploy/dns.yaml"),
    ),
    LEDGER: (
        ("the nightly export", "export/nightly.py"),
        ("currency rounding", "ledger/money.py"),
    ),
}
_CHANGES = "Fix", "Test", "Simplify", "Speed up", "Document", "Add metrics to", "Log errors in"
_TOOLS = ("Bash(pytest)", 0.95), ("Edit", 0.8), ("Bash(kubectl)", 0.35)


def seed_history(store: Store) -> None:
    """Up to the store's present. The same every time."""
    chance, now = random.Random(7), store.clock()
    for ago in range(_DAYS, 0, -1):
        morning = (now // DAY - ago) * DAY + 9 * HOUR
        is_weekend = to_datetime(morning).weekday() > 4
        if chance.random() < (0.85 if is_weekend else 0.12):
            continue
        for _ in range(chance.choice((1, 1, 2, 3, 5))):
            source_id = chance.choice((SHOP, SHOP, LEDGER))
            report = _something(chance, source_id, number=900 - 4 * ago + chance.randrange(4))
            report = report._replace(at=morning + chance.randrange(8 * 60) * MINUTE)
            who = chance.choice(("codex", "claude")) if report.kind == "ship" else PERSON
            store.activity.digests.record(Caller(source_id, who), report, from_hook=True)
        if ago % 14 == 3:
            chore = EventReport("ship", "Bump dependencies", files_count=2, at=morning)
            store.activity.digests.record(Caller(SHOP, "codex"), chore)
    store.activity.digests.refresh(Caller())


def _something(chance: random.Random, source_id: str, number: int) -> EventReport:
    if source_id == SHOP and chance.random() < 0.4:
        tool, approved = chance.choice(_TOOLS)
        return EventReport("approval" if chance.random() < approved else "rejection", tool=tool)
    subject, file = chance.choice(_WORK[source_id])
    message = f"{chance.choice(_CHANGES)} {subject} (#{number})"
    return EventReport("ship", message, files=[file], files_count=chance.randint(1, 6))
