import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import RETIRED_TOO
from tests.helpers import original
from tests.helpers.damage import damaged
from tests.helpers.support import ANYONE, NOON, add, exported, imported

REFERENCE = [
    {"type": "entity", "name": "Ada", "entityType": "Person", "observations": ["Likes tea", " "]},
    {"type": "entity", "name": "Bo", "entityType": "person", "observations": ["Likes tea", "Tall"]},
    {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"},
]


def lines(**records):
    return [{"type": kind, "data": one} for kind, some in records.items() for one in some]


def test_references_follow_an_entity_or_a_fact_that_is_here_under_another_id(store):
    ours = add(store, ANYONE, "Pool of 32", entities=["Redis"])
    redis, dns = original.entity("redis", "service", aliases=["cache"]), original.entity("DNS")
    twin = original.fact("Pool of 32", entity_ids=[dns["id"]], tags=["pool"])
    retired = {"superseded_at": NOON, "superseded_by": twin["id"]}
    old = original.fact("Pool of 10", entity_ids=[redis["id"]], **retired)
    file = lines(
        entity=[redis, dns], relation=[original.relation(redis, "uses", dns)], fact=[old, twin]
    )
    assert imported(store, file).added == {"entity": 1, "relation": 1, "fact": 1}
    assert store.facts.get(ANYONE, old["id"]).superseded_by == ours
    assert store.facts.get(ANYONE, twin["id"]).entity_names == ["Redis", "DNS"]
    assert store.graph.get(ANYONE, "cache").entity_type == "service"
    assert store.graph.path(ANYONE, "Redis", "DNS")
    store.facts.tag(ANYONE, ours, remove=["pool"])
    head = store.changes.head()
    imported(store, file)
    assert store.changes.head() == head
    assert imported(store, lines(fact=[twin | {"content": "Pool of 64"}])).added["fact"] == 1


def test_parts_can_come_in_separate_files(sample, store):
    records = sample.exported()[1:]
    for kind in ("entity", "fact", "relation"):
        assert not imported(store, [line for line in records if line["type"] == kind]).errors
    assert sum(len(fact.entity_names) for fact in store.facts.newest(ANYONE, RETIRED_TOO)) == 64
    assert store.sessions.get(Caller("team-a"), original.REDIS_SESSION).title.startswith("Fix")


@pytest.mark.parametrize(("age", "wins"), [(-1, False), (0, False), (1, True)])
def test_of_two_texts_under_one_id_the_later_holds(store, age, wins):
    first = original.fact("First", updated_at=NOON + 10)
    imported(store, lines(fact=[first]))
    store.facts.pin(ANYONE, first["id"])
    imported(store, lines(fact=[first | {"content": "Second", "updated_at": NOON + 10 + age}]))
    fact = store.facts.get(ANYONE, first["id"])
    assert (fact.content, fact.pinned) == ("Second" if wins else "First", True)


def test_a_purged_text_does_not_come_back_under_another_id(store, person, clock):
    clock.now += 1
    store.upkeep.purge.facts(person, [add(store, ANYONE, "The door code")])
    report = imported(store, lines(fact=[original.fact("The door code")]))
    assert (report.added.total(), report.notices) == (
        0,
        ["1 fact had been purged here, and stayed out."],
    )


def test_the_reference_memory_servers_file(store, agent, clock):
    assert imported(store, REFERENCE, agent).added == {"entity": 3, "relation": 1, "fact": 2}
    about = {fact.content: fact.entity_names for fact in store.facts.newest(agent)}
    assert about == {"Likes tea": ["Ada", "Bo"], "Tall": ["Bo"]}
    assert store.graph.get(agent, "Ada").entity_type == "person"
    assert store.graph.path(agent, "Ada", "Acme")
    store.graph.describe(agent, "Bo", "team")
    clock.now += 1000
    head = store.changes.head()
    imported(store, REFERENCE, agent)
    assert store.changes.head() == head
    assert imported(store, REFERENCE, Caller("blog")).added["fact"] == 2


def test_records_without_a_source_join_the_callers(store, agent):
    report = imported(
        store, lines(fact=[original.fact("A"), original.fact("B", source_id="x")]), agent
    )
    assert [fact.content for fact in store.facts.newest(agent)] == ["A"]
    assert "does not see those of 'x'" in report.notices[0]


def test_bad_lines_are_named_and_the_rest_arrives(store):
    good = json.dumps(lines(fact=[original.fact("Good")])[0]).encode()
    bad = [
        b"{broken",
        b"[]",
        b'{"type":"fact","data":{"content":"caf\xe9"}}',
        b'{"type":"fact","data":{"content":"\\ud800"}}',
        b'{"type":"fact","data":{"content":"x","fact_type":"rumour"}}',
        b'{"type":"fact","data":{"content":"x","created_at":"03/04/2026"}}',
        b'{"type":"fact","data":{"content":"x","id":"12"}}',
        b'{"type":"fact","data":{"tags":[]}}',
        b'{"type":"poem","data":{}}',
        b"[" * 100_000,
    ]
    report = imported(store, b"\xef\xbb\xbf" + b"\r\n".join([good, b" ", *bad]))
    assert [problem.where for problem in report.problems] == [f"line {n}" for n in range(3, 13)]
    causes = "not JSON", "object", "UTF-8", "nicode", "rumour", "03/04", "ULID", "content", "poem"
    assert all(c in p.cause for c, p in zip((*causes, "deep"), report.problems, strict=True))
    assert store.facts.count(ANYONE) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{}\n".encode("utf-16"), "UTF-16"),
        (b"", "is empty"),
        (b'{"schema_version":1,"workbench":2}', "newer format"),
    ],
)
def test_a_file_that_cannot_be_read_at_all(store, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        imported(store, content)


def test_a_cut_export_is_noticed(store, opened):
    for text in ("One", "Two"):
        add(store, ANYONE, text)
    cut = b"".join(exported(store).splitlines(keepends=True)[:-1])
    assert "lacks 1 fact" in imported(opened("copy.sqlite"), cut).problems[0].cause


def test_a_row_whose_time_no_date_can_show_is_refused(store):
    values = {"fact_num": add(store, ANYONE, "One"), "at": 2**62}
    report = imported(store, lines(row=[{"table": "retrievals", "values": values}]))
    assert "outside the calendar" in report.problems[0].cause


@pytest.fixture
def target(opened):
    return opened("target.sqlite")


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(chance=st.randoms(use_true_random=True))
def test_any_damaged_value_is_refused_or_stored(full_lines, target, chance):
    records = damaged([json.loads(line) for line in full_lines.splitlines()[1:]], chance)
    with pytest.raises(ZeroDivisionError), target._db.write():
        assert imported(target, records).added["fact"]
        assert exported(target)
        raise ZeroDivisionError


@pytest.mark.parametrize(
    ("keys", "readers"),
    [
        ({"visibility": "Private"}, ["ann"]),
        ({"visibility": "private", "actor_id": "bo"}, ["bo"]),
        ({"sharedWith": ["bo"]}, ["ann", "bo"]),
        ({"visibility": "source", "shared_with": []}, ["ann", "bo", "cy"]),
    ],
)
def test_a_written_line_says_who_reads_its_fact(store, keys, readers):
    file = lines(fact=[{"content": "My draft", **keys}])
    for added in (1, 0):
        assert imported(store, file, Caller("shop", "ann")).added["fact"] == added
    assert [n for n in ("ann", "bo", "cy") if store.facts.count(Caller("shop", n))] == readers


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"visibility": "private"}, "needs an actor"),
        ({"visibility": "global"}, "cannot make a fact global"),
        ({"visibility": 1}, "must be texts"),
        ({"private": True}, "give visibility or shared_with"),
        ({"visiblity": "private"}, "give visibility or shared_with"),
        ({"entitys": ["Redis"]}, "did you mean entities?"),
        ({"type": "decision"}, "did you mean fact_type?"),
        ({"supersedes": "ABC123"}, "'fact supersede'"),
    ],
)
def test_a_written_key_that_cannot_be_honoured_is_refused(store, keys, cause):
    [(_, found)] = imported(store, lines(fact=[{"content": "My draft", **keys}])).problems
    assert cause in found
    assert store.facts.count(ANYONE) == 0


def test_privacy_beside_the_data_is_refused_and_a_stray_key_is_named(store):
    beside = {"type": "fact", "visibility": "private", "data": {"content": "My draft"}}
    report = imported(store, [beside, *lines(fact=[{"content": "Kept", "colour": "red"}])])
    assert (report.errors, report.added["fact"]) == (1, 1)
    assert "colour" in report.notices[0]


@pytest.mark.parametrize("end", [b"\r", b" \r\r"])
def test_lines_that_end_in_a_bare_cr_are_refused_by_that_cause(store, end):
    line = b'{"type": "fact", "data": {"content": "Pool of 32"}}'
    with pytest.raises(InvalidInput, match="ends its lines with CR alone"):
        imported(store, (line + end) * 2)
