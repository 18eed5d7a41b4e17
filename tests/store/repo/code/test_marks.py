"""What has happened to the code that a fact cites."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.repo.code.heads import refs_of
from aidememo_store.repo.code.watching import watcher_of
from aidememo_store.review.queues.values import Queue
from aidememo_store.search.cache_folder import drop_cache
from aidememo_store.store import Store
from tests.helpers.support import add, exported, imported

EXECUTOR = "src/executor.rs"


def test_a_fact_records_its_commit_its_branch_and_what_it_names(project, store):
    text = "`run_batch` in executor.rs stops at the first error, unlike Node.js or missing.py"
    fact_id = project.remember(
        text, source="lefthook.yml:2", title="Batches", capsule={"refs": ["src/tax"]}
    )
    assert code_of(store.facts.get(project.agent, fact_id)) == {
        "commit": project.git("rev-parse", "HEAD"),
        "branch": "main",
        "cites": [f"{EXECUTOR}::run_batch", "lefthook.yml", "src/tax/"],
    }


@pytest.mark.parametrize("recorded", [True, False], ids=["recorded", "by date"])
def test_a_deletion_a_rename_and_a_changed_constant_are_marked(project, store, agent, recorded):
    remember = project.remember if recorded else lambda text: add(store, agent, text)
    hooks = remember("The hooks are in lefthook.yml.")
    batch = remember("`run_batch` in executor.rs stops at the first error")
    rate = remember("VAT_RATE in src/tax/rates.py is 20")
    function = remember("The rate() in rates.py takes no argument")
    assert not any(map(project.marks, (hooks, batch, rate, function)))
    project.git("rm", "lefthook.yml")
    project.git("mv", EXECUTOR, "src/runner.rs")
    project.change("src/tax/rates.py", "20", "21")
    project.commit()
    assert project.marks(hooks) == [{"path": "lefthook.yml", "state": "gone"}]
    assert project.marks(batch) == [{"path": EXECUTOR, "state": "moved", "to": "src/runner.rs"}]
    assert project.marks(rate) == [
        {"path": "src/tax/rates.py", "state": "changed", "symbol": "VAT_RATE"}
    ]
    assert project.marks(function) == []


def test_a_file_named_alone_changes_with_any_edit_and_is_fresh_again_when_that_is_reverted(project):
    fact_id = project.remember("Jobs run in src/executor.rs")
    project.change(EXECUTOR, "drain", "flush")
    project.commit()
    assert project.states(fact_id) == ["changed"]
    project.git("revert", "--no-edit", "HEAD")
    assert project.states(fact_id) == []


def test_a_symbol_is_followed_without_its_file_being_named(project):
    retries, pool = project.remember("MAX_RETRIES is 5"), project.remember("POOL_SIZE is 8")
    ends = project.remember("`shut_down` drains the queue")
    project.change(EXECUTOR, "const POOL_SIZE: usize = 8;\n", "")
    project.write("src/pool.rs", "const POOL_SIZE: usize = 8;\n")
    project.change(EXECUTOR, "= 5", "= 3")
    project.change(EXECUTOR, "shut_down() {", "stop(now: bool) {")
    project.commit()
    assert [project.states(one) for one in (retries, pool, ends)] == [["changed"], [], ["gone"]]


@pytest.mark.parametrize("text", ["`shut_down` drains", "shut_down() in executor.rs drains"])
def test_a_renamed_symbol_is_followed(project, store, text):
    fact_id = project.remember(text)
    project.change(EXECUTOR, "shut_down", "stop_all")
    project.commit()
    to = f"{EXECUTOR}::stop_all"
    assert project.marks(fact_id) == [
        {"path": EXECUTOR, "state": "moved", "symbol": "shut_down", "to": to}
    ]
    fact = store.facts.get(project.agent, fact_id)
    assert "+pub fn stop_all() {" in store.repo.code.diff(project.agent, fact, fact.stale[0])
    [confirmed] = store.facts.confirm(project.agent, [fact_id])
    assert (confirmed.stale, to in code_of(confirmed)["cites"]) == ((), True)


def test_the_file_filter_follows_a_symbol_that_moved_unmarked(project, store):
    def about(file):
        return {fact.id for fact in store.facts.newest(project.agent, FactFilter(files=(file,)))}

    retries, pool = project.remember("MAX_RETRIES is 5"), project.remember("POOL_SIZE is 8")
    assert about(f"../{EXECUTOR}::POOL_SIZE") == {pool}
    project.change(EXECUTOR, "const POOL_SIZE: usize = 8;\n", "")
    project.write("src/pool.rs", "const POOL_SIZE: usize = 8;\n")
    project.commit()
    project.git("mv", EXECUTOR, "src/runner.rs")
    project.commit()
    assert (about("src/pool.rs"), about("runner.rs::MAX_RETRIES")) == ({pool}, {retries})
    assert not any(map(project.marks, (retries, pool)))
    project.change("src/runner.rs", "= 5", "= 3")
    project.commit()
    assert [mark["path"] for mark in project.marks(retries)] == ["src/runner.rs"]
    with pytest.raises(InvalidInput, match="with no"):
        about("*.rs")


def test_a_folder_is_followed_through_two_renames_until_it_is_gone(project):
    fact_id = project.remember("Rates live under src/tax/")
    project.change("src/tax/rates.py", "20", "21")
    project.commit()
    assert project.marks(fact_id) == []
    for old, new in ("src/tax", "src/vat"), ("src/vat", "vat"):
        project.git("mv", old, new)
        project.commit()
    assert project.marks(fact_id) == [{"path": "src/tax/", "state": "moved", "to": "vat/"}]
    project.git("rm", "-r", "vat")
    project.commit()
    assert project.states(fact_id) == ["gone"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_edits_that_a_fact_describes_do_not_mark_it_when_they_are_committed(project, ending):
    project.git("config", "core.autocrlf", "input")
    project.change(EXECUTOR, "= 5", "= 3")
    project.write("src/new.py", f"import os{ending}import sys{ending}")
    facts = [project.remember(text) for text in ("MAX_RETRIES is 3", "See executor.rs, new.py")]
    project.git("commit", "--allow-empty", "-m", "Something else")
    assert not any(map(project.marks, facts))
    project.commit()
    assert not any(map(project.marks, facts))
    project.git("rm", "src/new.py")
    project.commit()
    assert project.marks(facts[1]) == [{"path": "src/new.py", "state": "gone"}]


def test_a_fact_about_a_deletion_is_not_marked_by_it(project):
    (project.top / "lefthook.yml").unlink()
    fact_id = project.remember("We dropped lefthook.yml")
    project.commit()
    assert project.marks(fact_id) == []


def test_a_checkout_that_is_behind_marks_nothing(project, tmp_path):
    project.git("worktree", "add", "-b", "old", tmp_path / "old")
    project.write("src/new.py", "LATE_VALUE = 1\n")
    project.change(EXECUTOR, "= 5", "= 3")
    project.commit()
    fact_id = project.remember("LATE_VALUE in new.py goes with MAX_RETRIES")
    behind = project.at(tmp_path / "old")
    behind.change("lefthook.yml", "fmt", "clippy")
    behind.commit()
    assert behind.marks(fact_id) == []


def on_a_branch(project, before_its_first_commit=False):
    project.git("switch", "-c", "spike")
    project.change(EXECUTOR, "= 5", "= 9")
    project.write("src/sled.rs", "pub fn open_sled() {}\npub fn close_sled() {}\n")
    if not before_its_first_commit:
        project.commit()
    facts = [project.remember("Storage is sled"), project.remember("MAX_RETRIES is 9 for sled.rs")]
    project.write("docs/sled.md", "Why we tried it\n")
    project.commit()
    assert not any(map(project.marks, facts))
    project.git("switch", "main")
    project.change("lefthook.yml", "fmt", "clippy")
    project.commit()
    return facts


@pytest.mark.parametrize("early", [False, True])
def test_a_deleted_spike_is_marked_and_ranks_lower(project, store, early):
    kept = project.remember("Storage stays on SQLite")
    facts = on_a_branch(project, early)
    project.git("branch", "-D", "spike")
    assert [project.states(one) for one in facts] == [["unmerged"], ["unmerged"]]
    assert project.marks(facts[0]) == [{"path": None, "state": "unmerged", "branch": "spike"}]
    hits = store.search.find(project.agent, "storage").hits
    assert [hit.fact.id for hit in hits] == [kept, facts[0]]


def test_the_value_of_a_spike_does_not_outdate_that_of_main(project, store):
    kept = project.remember("The batch size is 8")
    on_a_branch(project)
    project.git("switch", "spike")
    tried = project.remember("The batch size is 64")
    assert [hit.fact.id for hit in store.search.find(project.agent, "batch").hits] == [tried, kept]
    project.git("switch", "main")
    hits = store.search.find(project.agent, "batch").hits
    assert [(hit.fact.id, hit.fact.newer) for hit in hits] == [(kept, None), (tried, None)]


def test_a_spike_tells_what_it_replaced_and_review_prefers_what_landed(project, store, person):
    queue, ttl = project.remember("The queue is RabbitMQ"), project.remember("The TTL is 60 s")
    on_a_branch(project)
    project.git("switch", "spike")
    [kafka] = store.remember(project.agent, Draft("The queue is Kafka"), queue).receipts
    added = store.remember(project.agent, Draft("The TTL is 5 s"))
    store.review.changed_values.check(project.agent, added)
    project.git("switch", "main")
    project.git("branch", "-D", "spike")
    assert project.marks(kafka.id)[0]["replaced"] == "The queue is RabbitMQ"
    looking = replace(person, checkout=project.agent.checkout)
    [pair] = store.review.queues.findings(looking).items[Queue.CONTRADICTIONS]
    assert (pair.fact.id, pair.other.stale[0].branch) == (ttl, "spike")


def test_the_mark_outlasts_the_commits_of_a_spike(project):
    facts = on_a_branch(project)
    project.git("branch", "-D", "spike")
    assert project.states(facts[0]) == ["unmerged"]
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--prune=now")
    project.commit()
    assert project.states(facts[0]) == ["unmerged"]


def test_an_open_branch_is_marked_elsewhere_but_needs_no_review(project, store, person):
    facts = on_a_branch(project)
    project.git("switch", "spike")
    rule = project.remember("I prefer short commit messages")
    project.git("switch", "main")
    assert (project.states(facts[0]), project.states(rule)) == (["unmerged"], [])
    reviewer = replace(person, checkout=str(project.top))
    assert store.review.queues.waiting(reviewer).counts[Queue.STALE] == 0


@pytest.mark.parametrize("forgotten", [None, "reflog", "commits"])
@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_branch_that_landed_gives_no_mark(project, how, early, forgotten):
    facts = on_a_branch(project, early)
    if how == "rebase":
        project.git("rebase", "main", "spike")
        project.git("switch", "main")
    project.git("merge", "--squash" if how == "squash" else "--no-edit", "spike")
    project.commit()
    assert not any(map(project.marks, facts))
    project.git("branch", "-D", "spike")
    if forgotten:
        project.git("reflog", "expire", "--expire=now", "--all")
    if forgotten == "commits":
        project.git("gc", "--prune=now")
    watcher_of.cache_clear()
    drop_cache(project.store.location)
    assert not any(map(project.marks, facts))
    project.change(EXECUTOR, "= 9", "= 2")
    project.commit()
    assert [project.states(one) for one in facts] == [[], ["changed"]]


def test_a_shallow_clone_gives_only_true_marks(project, store, agent, tmp_path):
    old = add(store, agent, "Jobs run in executor.rs")
    facts = [*on_a_branch(project), project.remember("`run_batch` in executor.rs"), old]
    project.git("merge", "--no-edit", "spike")
    project.git("clone", "--depth=1", project.top.as_uri(), tmp_path / "shallow")
    shallow = project.at(tmp_path / "shallow")
    assert not any(map(shallow.marks, facts))
    shallow.change(EXECUTOR, "job.run()?", "job.run()")
    shallow.commit()
    assert [shallow.states(one) for one in facts] == [[], [], ["changed"], []]


def test_another_repository_on_the_same_store_marks_nothing(project, tmp_path):
    fact_id = project.remember("The hooks are in lefthook.yml")
    project.git("init", tmp_path / "other")
    other = project.at(tmp_path / "other")
    for text in "one", "two":
        other.write("lefthook.yml", text)
        other.commit()
    assert other.marks(fact_id) == []


@pytest.mark.parametrize("loss", ["checkout", "objects", "git"])
def test_a_missing_checkout_gives_no_mark_and_no_error(project, store, monkeypatch, loss):
    fact_id = project.remember("The hooks are in lefthook.yml")
    project.commit()
    if loss == "git":
        monkeypatch.setenv("PATH", "")
    else:
        shutil.rmtree(project.top / ("" if loss == "checkout" else ".git/objects"))
    assert project.marks(fact_id) == []
    assert project.marks(project.remember("More about `run_batch` in executor.rs")) == []
    assert store.search.find(project.agent, "hooks").hits[0].fact.id == fact_id


@pytest.mark.sqlite_only
def test_git_runs_once_for_a_commit_even_across_processes(project, store, monkeypatch):
    fact_id = project.remember("The hooks are in lefthook.yml")
    project.git("rm", "lefthook.yml")
    project.commit()
    assert project.states(fact_id) == ["gone"]
    project.remember("Jobs run in executor.rs")
    watcher_of.cache_clear()
    refs_of.cache_clear()
    monkeypatch.setattr(subprocess, "run", None)
    with Store(store.location, clock=store.clock) as again:
        [hit] = again.search.find(project.agent, "hooks").hits
    assert hit.fact.warnings == ["lefthook.yml is gone"]


def test_review_shows_the_diff_and_a_confirmation_can_be_undone(project, store, person):
    fact_id = project.remember("MAX_RETRIES in executor.rs bounds the retries")
    project.change(EXECUTOR, "= 5", "= 3")
    project.change(EXECUTOR, "drain", "flush")
    project.commit("Retry less")
    store.activity.digests.workspaces.register(project.agent, project.top)
    [item] = store.review.queues.waiting(person).items[Queue.STALE]
    about, *diff = store.repo.code.diff(person, item.fact, item.fact.stale[0])
    assert about.endswith("Test: Retry less")
    assert diff == ["-const MAX_RETRIES: u32 = 5;", "+const MAX_RETRIES: u32 = 3;"]
    with store.review.undo.recording() as step:
        store.review.queues.keep(person, Queue.STALE, [fact_id])
    assert project.marks(fact_id) == []
    store.review.undo.revert(person, step.seqs)
    assert project.states(fact_id) == ["changed"]


def test_a_stale_item_keeps_the_mark_that_listed_it(project, store, person, monkeypatch):
    project.remember("MAX_RETRIES in executor.rs bounds the retries")
    project.change(EXECUTOR, "= 5", "= 3")
    project.commit("Retry less")
    store.activity.digests.workspaces.register(project.agent, project.top)
    # As if another thread's watcher dropped the mark between two looks.
    looks = iter([store.repo.code.marks(person)])
    monkeypatch.setattr(store.repo.code, "marks", lambda caller: next(looks, []))
    [item] = store.review.queues.waiting(person).items[Queue.STALE]
    assert [mark.state for mark in item.fact.stale] == ["changed"]


@pytest.mark.parametrize("how", ["confirm", "edit", "repeat", "supersede"])
def test_a_fact_that_is_vouched_for_again_follows_its_file_from_there(project, store, how):
    fact_id = project.remember(text := "`run_batch` in executor.rs stops early")
    project.git("mv", EXECUTOR, "src/runner.rs")
    project.commit()
    if how == "confirm":
        store.facts.confirm(project.agent, [fact_id])
    elif how == "edit":
        store.facts.edit(project.agent, fact_id, Edit("`run_batch` in runner.rs stops early"))
    elif how == "repeat":
        project.remember(text)
    else:
        fact_id = store.remember(project.agent, Draft("`run_batch` stops"), fact_id).receipts[0].id
    assert project.marks(fact_id) == []
    project.change("src/runner.rs", "job.run()?", "job.run()")
    project.commit()
    assert [(m["path"], m["state"]) for m in project.marks(fact_id)] == [
        ("src/runner.rs", "changed")
    ]


def test_confirming_needs_a_checkout(store, agent):
    with pytest.raises(InvalidInput, match="no checkout"):
        store.facts.confirm(agent, [add(store, agent, "Jobs run in executor.rs")])


def test_the_file_filter_takes_a_path_a_name_a_folder_or_where_it_moved(project, store, agent):
    project.write("tools/executor.rs", "fn main() {}\n")
    project.commit()
    citing = {
        project.remember("Jobs run in src/executor.rs"),
        project.remember("MAX_RETRIES is 5"),
        project.remember("Stops early", source="./src/executor.rs#L4"),
        project.remember("Drains", title="Shutdown", capsule={"refs": ["src/executor.rs::drain"]}),
        add(store, agent, "Written without a checkout, of executor.rs."),
    }
    other = project.remember("The tool is tools/executor.rs")
    project.remember("The executor is slow, as is my_executor.rs or https://x.test/executor.rs")
    project.remember("Only I know src/executor.rs", visibility="private", actor_id="claude")

    def found(file):
        return {fact.id for fact in store.facts.newest(project.agent, FactFilter(files=(file,)))}

    assert found(EXECUTOR) == found(str(project.top / EXECUTOR)) == citing
    assert found("executor.rs") == {*citing, other}
    assert found("tools/") == {other}
    hits = store.search.find(project.agent, "early", FactFilter(files=(EXECUTOR,))).hits
    assert [hit.fact.content for hit in hits] == ["Stops early"]
    project.git("mv", EXECUTOR, "src/runner.rs")
    project.commit()
    assert found("runner.rs") == citing


def test_ignored_files_and_links_are_not_read(project, store, tmp_path):
    project.write(".gitignore", ".env\n")
    project.write(".env", "DB_HOST=db\n")
    (tmp_path / "outside.py").write_text("OUTSIDE_VALUE = 1\n")
    (project.top / "link.py").symlink_to(tmp_path / "outside.py")
    fact_id = project.remember("DB_HOST is in .env, and OUTSIDE_VALUE in link.py")
    assert store.facts.get(project.agent, fact_id).code["cites"] == [["link.py", "", "", True]]


def test_the_record_travels_and_is_purged(project, store, person, tmp_path):
    fact_id = project.remember("MAX_RETRIES is 5")
    project.change(EXECUTOR, "= 5", "= 3")
    project.commit()
    with Store(tmp_path / "copy.sqlite", clock=store.clock) as copy:
        imported(copy, exported(store))
        assert (
            copy.facts.get(project.agent, fact_id).stale
            == store.facts.get(project.agent, fact_id).stale
            != ()
        )
    store.upkeep.purge.facts(person, [fact_id])
    store.search.find(project.agent, "retries")
    kept = b"".join(f.read_bytes() for f in tmp_path.glob("memory.sqlite*/*")) + exported(store)
    assert b"MAX_RETRIES" not in kept


@pytest.mark.parametrize(
    "code",
    [
        {"commit": "--output=x", "branch": ["a"], "cites": [[1], "x"]},
        {"cites": 3, "branch": "-x", "commit": "f" * 40},
    ],
)
def test_a_damaged_record_gives_no_mark(project, store, code):
    fact_id = add(store, Caller("shop", "codex"), "Jobs run in executor.rs", code=code)
    project.git("rm", EXECUTOR)
    project.commit()
    assert project.marks(fact_id) == []
