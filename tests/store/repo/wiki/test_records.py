"""Decision records, in the layouts that people use."""

import pytest

from aidememo_store.base.times import rfc3339
from aidememo_store.memory.facts.values import RETIRED_TOO

DECISION = "\n\n## Decision\n\nOrders go into Mongo.\n"
LAYOUTS = {
    "nygard": "# 1. Use Mongo\n\nDate: 2019-03-01\n\n## Status\n\n{}",
    "bullets": "# 1. Use Mongo\n\n* Status: {}\n* Date: 2019-03-01",
    "front matter": '---\nstatus: "{}"\ndate: 2019-03-01\n---\n# 1. Use Mongo',
    "bold": "# 1. Use Mongo\n\n**Status:** {}  \n**Date**: March 1, 2019",
    "one line": "# 1. Use Mongo\n\n_Date:_ 2019-03-01 | _Status:_ {}",
    "rows": "# 1. Use Mongo\n\n| Key | Is |\n|-|-|\n| **Status** | {} |\n| Date | 2019-03-01 |",
    "no header": "# 1. Use Mongo\n\n| Status | {} |\n|-|-|\n| Date | 2019-03-01 |",
    "columns": "# 1. Use Mongo\n\n| Date | Status |\n|-|-|\n| 2019-03-01 | {} |",
    "headings": "1\\. Use Mongo\n===\n\nDate\n---\n1 March 2019\n\n## Status: {}",
    "bold headings": "# 1. Use Mongo\n\n**Status**\n\n{}\n\n**Date:**\n2019-03-01",
    "numbered": "# 1. Use Mongo\n\n## 1. Date\n2019-03-01\n## 2. Status\n{}",
    "quoted": "# 1. Use Mongo\n\n> Status: {}\n> Date: 2019-03-01",
}
NEWER = "# 3. Use Postgres\n## Status\n{}\n## Context\nIt lost data.\n## Decision\nPostgres.\n"


def record(status):
    return LAYOUTS["nygard"].format(status) + DECISION


def ingest(wiki, old, new=None):
    pages = {"0001-mongo": old} | ({"0003-postgres": NEWER.format(new)} if new else {})
    return wiki.ingest(**pages)


def mongo(wiki):
    [fact] = (f for f in wiki.store.facts.newest(wiki.caller, RETIRED_TOO) if "Orders" in f.content)
    return fact


@pytest.mark.parametrize("layout", LAYOUTS)
def test_status_and_date_are_no_facts_but_belong_to_each(wiki, layout):
    assert ingest(wiki, LAYOUTS[layout].format("Accepted") + DECISION).notices == []
    [fact] = wiki.facts.values()
    assert (fact.fact_type, fact.heading) == ("decision", "1. Use Mongo (accepted) › Decision")
    assert rfc3339(fact.observed_at) == "2019-03-01T00:00:00+00:00"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_link_supersedes(wiki, layout):
    old = LAYOUTS[layout].format("Superseded by [3](0003-postgres.md)") + DECISION
    ingest(wiki, old, "Accepted")
    assert set(wiki.facts) == {"It lost data.", "Postgres."}
    assert mongo(wiki).superseded_by == wiki.facts["Postgres."].id
    assert "0003-postgres supersedes 0001-mongo" in wiki.relations


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Superseded by ADR-0003", "Accepted"),
        ("Accepted\n\nSuperceded by [3. Use Postgres](./0003-postgres.md)", "Accepted"),
        ("~~Accepted~~ Replaced by [[3. Use Postgres]]", "Accepted"),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-mongo.md)"),
    ],
)
def test_other_ways_to_name_a_successor_even_one_that_comes_later(wiki, old, new):
    wiki.write(**{"0003-postgres": ""})
    ingest(wiki, record(old))
    ingest(wiki, record(old), new)
    assert mongo(wiki).superseded_by == wiki.facts["Postgres."].id
    assert not mongo(wiki).archived_at


