from aidememo_store.caller import Caller
from tests.maps import Mapper, shop_at, write
from tests.tui.driving import NARROW, at_the_workbench, setup_for


def mapped(store, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "shop"))
    (shop := Mapper(store, top, Caller("team", "ann"))).add()
    return shop


async def test_verifying_removing_and_a_refused_save(store, tmp_path, monkeypatch):
    shop = mapped(store, tmp_path, monkeypatch)
    write(shop.top, {"cart/total.py": "def total(): ...\n"})
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("9")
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
        await alice.press("9", "right", "right", "p", "enter", "enter")
        await alice.sees("Fork, before both", "tips", "fees")
        await alice.press("b")
        assert "tips" in shop.get("cart/total").entry.expect
        assert shop.flags() == {"cart/total": {"unverified"}}


async def test_watching_a_map_without_its_working_tree(store, tmp_path):
    (shop := Mapper(store, shop_at(tmp_path / "shop"))).add()
    async with at_the_workbench(setup_for(store, read_only=True), NARROW) as alice:
        await alice.press("9", "x")
        await alice.sees("No working tree", "read-only.", "cart/total")
        assert "Edit" not in alice.shown
        assert list(shop.flags()) == ["cart/total"]
