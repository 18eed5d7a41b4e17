"""Pages beside what people and agents wrote, and beside the files that a client loads."""

import pytest

from aidememo_store.activity.recall.briefing import per_type_for, write_briefing
from aidememo_store.activity.recall.values import Client
from aidememo_store.memory.facts.values import CURRENT, Edit
from aidememo_store.review.queues.values import Queue
from tests.helpers.support import add
from tests.store.repo.wiki.test_folders import git


@pytest.fixture
def top(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def write(top, files):
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)


def briefing(store, caller, topic=None, client=None):
    known = store.activity.recall.context(caller, topic, per_type=per_type_for(4000), client=client)
    return write_briefing(known, store.zone()).text


def test_a_bulk_read_crowds_out_nothing_that_was_written(store, agent, person, top):
    written = {
        "Deploy only on weekdays, after the queue is drained.": "convention",
        "The cache was the cause.": "lesson",
        "Alice is away.": "note",
        "Who owns billing?": "question",
    }
    ids = {add(store, agent, text, fact_type=kind) for text, kind in written.items()}
    store.clock.now += 1000
    rules = "".join(f"- Deploy service {n} with care.\n" for n in range(300))
    faq = "".join(f"## Why {n}?\nBecause of {n}.\n" for n in range(30))
    write(top, {"AGENTS.md": rules, "FAQ.md": faq})
    store.repo.wiki.ingest(agent, top)
    text = briefing(store, agent)
    assert all(one in text for one in written)
    assert "Deploy service" in text
    assert "Because of" not in text
    known = store.activity.recall.context(agent, "deploy")
    assert known.topic.hits[0].fact.id in ids
    new = [item.fact for item in store.review.queues.waiting(person, 10).items[Queue.NEW]]
    assert {fact.id for fact in new} == ids
    for listed in known.recent, store.recent(agent, CURRENT, 10):
        assert ({fact.id for fact in listed[:4]}, len(listed)) == (ids, 10)


FILES = {
    "AGENTS.md": "- Rule of agents.",
    "CLAUDE.md": "- Rule of claude.\n\nSee @docs/rules.md, and not `@AGENTS.md`.",
    "docs/rules.md": "## Rules\n- Rule of imports.",
    "GEMINI.md": "Never:\n- Rule of gemini.",
    "api/AGENTS.md": "- Rule of api.",
    ".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\n- Rule of always.",
    ".cursor/rules/b.mdc": "---\nglobs: *.ts\n---\n- Rule of globs.",
}
EVERY = {"agents", "claude", "imports", "gemini", "api", "always", "globs"}


@pytest.mark.parametrize(
    ("client", "loaded"),
    [
        ("claude", {"claude", "imports"}),
        ("codex", {"agents"}),
        ("opencode", {"agents"}),
        ("cursor", {"agents", "always"}),
        ("gemini", {"gemini"}),
        ("other", set()),
    ],
)
@pytest.mark.parametrize("topic", [None, "rule"])
def test_what_a_client_loads_is_not_repeated(store, agent, top, client, loaded, topic):
    write(top, FILES)
    store.repo.wiki.ingest_files(agent, top, [top / path for path in FILES])
    text = briefing(store, agent, topic, Client(client, top))
    assert {name for name in EVERY if f"Rule of {name}" not in text} == loaded


def test_a_linked_file_counts_and_an_edited_rule_is_news(store, agent, top):
    write(top, {"AGENTS.md": "".join(f"- Mind rule {n}.\n" for n in range(100))})
    (top / "CLAUDE.md").symlink_to("AGENTS.md")
    store.repo.wiki.ingest(agent, top)
    assert briefing(store, agent, client=Client("claude", top)) == ""
    store.facts.edit(agent, store.facts.newest(agent)[-1].id, Edit("Mind the gap."))
    assert "Mind the gap." in briefing(store, agent, client=Client("claude", top))


def test_a_worktree_has_the_same_file_and_another_repository_has_not(store, agent, top, tmp_path):
    for folder in top, tmp_path / "other":
        write(folder, {"AGENTS.md": "Never:\n- push to main"})
        for words in ["init"], ["add", "."], ["commit", "-m", folder.name]:
            git(folder, *words)
    git(top, "worktree", "add", tmp_path / "copy")
    store.repo.wiki.ingest(agent, top)
    assert briefing(store, agent, client=Client("codex", tmp_path / "copy")) == ""
    assert "push to main" in briefing(store, agent, client=Client("codex", tmp_path / "other"))


def test_what_lies_past_the_end_of_codexs_reading_is_told(store, agent, top):
    write(top, {"AGENTS.md": f"- The first rule.\n\n<!-- {'x' * 33_000} -->\n\n- The last rule."})
    store.repo.wiki.ingest(agent, top)
    text = briefing(store, agent, client=Client("codex", top))
    assert ("The first rule" in text, "The last rule" in text) == (False, True)


def test_exported_rules_are_not_repeated_to_a_client_that_loads_them(store, agent, top):
    store.facts.pin(
        agent.naming(actor_id="alice"), add(store, agent, "Keep *.lock files <sorted>.")
    )
    store.activity.recall.export_rules(agent, top / "AGENTS.md")
    assert "sorted" not in briefing(store, agent, client=Client("codex", top))
    assert "sorted" in briefing(store, agent, client=Client("claude", top))


def test_of_too_many_rules_those_that_command_are_told(store, agent, top):
    rules = [f"- Service {n} lives in its own folder.\n" for n in range(300)]
    rules[150] = "- Never force-push.\n"
    write(top, {"AGENTS.md": "".join(rules)})
    store.repo.wiki.ingest(agent, top)
    text = briefing(store, agent)
    assert "Never force-push" in text and "Service 0 " in text and "Service 299 " not in text
