from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from threading import Barrier

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import rfc3339
from aidememo_store.repo.behavior.values import StaleRead
from tests.helpers.history import repository
from tests.helpers.maps import FILES, Mapper, entry, shop_at, write


def test_a_saved_entry_has_the_specified_fingerprint_and_header(shop):
    saved = shop.add("cart/total", "login/form.py::submit", "cart/").entry
    fed = "".join(f"{name}\0{FILES[name]}\0" for name in sorted(FILES) if "/" in name)
    assert saved.fingerprint == sha256(fed.encode()).hexdigest()[:12]
    digest = sha256(saved.text.encode()).hexdigest()[:12]
    header = f"<!-- behavior-map id=cart/total layer=base hash={digest} flags=none -->\n"
    assert shop.get("cart/total").document == header + saved.text
    assert not shop.save("cart/total", header + saved.text).changed


def test_a_save_must_start_from_the_present_entry(shop):
    shop.add()
    shop.add("cart/tax", "cart/tax.py")
    read = shop.get("cart/total").document
    other = shop.get("cart/tax").document.partition("\n")[0]
    with pytest.raises(StaleRead, match="exists already"):
        shop.add(expect="Something else.")
    with pytest.raises(StaleRead, match="names 'cart/tax'"):
        shop.save("cart/total", f"{other}\n{entry()}")
    shop.edit("includes tax", "excludes tax")
    with pytest.raises(StaleRead, match="was changed") as refused:
        shop.save("cart/total", read)
    assert "+Expect: Its total excludes tax." in refused.value.changes
    assert shop.save("cart/total", f"{refused.value.header}\n{entry()}").changed
    shop.remove("cart/total")
    with pytest.raises(StaleRead, match="was removed"):
        shop.save("cart/total", read)
    assert shop.save("cart/total", read, force=True).changed


def test_of_two_simultaneous_saves_one_is_refused(shop):
    shop.add()
    read, start = shop.get("cart/total").document, Barrier(2)

    def save(word):
        start.wait()
        try:
            return shop.save("cart/total", read.replace("includes", word)).entry.expect
        except StaleRead:
            return None

    with ThreadPoolExecutor(2) as pool:
        kept = list(filter(None, pool.map(save, ["shows", "hides"])))
    assert kept == [shop.get("cart/total").entry.expect]


def test_credentials_are_redacted_and_a_watcher_cannot_write(shop):
    saved = shop.add(gotchas="Connect to postgres://app:hunter2secret@db/shop first.")
    assert "hunter2secret" not in saved.entry.text
    assert "Redacted" in saved.notices[0]
    with pytest.raises(InvalidInput, match="read-only"):
        Mapper(shop.store, shop.top, replace(shop.caller, read_only=True)).remove("cart/total")


def test_worktrees_share_a_map_and_each_writes_its_branch(shop, tmp_path):
    shop.add()
    shop.git("worktree", "add", "-b", "feature/tax", tmp_path / "other")
    other = Mapper(shop.store, tmp_path / "other" / "cart")
    assert not other.edit("tax", "tax").changed
    assert other.edit("includes", "excludes").layer == "feature/tax"
    assert "includes" in shop.get("cart/total").entry.expect
    assert "excludes" in shop.get("cart/total", branch="feature/tax").entry.expect


def test_checkouts_named_main_of_unrelated_repositories_share_nothing(store, tmp_path):
    one, other = (Mapper(store, shop_at(tmp_path / n / "shop" / "main")) for n in "ab")
    one.add()
    other.add("login/form", "login/")
    assert (list(one.flags()), list(other.flags())) == (["cart/total"], ["login/form"])
    assert [found.repo for found in store.repo.behavior.maps(Caller(operator=True))] == [
        "shop",
        "shop-2",
    ]
    assert store.repo.behavior.maps(Caller("rival", bound=True)) == []
    assert Mapper(store, one.top, Caller("rival")).flags() == {}


def test_another_repositorys_map_is_not_checked_against_this_tree(shop, tmp_path):
    shop.add()
    elsewhere = Mapper(shop.store, repository(tmp_path / "blog"), repo="shop")
    assert elsewhere.flags() == {"cart/total": set()}
    assert elsewhere.show().place.unchecked == ("broken", "stale")
    assert "unchecked" in elsewhere.check().notices[0]
    with pytest.raises(InvalidInput, match="verified needs a working tree"):
        elsewhere.edit("includes", "excludes")


def test_a_detached_head_reads_the_base_and_writes_a_named_branch(shop):
    shop.add()
    shop.git("checkout", "--detach")
    assert shop.flags() == {"cart/total": set()}
    with pytest.raises(InvalidInput, match="detached"):
        shop.edit("includes", "excludes")
    assert shop.edit("includes", "excludes", branch="main").layer == ""
    assert shop.edit("excludes", "hides", branch="later").layer == "later"


def test_a_map_begun_before_the_first_commit_lasts(store, tmp_path):
    new = Mapper(store, repository(tmp_path / "new"))
    write(new.top, FILES)
    assert new.add().layer == ""
    assert list(new.affected().touched.entries) == ["cart/total"]
    assert (new.affected().since, new.affected().paths) == (None, sorted(FILES))
    new.commit({})
    assert new.flags() == {"cart/total": set()}


def test_the_remotes_head_names_the_default_branch(shop, tmp_path):
    shop.git("switch", "-c", "develop")
    shop.git("clone", shop.top, tmp_path / "clone")
    clone = Mapper(shop.store, tmp_path / "clone")
    assert clone.add().layer == ""
    clone.git("switch", "main")
    assert clone.edit("includes", "excludes").layer == "main"


def test_what_is_removed_or_dropped_can_be_restored(shop):
    shop.add()
    shop.git("switch", "-c", "work")
    shop.add("cart/tax", "cart/tax.py")
    shop.remove("cart/total")
    assert (list(shop.flags()), list(shop.flags(branch="main"))) == (["cart/tax"], ["cart/total"])
    assert shop.drop("work") == ["cart/tax", "cart/total"]
    dropped, saved = shop.history("cart/tax")
    with pytest.raises(InvalidInput, match="the one before"):
        shop.restore(dropped.id)
    assert shop.restore(saved.id[-8:].lower()).layer == "work"
    assert list(shop.flags()) == ["cart/tax", "cart/total"]
    shop.remove("cart/tax")
    assert shop.states() == {}
    with pytest.raises(NotFound, match="it has cart/total"):
        shop.get("cart/tax")


def test_confirming_verifies_an_entry_today_unless_it_is_broken(shop, clock):
    shop.add(verified=False)
    confirmed = shop.confirm("cart/total").entry
    assert (confirmed.status, confirmed.verified_date) == ("verified", rfc3339(clock())[:10])
    write(shop.top, {"cart/total.py": "def total(): ...\n"})
    shop.confirm("cart/total")
    assert shop.flags() == {"cart/total": set()}
    write(shop.top, {"cart/total.py": ""})
    with pytest.raises(InvalidInput, match="is broken: total is not in"):
        shop.confirm("cart/total")
