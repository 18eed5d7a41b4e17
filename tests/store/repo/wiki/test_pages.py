from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings

from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.base.times import rfc3339
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.repo.wiki.front_matter import split_front_matter
from aidememo_store.repo.wiki.values import BadPage
from tests.helpers.damage import made_of

REDIS = """\
---
type: Tech
tags: [cache, no, 1.10]
aliases: Valkey, KV
date: 2020-01-01
decided_at: 2026-03-04
---
# Redis
An introduction.

## Decision: Pool size
Use 32.

```sh
## not a heading
```
### Empty
### Is it safe?
> ## nor this

Conventions
-----------
Keys are prefixed.
"""


@pytest.mark.parametrize(
    "saved",
    [REDIS, "\ufeff" + REDIS, REDIS.replace("\n", "\r\n"), "\n" + REDIS.replace("type:", "Type:")],
    ids=["plain", "bom", "crlf", "blank line and capitals"],
)
def test_a_page_becomes_an_entity_and_its_sections_facts(wiki, saved):
    wiki.ingest(entities__Redis=saved)
    assert {text: (f.fact_type, f.source) for text, f in wiki.facts.items()} == {
        "An introduction.": ("note", "entities/Redis.md#redis"),
        "Use 32.\n\n```sh\n## not a heading\n```": (
            "decision",
            "entities/Redis.md#decision:-pool-size",
        ),
        "> ## nor this": ("question", "entities/Redis.md#is-it-safe?"),
        "Keys are prefixed.": ("convention", "entities/Redis.md#conventions"),
    }
    for fact in wiki.facts.values():
        assert (list(fact.entities), fact.source_id) == (["Redis"], "shop")
        assert rfc3339(fact.observed_at) == "2026-03-04T00:00:00+00:00"
    redis = wiki.entity("valkey")
    assert (redis.entity_type, redis.tags) == ("technology", ["cache", "no", "1.10"])
    assert (redis.source_page, sorted(redis.aliases)) == ("entities/Redis.md", ["KV", "Valkey"])


def test_the_top_folder_gives_the_type_and_some_folders_are_skipped(wiki, tmp_path):
    page = "---\n\nA rule, not front matter.\n\n## A\n{}"
    wiki.write(People__Ann=page.format("On call."), node_modules__x=page.format("No."))
    wiki.write(**{".git__y": page.format("Hidden.")})
    (tmp_path / "private.md").write_text(page.format("Private."))
    (wiki.root / "link.md").symlink_to(tmp_path / "private.md")
    assert wiki.ingest().files_scanned == 1
    assert set(wiki.facts) == {"---\n\nA rule, not front matter.", "On call."}
    assert wiki.entity("Ann").entity_type == "person"


@pytest.mark.parametrize(
    "spelled",
    ["2026/3/14", "14.03.2026", "3/14/2026", "March 14, 2026", "'2026-03-14T09:00+09:00'"],
)
def test_dates_as_people_write_them(wiki, spelled):
    wiki.ingest(A=f"---\ndate: {spelled}\n---\n## A\nText.")
    assert rfc3339(wiki.facts["Text."].observed_at) == "2026-03-14T00:00:00+00:00"


@pytest.mark.parametrize(
    ("bad", "line", "cause"),
    [
        ("## A\n\ncafé".encode("cp1252"), 3, "not UTF-8"),
        ("## A\nText".encode("utf-16-le"), 1, "UTF-8"),
        ("Text.\n\n<!-- aidememo:begin -->\n- A rule.", 3, "no <!-- aidememo:end -->"),
        ("---\ntype: a\n---\n## B\nShort.\n## A\n" + "x" * (FACT_BYTES + 1), 6, "256 KiB"),
    ],
    ids=range(4),
)
def test_a_bad_file_costs_neither_the_others_nor_its_own_facts(wiki, bad, line, cause):
    wiki.ingest(Bad="## A\nEarlier.")
    [problem] = wiki.ingest(Bad=bad, Good="## A\nFine.").problems
    assert str(problem).startswith(f"{wiki.root / 'Bad.md'}:{line}: ")
    assert cause in problem.cause
    assert set(wiki.facts) == {"Earlier.", "Fine."}


