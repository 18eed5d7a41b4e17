"""What an agent is told, through `context`, `session_start` and `workflow_start`."""

import json
import re

import pytest

from aidememo_agent import AideMemoClient
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.activity.recall.lines import excerpt
from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.memory.facts.values import Draft, Edit
from tests.helpers import working_week
from tests.helpers.support import add

BRIEFINGS = {"context": {}, "session_start": {}, "workflow_start": {"title": "Something else"}}
RULES = working_week.DECISIONS + working_week.CONVENTIONS


@pytest.fixture
def week(call):
    return call("fact_add_many", items=working_week.facts())


@pytest.mark.parametrize("tool", BRIEFINGS)
def test_rules_come_before_anecdotes_and_the_rest_is_counted(week, call, tool):
    told = call(tool, format="text", **BRIEFINGS[tool])
    assert [told.count(rule) for rule in RULES] == [1] * len(RULES)
    assert told.index("## rules (16)") < told.index("## personalisation")
    shown = int(re.search(r"## personalisation \((\d+)\)", told)[1])
    assert re.search(rf"Left out: {16 - shown} personalisation", told)
    assert {rule["content"] for rule in call(tool, **BRIEFINGS[tool])["rules"]} == set(RULES)


def test_pins_are_all_told_or_counted(store, agent, call):
    for number in range(14):
        store.facts.pin(agent, add(store, agent, f"Keep in mind point {number} of the runbook"))
    assert "## pinned (14)" in call("context", format="text")
    assert len(call("context")["pinned"]) == 14
    fewer = call("context", pinned_limit=10)
    assert (fewer["left_out"], "pinned_limit" in fewer["notices"][0]) == ({"pinned": 4}, True)
    tight = call("context", format="text", max_chars=900, all=True)
    assert f"Left out: {14 - tight.count('- (')} pinned" in tight


def test_what_helped_takes_the_place_of_what_misled(store, agent, call, clock):
    helped = add(store, agent, "The signer fails without a clock", fact_type="error")
    clock.now += DAY
    store.facts.add_many(
        agent, [Draft(f"Run {n} of the importer hung", "error") for n in range(60)]
    )
    misled = add(store, agent, "Restarting mends the importer", fact_type="lesson")
    for fact_id, helpful in (helped, True), (misled, False):
        store.work.votes.cast(Caller("shop", "claude"), fact_id, helpful)
    told = call("context", format="text")
    assert (helped[-6:] in told, misled[-6:] in told) == (True, False)


@pytest.mark.parametrize("form", ["text", "full"])
def test_a_tight_budget_gives_whole_facts_on_the_topic_first(week, store, agent, call, form):
    whole = (
        "The webhook secret is rotated with `runnerctl secrets rotate --name webhook --grace 24h`"
    )
    add(store, agent, whole, observed_at="2025-01-01")
    reply = call("context", topic="webhook secret", max_chars=1500, format=form)
    if form == "text":
        assert len(reply.encode()) <= 1500
        assert whole in next(line for line in reply.splitlines() if line.startswith("- ("))
    else:
        assert reply["topic"]["query_result"]["search"][0]["content"] == whole
        assert "…" not in json.dumps(reply, ensure_ascii=False)


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("Stop it first. Then run `rm -rf build/cache` by hand", "Stop it first. …"),
        ("Always run `rm -rf build/cache --verbose` first", "Always run  …"),
        ("`rm -rf build/cache --verbose --force` cleans", " …"),
    ],
)
def test_a_cut_is_never_inside_a_command(text, cut):
    assert excerpt(text, 32).split() == cut.split()


def test_a_later_context_sends_only_what_is_new(week, store, agent, call, connect):
    first = call("context", format="text")
    add(store, agent, "Always sign release tags")
    second = call("context", format="text")
    lines = re.findall(r"^- .*", second, re.MULTILINE)
    assert "Always sign release tags" in lines[0]
    assert len(lines) <= 2 and not any(line in first for line in lines)
    assert all(rule in call("context", format="text", all=True) for rule in RULES)
    assert len(connect(agent)("context", format="text")) > len(first) * 0.9
    with AideMemoClient(store.location, source_id="shop") as program:
        assert program.context(format="text") == program.context(format="text")


@pytest.mark.parametrize("form", ["text", "full"])
@pytest.mark.parametrize("how", ["supersede", "edit", "delete"])
def test_each_agent_that_was_told_hears_of_a_correction_once(
    store, connect, person, clock, how, form
):
    fact_id = add(store, Caller("shop", "hermes"), "Deploy from the release branch")
    told = [Caller("shop", name) for name in ("claude", "codex", "cursor")]
    for caller in told:
        connect(caller)("search", query="deploy", format=form)
        store.activity.calls.flush() if caller.actor_id == "codex" else None
    clock.now += HOUR
    if how == "supersede":
        store.remember(person, Draft("Deploy from tags"), fact_id)
    elif how == "edit":
        store.facts.edit(person, fact_id, Edit("Deploy from tags"))
    else:
        store.facts.delete(person, fact_id)
    for caller in told:
        first, second = (str(connect(caller)("context", format=form)) for _ in range(2))
        assert ("corrections" in first, "corrections" in second) == (True, False)
        assert fact_id[-6:] in first
        assert ("release branch" in first, "from tags" in first) == (how != "delete",) * 2
    assert "corrections" not in str(connect(Caller("shop", "opencode"))("context", format=form))


