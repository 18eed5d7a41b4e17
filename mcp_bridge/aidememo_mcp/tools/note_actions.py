"""What the note actions of aidememo_track do."""

from aidememo_mcp import budget
from aidememo_mcp.parameters import Arguments
from aidememo_mcp.tool import Call, Json, with_notices
from aidememo_mcp.tools import note_shapes as shapes
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LARGEST_COUNT, check_counts
from aidememo_store.repo.notes.values import LISTED_NOTES
from aidememo_store.repo.workspaces.values import Where


def note_save(call: Call, args: Arguments) -> Json:
    notes, where = call.store.repo.notes, Where(call.directory, args.repo)
    worker = call.worker(args, args.session_id)
    if args.text is None and not args.done:
        raise InvalidInput("note_save needs text")
    if args.done and not args.text:
        note, changed, notices = notes.get(worker, where, args.topic), False, list[str]()
    else:
        note, changed, notices = notes.save(worker, where, args.topic, args.text, args.session_id)
    if args.done:
        note, changed = notes.set_removed(worker, note), changed or not note.removed
    return with_notices(shapes.summary(note) | {"changed": changed}, notices)


def note_show(call: Call, args: Arguments) -> Json:
    notes, where = call.store.repo.notes, Where(call.directory, args.repo)
    if args.topic is None:
        if args.resume or args.prev:
            raise InvalidInput("note_show needs topic; note_list names them")
        return {
            "template": notes.template(call.worker(args, args.session_id), where, args.session_id)
        }
    check_counts(offset=args.offset)
    note = call.as_receiver(
        lambda reader: notes.get(reader, where, args.topic, args.prev, args.version),
        args.actor_id,
        args.source_id,
    )
    reply = shapes.whole(note, args.offset, call.max_bytes and call.max_bytes // 2)
    if not args.resume:
        return reply
    reply |= shapes.resumed(notes.resume(call.caller, where, note))
    lists = {name: one for name, one in reply["since_save"].items() if isinstance(one, list)}
    return budget.fit(reply, lists, call.max_bytes, "git status lists them.") if lists else reply


def note_list(call: Call, args: Arguments) -> Json:
    limit = LISTED_NOTES if args.limit is None else args.limit
    check_counts(limit=limit, offset=args.offset)
    where, end = None if args.all_repos else Where(call.directory, args.repo), args.offset + limit
    most = min(end + 1, LARGEST_COUNT)
    found = call.store.repo.notes.newest(call.caller, where, args.include_removed, most)
    shown = list(map(shapes.summary, found[args.offset : end]))
    return budget.page("notes", shown, args.offset, len(found) > end, call.max_bytes)
