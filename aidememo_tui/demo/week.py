"""An invented week in two projects, written through the store's own methods."""

from dataclasses import replace
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import parse_duration
from aidememo_store.memory.facts.optional import Capsule
from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.handoffs.values import HandoffStep
from aidememo_tui.demo import LEDGER, PERSON, SHOP
from aidememo_tui.demo.checklist import add_checklist
from aidememo_tui.demo.history import seed_history
from aidememo_tui.demo.narrator import Narrator
from aidememo_tui.demo.notes import add_note

_MEASUREMENT = """\
## Where a job's time goes
| Step | Before | With the cache |
|---|--:|--:|
| DNS lookup | **900 ms** | 3 ms |
| Redis `XREAD` | 2 ms | 2 ms |

```mermaid
sequenceDiagram
  Worker->>DNS: 4 search domains
  DNS-->>Worker: address
  Worker->>Redis: XREAD
```

```diff
-host: redis.shop.svc
+host: redis.shop.svc.cluster.local.
```"""


def seed(path: Path, now: int) -> None:
    week = Narrator(path, now)
    with week.store:
        for chapter in (
            _ground_rules,
            _earlier_outage,
            _know_how,
            _review,
            _failed_attempt,
            _costs,
            _backfill,
            _incident,
            _upgrade,
            _today,
        ):
            chapter(week)


def _ground_rules(w: Narrator) -> None:
    w.at("80d", SHOP, "codex")
    w.fact("claim", "Checkout peaks at about 400 orders a minute", "Checkout API")
    w.at("30d", SHOP, "codex")
    w.known["raise"] = w.fact(
        "pattern", "When jobs time out, raise the connection pool", "Order Worker"
    )
    w.fact("decision", "Sessions in the admin console expire after 30 minutes", "Admin console")
    w.at("8d", SHOP, PERSON)
    w.store.review.curation.apply(w.actor)
    w.at("7d", SHOP, PERSON)
    rule = w.fact("convention", "Every migration ships with a tested rollback", "Postgres")
    w.store.facts.pin(w.actor, rule)
    w.fact("preference", "The team prefers small pull requests, one change each", "Checkout API")
    w.fact("pattern", "Checkout API uses Redis for carts and rate limits", "Checkout API,Redis")
    w.fact("pattern", "Order Worker reads its jobs from a Redis stream", "Order Worker,Redis")
    graph = w.store.graph
    graph.describe(w.actor, "Redis", "technology", "Holds carts, rate limits and the job stream.")
    for name in ("Checkout API", "Order Worker"):
        graph.describe(w.actor, name, "service")
    graph.describe(w.actor, "Postgres", "technology")
    graph.alias(w.actor, "Postgres", "pg")
    graph.relate(w.actor, "Checkout API", "depends_on", "Redis")
    graph.relate(w.actor, "Checkout API", "depends_on", "Postgres")
    graph.relate(w.actor, "Order Worker", "depends_on", "Redis")
    w.at("7d", LEDGER, PERSON)
    rule = w.fact("convention", "Money is integer cents, never a float", "Ledger")
    w.store.facts.pin(w.actor, rule)
    w.fact("decision", "We chose Postgres for the ledger, for its transactions", "Ledger,Postgres")


def _earlier_outage(w: Narrator) -> None:
    w.at("6d", SHOP, "claude")
    w.ticket("SHOP-398", "Carts emptied during Redis failover", "Customers lost their carts.")
    w.fact("note", "Redis failover caused 25 minutes of checkout downtime", "Redis", "incident")
    w.known["dns"] = w.fact(
        "lesson", "Redis clients kept the old primary's address: DNS was cached", "Redis,DNS"
    )
    w.fact("error", "Do not flush Redis to clear timeouts; it empties every cart", "Redis")
    w.fact("decision", "Reconnect through the sentinel, not through a fixed host", "Redis")
    w.store.graph.relate(w.actor, "Redis", "depends_on", "DNS")
    w.store.sessions.close(w.actor, w.session)
    w.at("5d", SHOP, "codex")
    w.ticket("SHOP-403", "Index the orders table", "Order history is slow.")
    w.fact(
        "error",
        "A plain CREATE INDEX locked orders: 12 minutes of downtime",
        "Postgres",
        "incident",
    )
    w.known["index"] = w.fact(
        "lesson", "Build indexes on large tables with CONCURRENTLY", "Postgres"
    )
    w.ticket("SHOP-404", "Index the refunds table too", "The same, concurrently.", continues=True)
    w.fact("note", "The concurrent build finished without locking", "Postgress")
    w.run("index-refunds", "migration", "index")


def _know_how(w: Narrator) -> None:
    w.at("5d", SHOP, "claude")
    w.session = ""
    w.known["capsule"] = w.fact(
        "lesson",
        "With ndots:5 a pod tries four search domains first. End the host name with a dot",
        "DNS",
        title="Slow DNS lookups in Kubernetes",
        kind="gotcha",
        source="deploy/dns.yaml",
        confidence=0.9,
        capsule=Capsule(scope="domain", domains=["kubernetes", "dns"], verified_by="tcpdump"),
    )
    w.fact(
        "lesson", "Retry only requests that are safe to repeat", "Checkout API", visibility="global"
    )
    w.fact("decision", "Sessions in the admin console expire after 15 minutes", "Admin console")
    w.fact("preference", "The team prefers small pull requests: one change each.", "Checkout API")
    w.at("5d", LEDGER, PERSON)
    rule = w.fact("convention", "Store times in UTC, and convert only for display", "Ledger")
    w.store.review.publishing.approve(replace(w.actor, operator=True), rule)