@pytest.mark.parametrize(
    ("front", "line", "warning"),
    [
        ("tags: [b\n---", 3, "tags is not YAML"),
        ("title: Plan: phase two\n---", 3, "title is not YAML"),
        ("type: [a, b]\n---", 3, "type must be plain text"),
        ("date: {{date}}\n---", 3, "date must be plain text"),
        ("date: 03/04/2026\n---", 3, "either way round; write YYYY-MM-DD"),
        ("date: yesterday\n---", 3, "not a date"),
        ("date: 2026-02-30\n---", 3, "no such date"),
        ("tags: {a: b}\n---", 3, "tags must be plain text"),
        ("aliases: Other\n---", 3, "aliases twice"),
        ("---\n\n---\ntags: b\n---", 5, "a second block of front matter, with tags"),
        ("", 1, "no closing"),
    ],
)
def test_a_bad_field_costs_only_itself(wiki, front, line, warning):
    report = wiki.ingest(A=f"---\naliases: [Alpha]\n{front}\n\nThe body.")
    [notice] = report.notices
    assert notice.startswith(f"A.md:{line}: ")
    assert warning in notice
    assert (report.problems, list(wiki.facts)) == ([], ["The body."])
    assert wiki.facts["The body."].observed_at is None
    assert wiki.entity("A").aliases == ["Alpha"]


def test_what_is_not_quite_yaml_still_counts(wiki):
    wiki.ingest(A="---\ntitle: Plan: phase two\n---\n---\ndate: 2026-03-04\n---\nText.")
    assert wiki.facts["Text."].heading == "Plan: phase two"
    assert rfc3339(wiki.facts["Text."].observed_at).startswith("2026-03-04")


@pytest.mark.sqlite_only
def test_credentials_reach_no_table(wiki):
    secret = "ghp_" + "a1" * 18
    report = wiki.ingest(A=f"---\ntags: {secret}\n---\n## {secret}\nUse {secret} [[{secret}]]")
    assert report.notices == ["Redacted before storing: token."]
    files = wiki.store.location.parent.glob("memory.sqlite*")
    assert not any(secret.encode() in file.read_bytes() for file in files)


def test_front_matter_changes_follow_and_a_persons_stay(wiki):
    page = "---\ntype: service\ntags: [{}]\ndate: {}\n---\n## A\nText."
    wiki.ingest(A=page.format("old", "2026-01-01"))
    fact = wiki.facts["Text."]
    wiki.store.graph.describe(wiki.caller, "A", "team", tags=["old", "mine"])
    wiki.ingest(A=page.format("new", "2026-02-02"))
    assert (wiki.entity("A").entity_type, wiki.entity("A").tags) == ("team", ["mine", "new"])
    assert rfc3339(wiki.now(fact).time).startswith("2026-02-02")


def test_an_alias_that_is_taken_is_a_note(wiki):
    report = wiki.ingest(A="## A\nOne.", B="---\naliases: [A]\n---\n## B\nTwo.")
    assert report.notices == ["B.md: 'A' already names another entity."]
    assert set(wiki.facts) == {"One.", "Two."}


KEYS = [f"\n{key}: " for key in ("type", "tags", "aliases", "date")]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(made_of(*KEYS * 5, "a", "2026-03-01", "0001-01-01T00:00+23:00", "May 4 9999", "\n  - "))
def test_any_front_matter_is_refused_or_leaves_the_lines_in_place(store, agent, head):
    page = f"---\ntitle: {head}\n---\nBody"
    with suppress(BadPage), store._db.read() as tx:
        _, rest = split_front_matter(page, TextChecker(tx, agent), lambda *_: None)
        assert (rest.count("\n"), rest[-4:]) == (page.count("\n"), "Body")


@pytest.mark.parametrize("mark", ["visibility: Private", "private: true", "shared_with: [bo]"])
def test_a_page_that_is_marked_private_is_not_read(wiki, mark):
    page = "---\n{}\n---\n## A\n{}"
    wiki.ingest(A=page.format(mark, "Mine."), B=page.format("visibility: public", "Ours."))
    assert list(wiki.facts) == ["Ours."]


@pytest.mark.parametrize(
    "mark",
    [
        "private: true",
        "sharedWith: [bo]",
        "is-private: yes",
        "date: soon\nprivate: true",
        "title: a: b\nprivate: true",
        "visibility: [private",
        "private: no\nprivate: yes",
        "a: b\n---\n---\nprivate: true",
    ],
)
def test_a_page_that_becomes_private_loses_its_facts_until_it_is_public_again(wiki, mark):
    page = "## A\nMine, and it uses [[Redis]]."
    wiki.ingest(A=page, B="## B\nOurs.")
    before = wiki.facts.keys(), wiki.relations
    report = wiki.ingest(A=f"---\n{mark}\n---\n{page}")
    assert (list(wiki.facts), wiki.relations) == (["Ours."], set())
    assert (report.facts_archived, len(report.problems)) == (1, 1)
    assert wiki.store.search.find(wiki.caller, "mine").hits == []
    wiki.ingest(A=page)
    assert (wiki.facts.keys(), wiki.relations) == before
