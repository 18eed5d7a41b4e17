import pytest

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from tests.helpers.support import add


@pytest.mark.parametrize("output", [[], ["--json"]])
def test_add_stores_every_flag(cli, store, agent, output):
    session = store.sessions.start(agent, "Tune the pool").session.id
    old = add(store, agent, "Pool is 16")
    flags = [
        "-t",
        "decision",
        "-e",
        "Redis,Pool",
        "-g",
        "ops",
        "-s",
        "OPS-7",
        "-c",
        "0.9",
        "--observed-at",
        "2026-05-01",
    ]
    cli("fact", "add", "Pool is 32", *flags, "--session", session, "--supersedes", old, *output)
    fact = store.facts.get(agent, store.facts.get(agent, old).superseded_by)
    assert (fact.fact_type, fact.tags, fact.source) == ("decision", ["ops"], "OPS-7")
    assert (fact.entity_names, fact.confidence) == (["Redis", "Pool", session], 0.9)
    assert (fact.source_id, fact.actor_id, fact.observed_at) == ("shop", "codex", 1777593600000)


def test_add_gives_indented_hints(cli):
    cli.add("Cache is warm", "-e", "Redis")
    _, *hints = cli("fact", "add", "We decided on a pool of 32", "-e", "Rediss").splitlines()
    assert hints == [
        "  type: decision (from its wording)",
        "  new entities: Rediss",
        "  'Rediss' resembles 'Redis'",
    ]


@pytest.mark.parametrize("output", [[], ["--json"]])
def test_a_redaction_is_reported_on_stderr(cli, output):
    result = cli.run("fact", "add", "staging uses DB_PASSWORD=fake-otter-4417", *output)
    assert "redacted" in result.err.lower()
    assert "otter" not in result.out + result.err + cli("fact", "list")


def test_a_piped_list_has_whole_ids_and_one_line_for_each_fact(cli):
    fact_id = cli.add("First line\nsecond\tline", "-e", "Redis")
    row = [fact_id, "First line second line", "note", "Redis", "0.50", "2026-05-04T12:00:00+00:00"]
    assert cli("fact", "list") == "\t".join(row) + "\n"
    assert "Content: First line\n  second\tline\n" in cli("fact", "get", fact_id[-6:])


def test_a_reverted_decision_keeps_its_history(cli):
    first, second = cli.add("Use MySQL"), cli.add("Use Postgres")
    assert cli("fact", "supersede", first, second) == f"Superseded {first} by {second}\n"
    third = cli.add("Use MySQL", "--supersedes", second)
    assert {line[:26] for line in cli("fact", "history", third).splitlines()} == {
        first,
        second,
        third,
    }
    assert cli.json("fact", "history", third)[0]["action"] == "add"
    for command in (["fact", "list"], ["search", "mysql"], ["query", "mysql"]):
        assert "[superseded] Use MySQL" in cli(*command)
        assert "[superseded]" not in cli(*command, "--current-only")
    assert cli.json("aggregate")["matched"] == 1
    assert cli.json("aggregate", "--include-superseded")["matched"] == 3


@pytest.mark.parametrize(
    "flags",
    [
        "-t lesson,error",
        "-e Redis",
        "--tag ops",
        "--from-actor claude",
        "--session SESSION",
        "--since 2026-05-01",
        "--since 2020-01-01 --last 2d",
        "--min-confidence 0.8",
    ],
)
def test_list_search_and_aggregate_share_their_filters(cli, store, agent, flags):
    session = store.sessions.start(agent, "Outage").session.id
    add(store, agent, "outage one", observed_at="2026-01-01")
    labels = {"fact_type": "lesson", "entities": ["Redis"], "tags": ["ops"], "confidence": 0.9}
    wanted = add(store, Caller("shop", "claude", session), "outage two", **labels)
    words = flags.replace("SESSION", session).split()
    assert [fact["id"] for fact in cli.json("fact", "list", *words)] == [wanted]
    assert [hit["fact_id"] for hit in cli.json("search", "outage", *words)] == [wanted]
    assert [item["id"] for item in cli.json("aggregate", "outage", *words)["items"]] == [wanted]


def test_pins_and_feedback(cli):
    fact_id = cli.add("Deploys are manual")
    cli("fact", "pin", fact_id)
    assert cli("fact", "pinned").startswith(fact_id)
    cli("fact", "unpin", fact_id)
    assert cli.json("fact", "pinned") == []
    assert cli("fact", "feedback", fact_id, "--helpful").endswith("0.60\n")
    assert cli.json("fact", "feedback", fact_id)["relevance_score"] == 0.45


def test_archiving_checks_every_id_first(cli):
    one, two = cli.add("one"), cli.add("two")
    cli.error("fact", "archive", one, "ZZZZZZ")
    assert cli("fact", "archive", "--ids", f"{one},{two},{one}") == "Archived 2 facts\n"
    assert cli("fact", "list") == ""
    assert "[archived] one" in cli("fact", "list", "--include-archive")
    assert cli.json("fact", "unarchive", two) == {"moved": 1, "ids": [two], "changes": [5]}


@pytest.mark.parametrize(
    ("flags", "after"),
    [
        (["--append", "- more"], "a b a\n- more"),
        (["--prepend", "first"], "first\na b a"),
        (["--find", "a", "--replace", "c"], "c b c"),
        (["--find", " b", "--replace", ""], "a a"),
        (["--content", "new"], "new"),
    ],
)
def test_edit(cli, flags, after):
    fact_id = cli.add("a b a")
    edited = cli.json("edit", "fact", fact_id, *flags)
    assert edited == {"fact_id": fact_id, "before": "a b a", "after": after}


@pytest.mark.parametrize(
    "flags", ["", "--find a", "--find z --replace y", "--append x --content y"]
)
def test_an_unclear_edit_changes_nothing(cli, flags):
    fact_id = cli.add("a b a")
    cli.error("edit", "fact", fact_id, *flags.split())
    assert cli.json("fact", "get", fact_id)["content"] == "a b a"


def test_context_and_aggregate_give_their_tools_reply(cli, store, agent):
    cli.add("Redis downtime was 25 minutes", "-t", "lesson", "-e", "Redis")
    cli.add("DNS downtime was 90 minutes")
    call = Connection(store, agent).call
    assert cli.json("context", "Redis") == call(TOOLS["aidememo_context"], {"topic": "Redis"})
    assert cli("context", "--format", "text") == call(TOOLS["aidememo_context"], {"format": "text"})
    assert "Hits (1)" in cli("context", "Redis")
    total = call(TOOLS["aidememo_aggregate"], {"query": "downtime", "op": "sum_duration"})
    assert cli.json("aggregate", "downtime", "--op", "sum_duration") == total
    assert cli("aggregate", "downtime", "--op", "sum_duration").startswith(total["headline"])
    assert cli.json("q", "Redis")["entity"]["name"] == "Redis"
