"""The commands of `aidememo fact` that change several facts: all of them, or none."""

from collections.abc import Callable, Sequence
from typing import Annotated

from cyclopts import Parameter

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.curation import fact_archive
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import comma_separated, plural, quoted
from aidememo_store.memory.facts.values import Edit, Edited, Fact
from aidememo_tui.cli.commands.purge import confirm_purge, print_purged
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.progress import progress_bar

FactIds = Annotated[str, Parameter(name="ID", help="The facts.")]
Commas = Annotated[str, Parameter(metavar="A,B")]
MoreIds = Annotated[Commas, Parameter(help="The same, with commas.")]


def archive(
    *fact_ids: FactIds,
    ids: MoreIds = "",
    older_than: Annotated[
        str | None, Parameter(metavar="DURATION", help="Unpinned facts of this age, such as 90d.")
    ] = None,
    fact_type: Annotated[str | None, Parameter(name=("--type", "-t"), help="Of this type.")] = None,
    dry_run: Annotated[bool, Parameter(help="Only list their ids.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Take facts out of lists, searches and totals."""
    named = [*fact_ids, *comma_separated(ids)]
    if not (named or older_than):
        raise InvalidInput("name the facts by their ids, or give --older-than")
    with (
        options.connect() as memory,
        memory.store.review.undo.recording() as step,
        progress_bar() as bar,
    ):
        which = {"older_than": older_than, "fact_type": fact_type}
        arguments = {"ids": named, "dry_run": dry_run}
        chosen, notices = memory.perform(fact_archive, arguments, progress=bar, **which).value
    moved = [] if dry_run else chosen
    notify(notices)
    if options.json:
        counts = {"moved": len(moved), "candidates": len(chosen), "dry_run": dry_run}
        print_json({**counts, "ids": chosen, "changes": step.seqs})
    elif dry_run:
        say(*chosen)
        notify([f"Would archive {plural(len(chosen), 'fact')}."])
    else:
        say(f"Archived {plural(len(moved), 'fact')}")


def redate(
    *,
    dry_run: Annotated[bool, Parameter(help="Only list their ids.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Move facts observed at midnight UTC to the same date in the store's time zone."""
    with options.connect() as memory, memory.store.review.undo.recording() as step:
        facts = memory.store.facts
        ids = [fact.id for fact in (facts.dated_in_utc if dry_run else facts.redate)(memory.caller)]
    lines = ids if dry_run else [f"Redated {plural(len(ids), 'fact')}"]
    options.report({"ids": ids, "dry_run": dry_run, "changes": step.seqs}, *lines)


def unarchive(*fact_ids: FactIds, ids: MoreIds = "", options: Options = DEFAULTS) -> None:
    """Bring archived facts back."""
    named = [*fact_ids, *comma_separated(ids)]
    _each(
        options, named, "Unarchived {}", lambda m, id_: m.store.facts.archive(m.caller, id_, False)
    )


def delete(*fact_ids: FactIds, options: Options = DEFAULTS) -> None:
    """Put facts in the bin, where no agent sees them."""
    report = "Deleted {} to the bin"
    _each(options, fact_ids, report, lambda m, id_: m.store.facts.delete(m.caller, id_))


def restore(*fact_ids: FactIds, options: Options = DEFAULTS) -> None:
    """Bring facts back from the bin. Needs --operator."""
    if not options.operator:
        # The store would only say that there is no such fact.
        options.caller().require_operator("restoring from the bin")
    _each(options, fact_ids, "Restored {}", lambda m, id_: m.store.facts.restore(m.caller, id_))


def move(
    *fact_ids: FactIds,
    to: Annotated[str, Parameter(help="The source.")],
    options: Options = DEFAULTS,
) -> None:
    """Give facts to another source. They leave their sessions."""
    report = f"Moved {{}} to {quoted(to)}"
    _each(options, fact_ids, report, lambda m, id_: m.store.facts.move(m.caller, id_, to))


def confirm(*fact_ids: FactIds, options: Options = DEFAULTS) -> None:
    """Say that facts still hold, although the code that they cite has changed."""
    _each(
        options, fact_ids, "Confirmed {}", lambda m, id_: m.store.facts.confirm(m.caller, [id_])[0]
    )


def retype(
    *fact_ids: FactIds,
    to: Annotated[str, Parameter(help="Such as lesson.")],
    options: Options = DEFAULTS,
) -> None:
    """Change the type of facts."""
    if not to.strip():
        raise InvalidInput("--to is blank; name a type, such as lesson")
    edit = Edit(fact_type=to)
    _each(options, fact_ids, "Retyped {}", lambda m, id_: m.store.facts.edit(m.caller, id_, edit))


def tag(
    *fact_ids: FactIds,
    add: Annotated[Commas, Parameter(help="Tags to give them.")] = "",
    remove: Annotated[Commas, Parameter(help="Tags to take off.")] = "",
    options: Options = DEFAULTS,
) -> None:
    """Add or remove tags."""
    tags = comma_separated(add), comma_separated(remove)
    if not any(tags):
        raise InvalidInput("give --add or --remove")
    _each(options, fact_ids, "Tagged {}", lambda m, id_: m.store.facts.tag(m.caller, id_, *tags))


def purge(*fact_ids: FactIds, options: Options = DEFAULTS) -> None:
    """Erase facts and their earlier versions for good. Needs --operator, and asks first."""
    _require_some(fact_ids)
    with options.connect() as memory:
        memory.caller.require_operator("purging")
        confirm_purge(f"Erase {plural(len(fact_ids), 'fact')} for good?")
        purged = memory.store.upkeep.purge.facts(memory.caller, fact_ids)
    if options.json:
        print_json(purged._asdict())
    else:
        print_purged(plural(len(purged.ids), "fact"), purged.out_of_reach)


# Each with its example.
COMMANDS: dict[Callable[..., None], str] = {
    confirm: "fact confirm 7K2M9Q",
    retype: "fact retype 7K2M9Q --to lesson",
    tag: "fact tag 7K2M9Q 4XW8RT --add infra",
    move: "fact move 7K2M9Q --to project:blog",
    archive: "fact archive --older-than 90d --type note --dry-run",
    redate: "fact redate --all-sources --dry-run",
    unarchive: "fact unarchive 7K2M9Q",
    delete: "fact delete 7K2M9Q",
    restore: "fact restore 7K2M9Q --operator",
    purge: "fact purge 7K2M9Q --operator",
}


def _require_some(fact_ids: Sequence[str]) -> None:
    if not fact_ids:
        raise InvalidInput("name the facts by their ids")


def _each(
    options: Options,
    fact_ids: Sequence[str],
    report: str,
    change: Callable[[Connection, str], Fact | Edited],
) -> None:
    _require_some(fact_ids)
    changed, notices = [], set[str]()
    with options.connect() as memory, memory.store.review.undo.recording() as step:
        for before in memory.store.facts.get_many(memory.caller, fact_ids, binned_too=True):
            after = change(memory, before.id)
            if isinstance(after, Edited):
                notices.update(after.notices)
                after = after.fact
            changed += [after.id] if after.revision != before.revision else []
    notify(sorted(notices))
    options.report(
        {"moved": len(changed), "ids": changed, "changes": step.seqs},
        report.replace("{}", plural(len(changed), "fact"), 1),
    )
