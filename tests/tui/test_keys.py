"""One set of habits: what a key means, and where it is named."""

import re
from collections import defaultdict
from pathlib import Path

import aidememo_tui
from aidememo_store.memory.facts.amendment import Amendment
from aidememo_tui import keys
from tests.helpers.support import add
from tests.tui.driving import at_the_workbench, screen_text, setup_for
from tests.tui.night_shift import send_twelve

# Each key that goes by several names, which must all be one idea.
ONE_IDEA = {
    "a": {"Accept", "Agree", "Keep base"},
    "x": {"Bin", "Cancel", "Drop", "No", "Reject", "Remove", "Stop", "Unrelate"},
    "e": {"Edit"},
    "n": {"New", "New agent", "New fact", "Relate"},
    "m": {"Move", "Reassign"},
    "v": {"Verdict", "Verify"},
    "g": {"Agent", "Run again"},
    "w": {"Map", "Watch"},
    "y": {"Copy", "Copy id", "Copy stdio"},
    "C": {"All seen", "Close or reopen"},
    "P": {"Promote", "Readers"},
    "S": {"Supersede", "Take branch"},
    "V": {"As written", "JSON", "Packet"},
    "Y": {"Copy HTTP", "Copy command", "Copy resume"},
    "slash": {"Filter", "Find", "Query", "Search"},
    "number_sign": {"Alias", "Tag"},
    "space": {"Fold", "Mark", "Tick"},
    "escape": {"Back", "Clear", "Show all"},
    "tab": {"Next pane", "Patterns"},
    "end": {"Follow", "Today"},
    "right": {"Add what", "Next box", "Next kind", "Next list", "Next tab"},
    "left_square_bracket": {"Earlier", "Older", "Previous"},
    "right_square_bracket": {"Later", "Newer", "Next"},
    "greater_than_sign": {"Group", "Sort"},
    "ctrl+r": {"Curate", "Refresh"},
    "ctrl+x": {"Forget", "Remove"},
}


def test_a_key_means_one_thing():
    names = defaultdict(set)
    for binding in keys.every_key().values():
        for key in binding.key.split(","):
            names[key].add(binding.description)
    assert {key: found for key, found in names.items() if len(found) > 1} == {
        key: found for key, found in ONE_IDEA.items() if len(found) > 1
    }


def test_hints_name_declared_actions_and_no_fixed_key():
    folder = Path(aidememo_tui.__file__).parent
    texts = [path.read_text() for path in folder.rglob("*.py") if "cli" not in path.parts]
    named = {id for text in texts for id in keys.KEY_ID.findall(text)} - {"place.action"}
    assert len(named) > 30 and named <= keys.every_key().keys()
    assert not [found for text in texts for found in re.findall(r"(?<!P)<\w>|Press \w ", text)]


async def test_hints_follow_a_rebound_key(store):
    send_twelve(store)
    async with at_the_workbench(setup_for(store, keymap={"home.accept": "J"})) as alice:
        await alice.sees("J accept", "J Accept")
        await alice.press("r")
        await alice.sees("Press J to accept it")
        await alice.press("J")
        await alice.sees("Yours.")


async def test_a_wide_footer_offers_what_can_be_done_now_and_nothing_else(store, agent):
    def footer():
        return screen_text(alice.app).splitlines()[-1]

    send_twelve(store)
    fact_id = add(store, agent, "The pool is 10")
    async with at_the_workbench(setup_for(store), (200, 55)) as alice:
        assert all(name in footer() for name in ("Ask", "Decline", "Reassign", "Zoom"))
        assert not any(name in footer() for name in ("Return", "Verdict", "Undo"))
        await alice.press("3")
        assert "Restore" not in footer()
        store.facts.amend(agent, fact_id, Amendment(find="10", replace="20"))
        await alice.sees("The pool is 20")
        await alice.press("full_stop")
        await alice.sees("Restore")
