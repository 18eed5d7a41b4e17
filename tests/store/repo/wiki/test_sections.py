from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aidememo_store.base.caller import Caller
from aidememo_store.base.ids import new_id
from aidememo_store.memory.facts.values import Edit
from aidememo_store.repo.wiki import run
from tests.helpers.support import add


def test_an_edited_section_supersedes_its_fact_and_keeps_its_pin(wiki):
    wiki.ingest(A="## Pool\nTen.\n## Other\nSame.")
    before = wiki.facts
    wiki.store.facts.pin(wiki.caller, before["Ten."].id)
    report = wiki.ingest(A="## Other\nSame.\n## Pool\nTwenty.")
    assert (report.facts_added, report.facts_superseded) == (1, 1)
    assert wiki.now(before["Ten."]).superseded_by == wiki.facts["Twenty."].id
    assert wiki.facts["Twenty."].pinned
    assert wiki.facts["Same."] == before["Same."]
    wiki.ingest(A="## Pool\nTen.")
    assert list(wiki.facts) == ["Ten."]


@pytest.mark.parametrize("without", [None, ""])
def test_what_is_removed_is_archived_until_it_comes_back(wiki, without):
    wiki.ingest(A="## Pool\nTen.")
    fact = wiki.facts["Ten."]
    assert wiki.ingest(A=without).facts_archived == 1
    assert wiki.facts == {}
    assert wiki.ingest(A="## Pool\nTen.").facts_restored == 1
    assert wiki.facts["Ten."].id == fact.id


def test_a_renamed_file_or_heading_keeps_its_fact_and_entity(wiki):
    wiki.ingest(Old="## Pool\nTen.", B="[[Old]]")
    fact, entity = wiki.facts["Ten."], wiki.entity("Old")
    wiki.ingest(Old=None, sub__New="## Pool decision\nTen.")
    now = wiki.facts["Ten."]
    assert now.heading == "New › Pool decision"
    assert (now.id, now.source, now.fact_type) == (fact.id, "sub/New.md#pool-decision", "decision")
    assert (now.entities, wiki.entity("New").source_page) == ({"New": entity.id}, "sub/New.md")
    assert wiki.relations == {"B references New"}


def test_an_entity_that_agents_use_is_not_renamed_with_its_file(wiki):
    wiki.ingest(Redis="## Pool\nTen.")
    add(wiki.store, wiki.caller, "It restarts daily.", entities=["Redis"])
    wiki.ingest(Redis=None, Caching="## Pool\nTen.")
    linked = {text: list(fact.entities) for text, fact in wiki.facts.items()}
    assert linked == {"Ten.": ["Caching"], "It restarts daily.": ["Redis"]}


def test_equal_text_stays_while_any_section_says_it(wiki):
    wiki.ingest(A="## X\nShared.", B="## Y\nShared.")
    assert list(wiki.facts["Shared."].entities) == ["A", "B"]
    wiki.ingest(A="## X\nOwn.")
    shared = wiki.facts["Shared."]
    assert (list(shared.entities), shared.source) == (["B"], "B.md#y")
    wiki.ingest(B=None)
    assert list(wiki.facts) == ["Own."]


def test_repeated_headings_are_told_apart(wiki):
    wiki.ingest(A="## Note\nOne.\n## Note\nTwo.\n## Note\nThree.")
    before = wiki.facts
    wiki.ingest(A="## Note\nOne.\n## Note\nToo.\n## Note\nThree.")
    assert wiki.now(before["Two."]).superseded_by == wiki.facts["Too."].id
    wiki.ingest(A="## Note\nToo.\n## Note\nThree.")
    assert wiki.now(before["One."]).superseded_by is None
    assert set(wiki.facts) == {"Too.", "Three."}


def test_an_agents_fact_outlives_a_page_that_repeats_or_is_cited_by_it(wiki):
    add(wiki.store, wiki.caller, "Ten.")
    add(wiki.store, wiki.caller, "I checked.", entities=["A"], source="A.md#pool")
    wiki.ingest(A="## Pool\nTen.")
    wiki.ingest(A=None)
    assert set(wiki.facts) == {"Ten.", "I checked."}


