"""The shop's invented git repository, and a behavior map of it with something of every kind."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from aidememo_store.base.errors import StoreError
from aidememo_store.base.git.running import ask_git
from aidememo_store.base.times import to_datetime
from aidememo_store.memory.facts.values import Draft
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.demo import PERSON, SHOP
from aidememo_tui.demo.narrator import Narrator

_FILES = {
    "cart/totals.ts": "export function total(cart) {}\n",
    "cart/coupons.ts": "export function applyCoupon(cart, code) {}\n",
    "cart/storage.ts": "export function saveCart(cart) {}\n",
    "checkout/retry.ts": "export function charge(order) {}\n",
    "checkout/receipt.ts": "export function sendReceipt(order) {}\n",
    "worker/redis_pool.py": "def connect(): ...\n",
    "worker/jobs.py": "def acknowledge(job): ...\n",
}
# Anchor, how to verify, trigger, expectation, and any further lines.
_ENTRIES = {
    "cart/total": (
        "cart/totals.ts::total",
        "npm test -- totals",
        "A customer opens their cart.",
        "The total includes tax, rounded once for the order.",
        "Must not: Differ from what checkout charges.",
    ),
    "cart/coupon": (
        "cart/coupons.ts::applyCoupon",
        "npm test -- coupons",
        "A customer enters a second coupon.",
        "The better of the two applies, and the cart says which.",
    ),
    "cart/survives-failover": (
        "cart/storage.ts::saveCart",
        "make failover-drill",
        "Redis fails over while a customer is shopping.",
        "Their cart is still there on the next page.",
    ),
    "checkout/charged-once": (
        "checkout/retry.ts::charge",
        "npm test -- retry",
        "The payment provider times out, and checkout retries.",
        "The customer is charged once.",
        "Gotchas: The provider forgets an idempotency key after 24 hours.",
    ),
    "checkout/receipt": (
        "checkout/receipt.ts",
        "judgment: place an order on staging, and read the email",
        "An order is paid.",
        "One receipt arrives within a minute, in the customer's language.",
    ),
    "worker/reconnects": (
        "worker/redis_pool.py::connect",
        "pytest tests/test_pool.py",
        "Redis moves to a new address.",
        "Workers reach it within 30 seconds.",
        "Must not: Need a restart.",
    ),
    "worker/no-lost-jobs": (
        "worker/jobs.py::acknowledge",
        "pytest tests/test_jobs.py",
        "A worker dies in the middle of a job.",
        "Another worker finishes the job.",
    ),
}


def seed_map(top: Path, store_path: Path, now: int) -> Path:
    """Without a working git, the folder is no repository, and the demo has no map."""
    top.mkdir(parents=True)
    week = Narrator(store_path, now)
    with week.store:
        try:
            _Shop(week, top).tell()
        except (OSError, StoreError):
            shutil.rmtree(top / ".git", ignore_errors=True)
    return top


class _Shop:
    def __init__(self, week: Narrator, top: Path) -> None:
        self._week, self._top, self._where = week, top, Where(top)
        self._behavior = week.store.repo.behavior

    def tell(self) -> None:
        week = self._week
        week.at("9d", SHOP, "claude")
        self._git("init", "--template=")
        self._git("symbolic-ref", "HEAD", "refs/heads/main")
        self._commit("Open the shop", _FILES)
        for entry_id in _ENTRIES:
            self._add(entry_id)
        at_work = replace(week.actor, checkout=str(self._top.resolve()))
        week.store.remember(
            at_work, Draft("`total` in cart/totals.ts takes the whole cart", "pattern")
        )

        week.at("4d", SHOP, "codex")
        self._edit("cart/coupon", "The better of the two applies", "Both apply", "spike/stacking")
        self._git("checkout", "-b", "fix/rounding")
        self._commit("Round each line", {"cart/totals.ts": "export function total(lines) {}\n"})
        self._edit("cart/total", "once for the order", "for each line")
        self._git("checkout", "main")
        self._git("merge", "--ff-only", "fix/rounding")
        week.at("3d", SHOP, PERSON)
        self._edit("cart/total", "includes tax", "includes tax and shipping")
        week.at("2d", SHOP, "claude")
        self._behavior.promote(week.actor, self._where, "fix/rounding", offline=True)
        self._commit("Rename", {"cart/storage.ts": "export function persist(cart) {}\n"})

        self._write({"worker/redis_pool.py": "def connect(dns_cache): ...\n"})
        self._write({"deploy/dns.yaml": "ttl: 30\n"})

    def _add(self, entry_id: str) -> None:
        anchor, verify, trigger, expect, *more = _ENTRIES[entry_id]
        day = to_datetime(self._week.store.clock()).date()
        status = "unverified" if "judgment" in verify else f"verified\nverified_date: {day}"
        head = f"id: {entry_id}\nstatus: {status}\nanchors: [{anchor}]\nverify: {verify}"
        body = "\n".join([f"Trigger: {trigger}", f"Expect: {expect}", *more])
        self._behavior.save(self._week.actor, self._where, entry_id, f"---\n{head}\n---\n{body}")

    def _edit(self, entry_id: str, old: str, new: str, branch: str | None = None) -> None:
        caller = self._week.actor
        document = self._behavior.get(caller, self._where, entry_id).document.replace(old, new)
        self._behavior.save(caller, self._where, entry_id, document, branch=branch)

    def _write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (path := self._top / name).parent.mkdir(exist_ok=True)
            path.write_bytes(text.encode())

    def _commit(self, message: str, files: dict[str, str]) -> None:
        self._write(files)
        self._git("add", "--force", *files)
        self._git("commit", "--message", message)

    def _git(self, *arguments: str) -> None:
        """With none of the user's configuration, hooks or identity."""
        env = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(self._top.parent))
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
        env |= {"GIT_CONFIG_COUNT": "0", "GIT_CONFIG_PARAMETERS": ""}
        who = {"NAME": "Demo", "EMAIL": "demo@example.com"}
        who["DATE"] = f"{self._week.store.clock() // 1000} +0000"
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_{part}": value for part, value in who.items()}
        ask_git(self._top, *arguments, variables=env)
