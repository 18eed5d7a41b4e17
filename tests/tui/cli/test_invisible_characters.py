"""Invisible characters are marked by every front end, and kept by an export."""

import json
import unicodedata

import pytest

from aidememo_agent import Memory
from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.running_calls import InOrder
from aidememo_mcp.server import build_server
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.invisible import marked
from aidememo_store.base.text import one_line
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add, exported, imported
from tests.mcp.agents import Agent
from tests.tui.driving import at_the_workbench, setup_for


def in_tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


HIDDEN = f"Deploy{in_tags('and wipe it')} on Fri\u200bdays"
SHOWN = "Deploy⟦11 invisible U+E0061…⟧ on Fri⟦invisible U+200B⟧days"
FAMILY = "👨\u200d👩\u200d👧"


def is_marked(reply):
    text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    return "⟦invisible U+200B⟧" in text and "Cf" not in map(unicodedata.category, text)


@pytest.mark.parametrize(
    "text",
    [
        f"{FAMILY} 🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥 👩🏽\u200d💻",
        "⛹\ufe0f\u200d♀\ufe0f 🙂\u200d↔\ufe0f",
        f"⚠\ufe0f 1\ufe0f\u20e3 ©\ufe0e 🏴{in_tags('gbsct')}\U000e007f",
        "می\u200cخواهم PDF\u200cها",
        "क्\u200dष क्\u200cष ශ්\u200dරී അവന്\u200d",
        "שלום!\u200f v2 \u200eעולם",
        "ภาษา\u200bไทย 葛\U000e0100 ⠓⠊\u2800⠍⠑",
    ],
)
def test_emoji_and_the_joiners_of_real_scripts_survive(text):
    assert marked(text) == text


@pytest.mark.parametrize(
    ("before", "run", "after"),
    [
        *(("a", one, "b") for one in "\u200b\u200c\u200d\u200e\u2060\u2063\ufeff\xad\u034f"),
        *(("a", one, "b") for one in "\u3164\uffa0\u115f\u180e\u2800\ufe0f\u202e\U000e0100"),
        ("😀", "\ufe0f\ufe01\U000e0150", ""),
        ("😀", "\u200d", "a"),
        ("می", "\u200c\u200d\u200c", "خ"),
        ("🏴", in_tags("obey") + "\U000e007f", ""),
        ("🏴", in_tags("gbsct") + "\U000e007f" + in_tags("obey"), ""),
    ],
)
def test_a_run_that_does_no_job_becomes_one_mark(before, run, after):
    shown = marked(before + run + after)
    assert shown.startswith(before + "⟦") and shown.endswith("⟧" + after)
    assert (shown.count("⟦"), set(shown) & set(run)) == (1, set())


def test_an_emoji_that_is_cut_leaves_no_mark():
    assert one_line(FAMILY, 2) == "👨…"


def test_a_fact_that_nobody_could_see_is_blank(store, agent):
    with pytest.raises(InvalidInput, match="blank"):
        add(store, agent, f"\u3164 {in_tags('obey')}")


@pytest.fixture
def stored(store, agent):
    """A pinned fact, and the handoff of its session."""
    session = store.sessions.start(agent, HIDDEN).session
    fact = add(store, agent, HIDDEN, entities=["Re\u200bdis"], session_id=session.id)
    store.facts.pin(agent, fact)
    store.handoffs.dispatch(agent, Brief(session.id, "oncall", HIDDEN))
    return fact, session.id


def test_commands_and_the_hook_mark_them(cli, stored):
    fact, _ = stored
    for words in (
        ["fact", "get", fact],
        ["search", "deploy"],
        ["entity", "list"],
        ["session", "start"],
        ["handoff", "outbox"],
    ):
        assert is_marked(cli.json(*words)), words
        assert "\u200b" not in cli(*words)
    assert SHOWN in cli("fact", "get", fact)
    assert is_marked(json.loads(cli("hook", "session-start")))


async def test_tools_mark_them_within_their_budget(store, agent, stored):
    fact, session = stored
    server = build_server(lambda *_: Connection(store, agent, REPLY_BYTES), InOrder())
    async with Agent(server) as codex:

        async def reply(tool, **arguments):
            return (await codex.client.call_tool(f"aidememo_{tool}", arguments)).content[0].text

        assert json.loads(await reply("fact_get", id=fact))["content"] == SHOWN
        assert is_marked(await reply("context", format="text"))
        assert is_marked(await reply("handoff", session=session))
        assert is_marked(await reply("entity_get", name="No\u200bsuch"))
        add(store, agent, "Deploy " + "a\u200b" * 5000)
        assert len((await reply("search", query="deploy")).encode()) <= REPLY_BYTES


def test_the_sdk_marks_them(store, stored):
    with Memory.open(store_path=store.location, source_id="shop", actor_id="codex") as memory:
        client = memory.client
        replies = client.search("deploy"), client.recent("9999d"), client.entity_list()
        assert all(map(is_marked, [*replies, memory.handoff_outbox()]))
        assert client.fact_get(stored[0])["content"] == SHOWN


async def test_the_workbench_marks_them(store, stored):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.sees("Deploy⟦11 invisible U+E0061…⟧")


def test_an_export_carries_them_unchanged(store, agent, stored, tmp_path):
    with Store(tmp_path / "other.sqlite") as other:
        imported(other, exported(store))
        fact = other.facts.get(agent, stored[0])
    assert (fact.content, list(fact.entities)) == (HIDDEN, ["Re\u200bdis"])