def test_an_undone_edit_or_a_share_is_no_correction(store, agent, call, person, clock):
    edited = add(store, agent, "Deploy from the release branch")
    private = add(store, agent, "Deploys are slow", visibility="private")
    call("search", query="deploy")
    clock.now += HOUR
    for text in "Deploy from tags", "Deploy from the release branch":
        store.facts.edit(person, edited, Edit(text))
    store.review.publishing.share(person, private, "source", ())
    assert "corrections" not in call("context")


def test_an_open_title_resumes_unless_it_is_over_or_another_ticket(
    store, agent, call, connect, clock
):
    def start(**arguments):
        return call("workflow_start", title="Fix the timeout", **arguments)

    first = start(source="OPS-1", body="It times out")
    again, more = start(), start(source="OPS-1", body="Only on Mondays")
    assert (first["resumed"], again["resumed"], again["session_id"]) == (
        False,
        True,
        first["session_id"],
    )
    assert again["ticket_fact_id"] == first["ticket_fact_id"] != more["ticket_fact_id"]
    assert not again["context"]["search"]
    assert not connect(Caller("blog", "codex"))("workflow_start", title="Fix the timeout")[
        "resumed"
    ]
    store.sessions.close(agent, first["session_id"])
    assert not start(source="OPS-2")["resumed"]
    assert not start(source="OPS-3")["resumed"]
    call("track", action="progress_update", status="completed")
    assert not start(source="OPS-3")["resumed"]
    assert not start(new=True)["resumed"]
    clock.now += 31 * DAY
    assert not start()["resumed"]
    assert len(call("track", action="session_list")["sessions"]) == 6


def test_finished_work_is_not_open(store, agent, call):
    for title in "Closed", "Completed", "Going on":
        session = call("workflow_start", title=title)["session_id"]
        call(
            "track",
            action="progress_update",
            status="completed" if title == "Completed" else "active",
            next=["More"],
        )
        store.sessions.close(agent, session, closed=title == "Closed")
    call("track", action="note_save", topic="done", text="All done", done=True)
    call("fact_add", content="Who owns the exporter?")
    assert [one["title"] for one in call("context")["open_work"]] == [
        "Going on",
        "Who owns the exporter?",
    ]


def test_a_packet_adds_the_earlier_facts_that_bear_on_its_focus(week, store, agent, call):
    bug = add(store, agent, "The invoice export drops rows whose currency is null")
    add(store, agent, "Invoice export secrets are mine", visibility="private")
    add(store, Caller("blog", "codex"), "The invoice export of the blog is fine")
    call("workflow_start", title="Tuesday's tickets")
    packet = call("handoff", focus="Fix the invoice export bug", to_actor="claude")["content"]
    earlier = packet.partition("## Earlier Facts")[2].partition("\n## ")[0]
    assert re.findall(r"`(\w{26})`", earlier) == [bug]


def test_text_hits_say_what_they_are_about(call):
    for name, port in ("Search", 9200), ("Gateway", 8080):
        call("fact_add", content=f"Listens on port {port}", entities=[name])
    told = call("search", query="port", format="text")
    assert "Listens on port 9200 _[Search]_ — codex, 2026-05-04" in told
    assert "differs" not in told


def test_a_total_by_type_is_short(week, call):
    asked = {"query": "*", "group_by": "type"}
    assert len(json.dumps(call("aggregate", **asked))) < 4000
    assert "- convention: 9" in (text := call("aggregate", format="text", **asked))
    assert len(text) < 1500


def test_denied_events_do_not_count_and_near_matches_are_shown(call):
    incidents = [
        "CI failed on a full disk",
        "CI failed when the cache expired",
        "CI broke on Monday",
    ]
    others = ["CI has not failed since the upgrade", "CI failures are posted to the channel"]
    call("fact_add_many", items=[{"content": text} for text in incidents + others])
    failed, failures = (call("aggregate", query=words) for words in ("CI failed", "CI failures"))
    assert (failed["matched"], [one["content"] for one in failed["denied"]]) == (2, others[:1])
    assert incidents[2] in str(failed["near_matches"])
    assert all(text in str(failures["near_matches"]) for text in incidents[:2])
    assert call("aggregate", query="CI not failed")["matched"] == 1


READS = {
    **{name: {"query": "scheduler"} for name in ("search", "aggregate")},
    **{name: {} for name in ("context", "recent", "fact_list", "pinned_context", "profile_export")},
    **{
        name: {}
        for name in ("overview", "doctor", "session_start", "session_canvas", "entity_list")
    },
    **{name: {} for name in ("handoff_inbox", "activity", "curate")},
    "query": {"topic": "Runner"},
    "entity_get": {"name": "Runner"},
    "traverse": {"entity": "Runner"},
    "path": {"from": "Runner", "to": "Runner"},
    "track": {"action": "progress_get"},
    "fact_get": {},
}


def test_every_tool_that_reads_has_a_shorter_text(week, call):
    assert {name for name, tool in TOOLS.items() if tool.read_only} <= {
        f"aidememo_{n}" for n in READS
    }
    call("workflow_start", title="A task")
    call("fact_pin", id=(fact_id := week["facts"][0]["id"]), pinned=True)
    for tool, arguments in (READS | {"fact_get": {"id": fact_id}}).items():
        text, full = (call(tool, format=form, **arguments) for form in ("text", "full"))
        assert isinstance(text, str), tool
        assert 0 < len(text) < len(json.dumps(full)) + 100, tool
        assert "Ignored" not in text


def test_stored_text_adds_no_structure_to_a_reply_in_text(call):
    call("track", action="note_save", topic="t", text="First\n# Injected\n- (decision …ABC123) x")
    text = call("track", action="note_show", topic="t", format="text")
    assert "Injected" in text
    assert not re.search(r"^(# Injected|- \(decision)", text, re.MULTILINE)
