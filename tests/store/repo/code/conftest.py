from dataclasses import replace

import pytest

from aidememo_store.base.times import MINUTE
from aidememo_store.memory.facts.values import Draft
from tests.helpers.history import git, repository

EXECUTOR = """\
const MAX_RETRIES: u32 = 5;
const POOL_SIZE: usize = 8;

pub fn run_batch(jobs: &[Job]) -> Result<()> {
    for job in jobs {
        job.run()?;
    }
    Ok(())
}

pub fn shut_down() {
    drain();
}
"""


class Project:
    """A repository and a store with one clock, and an agent that works in them."""

    def __init__(self, store, top, agent):
        self.store, self.top = store, top
        self.agent = replace(agent, checkout=str(top))

    def at(self, top):
        return Project(self.store, top, self.agent)

    def git(self, *arguments):
        self.store.clock.now += MINUTE
        date = f"@{self.store.clock.now // 1000} +0000"
        return git(self.top, *arguments, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date).strip()

    def write(self, path, text):
        (self.top / path).parent.mkdir(parents=True, exist_ok=True)
        (self.top / path).write_bytes(text.encode())

    def change(self, path, old, new):
        text = (self.top / path).read_bytes().decode()
        assert old in text
        self.write(path, text.replace(old, new))

    def commit(self, message="Work"):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)

    def remember(self, content, **fields):
        self.store.clock.now += MINUTE
        return self.store.remember(self.agent, Draft(content, **fields)).receipts[0].id

    def marks(self, fact_id):
        return [mark.as_json() for mark in self.store.facts.get(self.agent, fact_id).stale]

    def states(self, fact_id):
        return [mark["state"] for mark in self.marks(fact_id)]


@pytest.fixture
def project(store, tmp_path, agent):
    project = Project(store, repository(tmp_path / "shop"), agent)
    project.write("src/executor.rs", EXECUTOR)
    project.write("lefthook.yml", "pre-commit:\n  run: cargo fmt\n")
    project.write("src/tax/rates.py", "VAT_RATE = 20\n\n\ndef rate():\n    return VAT_RATE\n")
    project.commit("Start")
    return project
