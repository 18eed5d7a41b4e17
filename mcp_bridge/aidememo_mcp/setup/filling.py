"""Plans how an empty memory is filled: from agents' conversations and a repository's documents."""

from collections.abc import Iterator
from pathlib import Path

from aidememo_mcp.setup import receipts
from aidememo_mcp.setup.agents import shown, title_of
from aidememo_mcp.setup.receipts import Receipt
from aidememo_mcp.setup.values import THIS_REPOSITORY, SetupOutcome, SetupPlace, SetupStep
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.imported import history_counts
from aidememo_store.base.progress import Progress
from aidememo_store.base.text import first_few, plural


def history_step(place: SetupPlace, client: str) -> Iterator[SetupStep]:
    store, caller, directory, _ = place
    unread = store.activity.history.unread(caller, client, directory)

    def run(outcome: SetupOutcome, progress: Progress) -> str:
        if unread.is_first:
            # Before the work, part of which an interruption would leave done.
            receipts.keep(Receipt(str(store.location), "history", client))
        report = store.activity.history.import_from(caller, client, directory, progress=progress)
        outcome.learned.include(report)
        return history_counts(report)

    counts = {"conversation": unread.transcripts, "memory file": unread.memory_files}
    if what := " and ".join(plural(count, noun) for noun, count in counts.items() if count):
        what = f"read {what} in {shown(unread.place)}"
        yield SetupStep(title_of(client), what, run, unread.is_first)


def documents_step(place: SetupPlace) -> Iterator[SetupStep]:
    store, caller, directory, _ = place
    # A repository of dotfiles would have all of the home folder searched.
    if (top := top_of(directory)) is None or top == Path.home().resolve():
        return
    files = store.repo.wiki.worth_reading(top)
    new = store.repo.wiki.never_read(caller, top, files)

    def run(outcome: SetupOutcome, progress: Progress) -> str:
        if new:
            receipt = Receipt(str(store.location), "documents", str(top), paths=tuple(new))
            receipts.keep(receipt._replace(source_id=caller.source_id))
        report = store.repo.wiki.ingest_files(caller, top, files, progress)
        outcome.learned.notices += report.notices
        for problem in report.problems:
            outcome.learned.refuse(problem.path, problem.cause)
        if not (count := report.facts_added + report.facts_restored):
            return ""
        outcome.learned.added["page fact"] += count
        return f"{plural(count, 'fact')} from {plural(report.files_changed, 'document')}"

    if files:
        names = first_few(sorted(new, key=lambda path: path.count("/")), 3)
        what = f"read its instructions and decision records: {names}"
        yield SetupStep(THIS_REPOSITORY, what, run, bool(new))