def _review(w: Narrator) -> None:
    w.at("4d", LEDGER, "codex")
    w.ticket("LEDGER-77", "Stop duplicate refund webhooks", "Some refunds were paid twice.")
    w.fact("note", "Duplicate refunds cost $1,240 before they were noticed", "Webhooks", "cost")
    w.fact("lesson", "The provider retries a webhook that we answer too slowly", "Webhooks")
    w.fact("decision", "Store each event id under a unique index before paying", "Webhooks,Ledger")
    review = w.send("claude", "Review the idempotency change", "No path can pay one event twice")
    w.at("94h", LEDGER, "claude")
    w.accept(review)
    w.fact("error", "The manual retry command bypassed the unique index", "Webhooks")
    found = w.fact("note", "Fixed manual retry too; 500 replayed events each paid once", "Webhooks")
    w.give_back(review, found, "succeeded")
    w.at("93h", LEDGER, "codex")
    w.take(review, HandoffStep("approve"))


def _failed_attempt(w: Narrator) -> None:
    w.at("2d", LEDGER, PERSON)
    w.ticket("LEDGER-81", "Speed up nightly reconciliation", "It no longer ends before morning.")
    w.fact("note", "Nightly reconciliation now takes 4.5 hours", "Reconciliation")
    attempt = w.send("codex", "Try running accounts in parallel", "A full run ends within the hour")
    w.at("26h", LEDGER, "codex")
    w.accept(attempt)
    w.known["parallel"] = w.fact(
        "claim", "Accounts are independent, so they can run in parallel", "Reconciliation"
    )
    w.fact("claim", "Most of the time goes to one balance query per account", "Reconciliation")
    failure = w.fact("error", "Parallel workers deadlock on the balances table", "Reconciliation")
    w.give_back(attempt, failure, "failed", "parallel")


def _costs(w: Narrator) -> None:
    w.at("1d", SHOP, "claude")
    w.session = ""
    w.fact("note", "The Redis replica costs $180 more at the next size", "Redis", "cost")
    w.fact("note", "Load testing Redis cost $62.50 in cloud time", "Redis", "cost")
    renewal = w.fact("note", "The status page renewal cost €57", "Status page", "cost")
    w.store.facts.edit(w.actor, renewal, Edit("The status page renewal cost €75"))
    w.fact("question", "Should rate limits move out of the cart cluster?", "Redis")
    w.at("6h", SHOP, PERSON)
    w.store.review.queues.catch_up(Caller(actor_id=PERSON, operator=True))


def _incident(w: Narrator) -> None:
    w.at("5h", SHOP, "codex")
    w.ticket("SHOP-412", "Fix Redis timeouts in the order worker", "Jobs time out after deploys.")
    w.fact("note", "Worker timeouts against Redis: 40 minutes of downtime", "Redis", "incident")
    guess = w.fact("decision", "Raise the Redis pool from 10 to 32", "Redis,Order Worker")
    w.run("raise-pool", "hotfix", "raise", error="p99 was still 2 s with 32 connections")
    w.vote("raise", False, "It hid the real cause for an hour")
    w.fact("error", "A pool of 32 did not help; timeouts went on", "Redis,Order Worker")
    dig = w.send("claude", "Find the real cause", "The cause is shown by a measurement")
    w.at("4h", SHOP, "claude")
    w.accept(dig)
    w.look_up("search", "redis pool size")
    w.fact("decision", "Keep the pool at 10 and cache DNS in the pod", "Redis,DNS", replaces=guess)
    cause = w.fact("lesson", "The timeouts were DNS lookups, not the Redis pool", "Redis,DNS")
    w.fact("note", _MEASUREMENT, "Redis,DNS")
    w.give_back(dig, cause, "succeeded", "dns", "capsule")
    w.vote("capsule", True, "The trailing dot took lookups from 900 ms to 3 ms")
    w.at("55m", SHOP, "claude")
    w.fact("note", "DNS cache is live in eu-west; us-east is still to do", "DNS,Order Worker")
    w.fact(
        "note", "Hunch, not yet measured: us-east has another resolver", "DNS", visibility="private"
    )
    w.fact("question", "Does p99 hold through the evening peak?", "Order Worker")
    add_checklist(w.store, w.actor, w.session)
    add_note(w.store, w.actor, w.session)
    w.send(
        "oncall",
        "Shift change: watch the evening peak, then roll the DNS cache out to us-east",
        "p99 stays under 200 ms in both regions",
        priority="urgent",
        due_at=w.now + parse_duration("3h"),
        template="shift_change",
    )


def _backfill(w: Narrator) -> None:
    w.at("330m", LEDGER, PERSON)
    w.ticket("LEDGER-84", "Backfill refund totals", "Totals before March are missing.")
    silent = w.send("codex", "Backfill in batches of 10,000", "Every order has a total")
    w.at("320m", LEDGER, "codex")
    w.accept(silent)
    w.fact("note", "We decided to backfill the newest orders first", "Ledger")


def _upgrade(w: Narrator) -> None:
    w.at("40m", SHOP, "codex")
    w.ticket("SHOP-414", "Upgrade the payment SDK", "Version 7 is end of life.")
    w.fact("decision", "Upgrade behind a flag, one region at a time", "Checkout API")
    w.fact(
        "note",
        "The provider's sandbox rejects 3-D Secure cards",
        "Checkout API",
        shared_with=["claude"],
    )
    alive = w.send("claude", "Review the upgrade", "The contract tests pass", template="review")
    w.at("30m", SHOP, "claude")
    w.accept(alive)
    w.look_up("context", "payment SDK")
    w.at("2m", SHOP, "claude")
    w.take(alive, HandoffStep("heartbeat"))


def _today(w: Narrator) -> None:
    w.at("1m", SHOP, PERSON)
    w.store.review.curation.compare(Caller(actor_id=PERSON, operator=True))
    seed_history(w.store)