@pytest.mark.parametrize(
    ("status", "shown", "kind"),
    [
        ("Rejected", "rejected", None),
        ("❌ DEPRECATED (2020-01-01)", "deprecated", None),
        ("This proposal was rejected for its cost.", "rejected", None),
        ("Not accepted", "rejected", None),
        ("- 2019-01-01 Proposed\n- 2019-02-01: Accepted", "accepted", "decision"),
        ("Accepted. The other, rejected last year, is gone.", "accepted", "decision"),
        ("Superseded", "superseded", None),
        ("Proposed", "proposed", "note"),
        ("Proposed, then accepted", "accepted", "decision"),
        ("Accepted\n\nAmended by [3](0003-postgres.md)", "accepted", "decision"),
        ("Accepted\n\nPartly superseded by [3](0003-postgres.md)", "accepted", "decision"),
        ("Accepted\n\nSuperseded by: none", "accepted", "decision"),
        ("{proposed | rejected}", None, "decision"),
    ],
)
def test_only_what_is_in_force_is_a_current_decision(wiki, status, shown, kind):
    ingest(wiki, record(status), "Accepted")
    fact = mongo(wiki)
    assert fact.heading == f"1. Use Mongo{f' ({shown})' if shown else ''} › Decision"
    assert (None if fact.retired else fact.fact_type) == kind


def test_the_parts_of_a_decision_are_decisions_and_so_is_a_lone_statement(wiki):
    parts = "### Cache\nRedis.\n### Consequences\nCosts.\n## Decision Drivers\nSpeed."
    wiki.ingest(adr__A=f"# A\n## Decision\n{parts}", adr__B="# B\nStatus: accepted\n\nWe use B.")
    decided = {text for text, fact in wiki.facts.items() if fact.fact_type == "decision"}
    assert decided == {"Redis.", "We use B."}


def test_a_page_that_lists_statuses_has_none(wiki):
    wiki.ingest(Orders="## Status\n- accepted\n- rejected")
    assert [fact.text for fact in wiki.facts.values()] == [
        "Orders › Status: - accepted\n- rejected"
    ]


def test_a_proposal_supersedes_nothing_yet(wiki):
    ingest(wiki, record("Accepted"), "Proposed\n\nSupersedes [1](0001-mongo.md)")
    assert not mongo(wiki).retired


@pytest.mark.parametrize("status", ["Rejected", "Superseded by [3](0003-postgres.md)"])
def test_a_fact_follows_its_records_status_there_and_back(wiki, status):
    ingest(wiki, record("Proposed"), "Accepted")
    ingest(wiki, record(status))
    assert mongo(wiki).retired
    ingest(wiki, record("Accepted"))
    assert (mongo(wiki).retired, mongo(wiki).fact_type) == (False, "decision")


def test_a_person_may_bring_a_rejected_fact_back(wiki):
    ingest(wiki, record("Rejected"))
    wiki.store.facts.archive(wiki.caller, mongo(wiki).id, archived=False)
    ingest(wiki, record("Rejected") + "\n## Consequences\nNone.")
    assert list(wiki.facts) == ["Orders go into Mongo."]


def test_what_an_accepted_record_says_too_stays_current(wiki):
    ingest(wiki, record("Rejected") + "\n## Context\nIt lost data.", "Accepted")
    assert set(wiki.facts) == {"It lost data.", "Postgres."}


def test_records_that_supersede_each_other_leave_no_loop(wiki):
    ingest(wiki, record("Superseded by ADR 3"), "Superseded by ADR 1")
    assert (wiki.facts, mongo(wiki).superseded_by) == ({}, None)


def test_reasons_stay_and_examples_and_other_pages_retire_nothing(wiki):
    ingest(wiki, record("Accepted, since it is cheap.\n\n```\nStatus: rejected\n```"))
    wiki.ingest(Api="---\nstatus: deprecated\n---\nUse version 2.")
    assert len(wiki.facts) == 3
    assert wiki.facts["Use version 2."].heading == "Api (deprecated)"


def test_a_record_that_is_superseded_in_part_stays_in_force(wiki):
    ingest(wiki, record("Accepted, partially superseded by [3](0003-postgres.md)"), "Accepted")
    assert not mongo(wiki).retired


def test_a_badge_gives_the_status(wiki):
    ingest(
        wiki, f"# 1. Use Mongo\n\n![](https://example.org/badge/status-accepted-green){DECISION}"
    )
    assert "(accepted)" in mongo(wiki).heading


def test_a_template_decides_nothing(wiki):
    wiki.ingest(**{"adr__0000-template": record("Accepted")})
    assert mongo(wiki).fact_type == "note"
