"""What becomes a fact, and under which headings."""

import pytest

from aidememo_store.memory.facts.values import Draft
from aidememo_store.repo.wiki.pieces import LONGEST_UNSPLIT

DEPLOY = """\
An opening line.

Deploying
=========
An introduction.

Staging
-------
The database listens on 5433.

## Production
The database listens on 5432.
### 20:15
The pager rang.
### 20:40 The disk was replaced

# Appendix
A last word.
"""


def found(wiki, query):
    return [hit.fact.content for hit in wiki.store.search.find(wiki.caller, query).hits]


def conventions(wiki):
    return {text for text, fact in wiki.facts.items() if fact.fact_type == "convention"}


def test_no_prose_is_lost_and_each_fact_has_its_headings(wiki):
    wiki.ingest(Deploy=DEPLOY, Bare="Only this.", Told="---\nsummary: In short.\n---\n")
    assert {text: fact.heading for text, fact in wiki.facts.items()} == {
        "An opening line.": "Deploying",
        "An introduction.": "Deploying",
        "The database listens on 5433.": "Deploying › Staging",
        "The database listens on 5432.": "Deploying › Production",
        "The pager rang.": "Deploying › Production › 20:15",
        "20:40 The disk was replaced": "Deploying › Production",
        "A last word.": "Deploying › Appendix",
        "Only this.": "Bare",
        "In short.": "Told › Summary",
    }


def test_headings_are_searched_and_follow_the_page(wiki):
    wiki.ingest(Deploy=DEPLOY)
    assert found(wiki, "staging") == ["The database listens on 5433."]
    assert found(wiki, "staging database")[0] == "The database listens on 5433."
    assert found(wiki, "20:15")[0] == "The pager rang."
    wiki.ingest(Deploy=DEPLOY.replace("Staging", "Rehearsal"))
    assert (found(wiki, "staging"), len(found(wiki, "rehearsal"))) == ([], 1)


def test_one_text_under_two_headings_is_found_by_both(wiki):
    wiki.ingest(A="## Staging\nPort 5432.\n## Production\nPort 5432.")
    assert found(wiki, "staging") == found(wiki, "production") == ["Port 5432."]
    wiki.ingest(A="## Production\nPort 5432.")
    assert found(wiki, "staging") == []


def test_a_correction_keeps_the_heading_and_is_its_writers_own(wiki):
    wiki.ingest(A="## Staging\nPort 5432.")
    wiki.store.facts.add(wiki.caller, Draft("Port 6000."), wiki.facts["Port 5432."].id)
    new = wiki.facts["Port 6000."]
    assert (new.heading, new.is_from_page) == ("A › Staging", False)


def test_a_purged_facts_heading_cannot_be_found(wiki, person):
    wiki.ingest(A="## Zanzibar\nPort 5432.")
    [fact] = wiki.facts.values()
    wiki.store.upkeep.purge.facts(person, [fact.id])
    assert wiki.store.search.find(wiki.caller, "zanziber").corrections == {}


@pytest.mark.sqlite_only
def test_a_purged_text_leaves_the_headings_too(wiki, person):
    wiki.ingest(A="# Project zanzibarium\n## Port\nIt is 5432.")
    wiki.ingest(A="# Project zanzibarium\n## Ports\nIt is 5432.")
    wiki.store.upkeep.purge.text(person, "zanzibarium")
    files = wiki.store.location.parent.glob("memory.sqlite*")
    assert not any(b"zanzibar" in file.read_bytes() for file in files)


@pytest.mark.parametrize("between", ["\n\n", "\n", " "], ids=["paragraphs", "lines", "one line"])
def test_a_long_text_is_split_where_sentences_end(wiki, between):
    said = [f"Event {n} began, " + "and then it went on " * 12 + "to its end." for n in range(30)]
    wiki.ingest(A=between.join(said))
    pieces = list(wiki.facts)[::-1]
    assert max(map(len, pieces)) <= LONGEST_UNSPLIT
    assert between.join(pieces) == between.join(said)


def test_an_edit_to_a_long_text_changes_only_its_piece(wiki):
    said = [f"Event {n} began, " + f"and then it went on to {n} " * 12 for n in range(10)]
    wiki.ingest(A="\n\n".join(said))
    said[4] += "It ended."
    report = wiki.ingest(A="\n\n".join(["Unlike the rest, " * 20, *said]))
    assert (report.facts_added, report.facts_superseded, report.facts_archived) == (2, 1, 0)


def test_a_key_is_redacted_before_its_section_is_split(wiki):
    body = "\n\n".join(["MIIEowIBAAKCAQEA" + "q7Zx" * 12] * 40)
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"
    wiki.ingest(AGENTS=f"## Keys\n{key}\n")
    assert "q7Zx" not in " ".join(wiki.facts)


RULES = """\
# Shop
The shop sells tea.

Always ask before a migration.

## Working
- Run the tests
  before each commit.
- Never:
  - push to main
  - skip a review
- **Python**
  1. Use type hints.
  2. Prefer small functions.
- Format before you commit.
  - Even for docs.

Do not:

* log card numbers

Supported databases:

- SQLite
- PostgreSQL

## Release steps
1. Tag the commit.
2. Push the tag.
"""


@pytest.mark.parametrize("name", ["AGENTS", "api__CLAUDE"])
def test_each_rule_is_a_convention_that_can_be_read_alone(wiki, name):
    wiki.ingest(**{name: RULES})
    assert conventions(wiki) == {
        "Always ask before a migration.",
        "Run the tests\nbefore each commit.",
        "Never: push to main",
        "Never: skip a review",
        "**Python**: Use type hints.",
        "**Python**: Prefer small functions.",
        "Format before you commit.\n- Even for docs.",
        "Do not: log card numbers",
    }
    assert wiki.facts.keys() - conventions(wiki) == {
        "The shop sells tea.",
        "Supported databases:\n\n- SQLite\n- PostgreSQL",
        "1. Tag the commit.\n2. Push the tag.",
    }


def test_a_no_break_space_after_a_mark_is_a_space(wiki):
    wiki.ingest(AGENTS="#\xa0Shop\n-\xa0Be on time.\n-\xa0Write it down.")
    assert {fact.text for fact in wiki.facts.values()} == {
        "Shop: Be on time.",
        "Shop: Write it down.",
    }


def test_rules_of_one_list_do_not_contradict_each_other(wiki):
    wiki.ingest(AGENTS="- The orders database port is 5432.\n- The orders database port is 6543.")
    hits = wiki.store.search.find(wiki.caller, "orders database port").hits
    assert [hit.fact.newer for hit in hits] == [None, None]


def test_elsewhere_only_a_heading_makes_a_list_rules(wiki):
    wiki.ingest(
        A="## Team rules\n- Be on time.\n- Write it down.\n## Lunch\n- Hot soup\n- Rye bread"
    )
    assert conventions(wiki) == {"Be on time.", "Write it down."}
    assert len(wiki.facts) == 3


def test_a_reworded_rule_is_superseded_and_a_dropped_one_archived(wiki):
    wiki.ingest(AGENTS="- Never push to main.\n- Keep lines under 100 characters.")
    dropped, reworded = sorted(wiki.facts.values(), key=lambda fact: fact.num)
    wiki.ingest(AGENTS="- Ask before deleting files.\n- Keep lines under 120 characters.")
    assert wiki.now(dropped).archived_at
    assert wiki.now(reworded).superseded_by == wiki.facts["Keep lines under 120 characters."].id
