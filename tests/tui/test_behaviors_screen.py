import pytest

from aidememo_store.base.caller import Caller
from tests.helpers.maps import Mapper, entry, shop_at, write
from tests.tui.driving import NARROW, at_the_workbench, setup_for


def mapped(store, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "shop"))
    (shop := Mapper(store, top, Caller("team", "ann"))).add()
    return shop


async def test_verifying_removing_and_a_refused_save(store, tmp_path, monkeypatch):
    shop = mapped(store, tmp_path, monkeypatch)
    write(shop.top, {"cart/total.py": "def total(): ...\n"})
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("6", "6")
        await alice.sees("! stale", "± affected")
        await alice.press("v", "enter", "x")
        assert shop.flags() == {}
        await alice.press("u", "e")
        assert shop.flags() == {"cart/total": set()}
        alice.app.screen.text.text += " Mine."
        shop.edit("includes tax", "includes fees")
        await alice.press("ctrl+s")
        await alice.sees("after you read it", "+Expect: Its total includes fees")
        await alice.press("ctrl+s")
        assert shop.get("cart/total").entry.expect.endswith("Mine.")


async def test_a_promotion_that_conflicts_is_resolved(store, tmp_path, monkeypatch):
    shop = mapped(store, tmp_path, monkeypatch)
    shop.edit("tax", "tips", branch="fix")
    shop.edit("tax", "fees")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("6", "6", "right", "right", "P", "enter", "enter")
        await alice.sees("Fork, before both", "tips", "fees")
        await alice.press("S")
        assert "tips" in shop.get("cart/total").entry.expect
        assert shop.flags() == {"cart/total": {"unverified"}}


async def test_watching_a_map_without_its_working_tree(store, tmp_path):
    (shop := Mapper(store, shop_at(tmp_path / "shop"))).add()
    async with at_the_workbench(setup_for(store, read_only=True), NARROW) as alice:
        await alice.press("6", "6", "x")
        await alice.sees("No working tree", "read-only.", "cart/total")
        assert "Edit" not in alice.shown
        assert list(shop.flags()) == ["cart/total"]


async def test_a_first_entry_is_written_for_an_unclaimed_folder(store, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "shop"))
    write(top, {"login/form.py": "changed\n"})
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("6", "6")
        await alice.sees("Nothing is mapped yet")
        await alice.press("right", "n")
        assert "- login/" in alice.app.screen.text.text
        await alice.press("ctrl+s")
        await alice.sees("✗")
        alice.app.screen.text.text = entry("login/submit", "login/")
        await alice.press("ctrl+s")
        await alice.sees("submit", "± affected")
        assert list(Mapper(store, top, Caller()).flags()) == ["login/submit"]


@pytest.mark.slow
async def test_each_way_out_of_a_conflict_can_be_taken_back(store, tmp_path, monkeypatch):
    shop = mapped(store, tmp_path, monkeypatch)
    shop.edit("tax", "tips", branch="fix")
    shop.edit("tax", "fees")
    shop.promote("fix", force=True)
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("6", "6", "left", "left", "a")
        assert (shop.conflicts(), shop.get("cart/total").entry.expect[-5:]) == ([], "fees.")
        await alice.press("u")
        await alice.sees("Fork, before both")
        await alice.press("e", "ctrl+s")
        assert len(shop.conflicts()) == 1
        alice.app.screen.text.text = entry(expect="Fees and tips.")
        await alice.press("ctrl+s")
        assert (shop.conflicts(), shop.get("cart/total").entry.expect) == ([], "Fees and tips.")
        await alice.press("u", "left")
        await alice.sees("fix")
        await alice.press("x")
        assert shop.states() == {}


@pytest.mark.slow
async def test_a_detached_head_picks_a_layer_and_restores(store, tmp_path, monkeypatch):
    shop = mapped(store, tmp_path, monkeypatch)
    shop.edit("tax", "fees")
    shop.git("switch", "--detach")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("6", "6", "x")
        await alice.sees("HEAD is detached. Pick")
        await alice.press("w", "down", "enter", "H", "down", "R")
        assert "tax" in shop.get("cart/total").entry.expect
        await alice.press("right", "x")
        assert shop.flags() == {}


@pytest.mark.slow
@pytest.mark.parametrize("has_git", [True, False])
async def test_without_a_repository_or_git_it_says_why(store, tmp_path, monkeypatch, has_git):
    if not has_git:
        mapped(store, tmp_path, monkeypatch)
        monkeypatch.setenv("PATH", "")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("6", "6", *"nevxPHR")
        await alice.sees("belongs to a git repository" if has_git else "cannot run git")