def test_a_persons_edit_stands_until_the_section_changes(wiki):
    wiki.ingest(A="## X\nOne.\n## Y\nTwo.")
    for fact in wiki.facts.values():
        wiki.store.facts.edit(wiki.caller, fact.id, Edit(f"{fact.content} Fixed."))
    wiki.ingest(A="## X\nOne.\n## Renamed\nTwo.\n## Z\nThree.")
    assert set(wiki.facts) == {"One. Fixed.", "Two. Fixed.", "Three."}
    report = wiki.ingest(A="## X\nUno.")
    assert set(wiki.facts) == {"Uno.", "Two. Fixed."}
    assert len(report.notices) == 2


@pytest.mark.parametrize("action", ["delete", "archive", "purge"])
def test_what_a_person_removed_stays_removed(wiki, person, action):
    wiki.ingest(A="## X\nWrong.")
    fact_id = wiki.facts["Wrong."].id
    if action == "purge":
        wiki.store.upkeep.purge.facts(person, [fact_id])
    else:
        getattr(wiki.store.facts, action)(person, fact_id)
    for pages in ({"A": "## Y\nWrong."}, {"A": None}, {"B": "## Z\nWrong."}):
        wiki.ingest(**pages)
        assert wiki.facts == {}
    wiki.ingest(B="## Z\nRight.")
    assert list(wiki.facts) == ["Right."]


def test_a_purge_names_the_heading_that_it_leaves(wiki, person):
    wiki.ingest(A="## Door code\nIt is 4471.")
    _, left = wiki.store.upkeep.purge.facts(person, [wiki.facts["It is 4471."].id])
    assert "the file and heading that it was read from: 'A.md#door-code'" in left


def test_purged_text_does_not_come_in_through_a_new_page(wiki, person):
    wiki.store.upkeep.purge.facts(person, [add(wiki.store, wiki.caller, "Secret.")])
    wiki.ingest(A="## X\nSecret.")
    assert wiki.facts == {}


def test_facts_of_aidememos_ingest_are_taken_over(wiki):
    wiki.caller = Caller()
    for text, anchor in (("Five.", "pool-size"), ("Ten.", "pool size"), ("Same.", "other")):
        add(wiki.store, wiki.caller, text, entities=["A"], source=f"A.md#{anchor}")
    before = wiki.facts
    wiki.ingest(A="## Pool Size\nTwenty.\n## Other\nSame.")
    assert wiki.facts["Same."].id == before.pop("Same.").id
    assert {wiki.now(old).superseded_by for old in before.values()} == {wiki.facts["Twenty."].id}
    wiki.ingest(A=None)
    assert wiki.facts == {}


def test_a_fact_moved_to_another_source_is_left_alone(wiki, person):
    wiki.ingest(A="## X\nOne.")
    moved = wiki.store.facts.move(person, wiki.facts["One."].id, "other")
    wiki.ingest(A="## X\nTwo.")
    assert wiki.store.facts.get(person, moved.id) == moved


def test_a_templates_text_is_not_rewritten_for_each_page(wiki):
    names = [f"Page {number}" for number in range(120)]
    for text in ("## X\nTBD", None, "## X\nTBD"):
        wiki.ingest(**dict.fromkeys(names, text))
    assert len(wiki.facts["TBD"].entities) == 32
    assert wiki.facts["TBD"].revision < len(names)


SECTIONS = st.lists(st.tuples(st.sampled_from("XY"), st.sampled_from("abcd")), max_size=3)
FOLDERS = st.dictionaries(st.sampled_from(["A", "B", "sub__A"]), SECTIONS)


class Interrupted(Exception):
    pass


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(FOLDERS, st.integers(0, 25)), min_size=2, max_size=5))
def test_after_any_edits_and_interruptions_the_facts_are_the_sections(wiki, monkeypatch, history):
    monkeypatch.setattr(run, "_TURN_SECONDS", -1)
    monkeypatch.setattr(run, "_PAUSE_SECONDS", 0)
    wiki = wiki.beside(wiki.root / new_id())
    wiki.caller = Caller(wiki.root.name)
    for turn, (folder, patience) in enumerate(history, 1):
        for path in wiki.root.rglob("*.md"):
            path.unlink()
        wiki.write(**{n: "".join(f"## {h}\n{t}\n" for h, t in page) for n, page in folder.items()})
        if patience % 2 and turn < len(history):
            reports = iter(range(patience))

            def progress(*_, reports=reports):
                if next(reports, None) is None:
                    raise Interrupted

            with suppress(Interrupted):
                wiki.store.repo.wiki.ingest(wiki.caller, wiki.root, progress)
            continue
        wiki.ingest()
        current = sorted(fact.content for fact in wiki.store.facts.newest(wiki.caller))
        assert current == sorted({text for page in folder.values() for _, text in page})
