"""What was written in a plain folder before it became a repository, and is still in `personal`."""

from pathlib import Path

from sqlalchemy import ClauseElement, bindparam, delete, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import written_in
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.repo.checkouts.identity import decoded, encoded

_PLAIN = written_in.c.checkout_num == 0


def notices(db: Database, caller: Caller, directory: Path) -> list[str]:
    with db.read() as tx:
        if not (folders := _folders(tx, caller, directory)):
            return []
        own = occurrences.c.num.between(written_in.c.seq, written_in.c.last_seq)
        written = select(facts.c.source_id, func.count(facts.c.num.distinct())).select_from(
            written_in.join(occurrences, own).join(facts, facts.c.num == occurrences.c.fact_num)
        )
        written = written.where(
            _PLAIN,
            among(written_in.c.path, "paths"),
            facts.c.source_id == written_in.c.source_id,
            facts.c.source_id != caller.source_id,
            visible(facts, caller.view._replace(source_id=None)),
            *(at.is_(None) for at in facts.c["superseded_at", "archived_at", "deleted_at"]),
        )
        counts = tx.rows(written.group_by(facts.c.source_id), paths=listed(folders))
    return [
        f"The source {source_id} holds {plural(count, 'fact')} written in this folder before it "
        f"was a repository. 'aidememo source gather' moves what was written here to "
        f"{caller.source_id}; with --leave it ends this notice."
        for source_id, count in counts
    ]


def gather(db: Database, caller: Caller, directory: Path, leave: bool) -> int:
    """Move it to the repository's source, and count the facts. `leave` only forgets the folder."""
    from aidememo_store.upkeep.sources.gathering import move_written

    if not (caller.folder and caller.folder.in_git):
        raise InvalidInput("run this in a git repository, with the personal store and no source")
    with db.write() as tx:
        if not (folders := _folders(tx, caller, directory)):
            return 0
        here = _PLAIN & among(written_in.c.path, "paths")
        num = tx.checkout_num(caller.folder)
        tx.log(caller, ChangeKind.CHECKOUT, ChangeAction.GATHER, num)
        if leave:
            tx.run(delete(written_in).where(here), paths=listed(folders))
            return 0
        moved = move_written(tx, caller, here, paths=listed(folders))
        checkout = {"checkout_num": num, "path": ""}
        tx.run(written_in.update().where(here).values(checkout), paths=listed(folders))
        return moved


@prepared
def _from_path() -> ClauseElement:
    found = select(written_in.c.path).where(_PLAIN).distinct()
    return found.where(written_in.c.path.between(bindparam("first", ""), bindparam("last", "")))


def _folders(tx: Transaction, caller: Caller, directory: Path) -> list[str]:
    """The plain folders in which something was written, and which are in this working tree now."""
    if not (caller.folder and caller.folder.in_git and (top := top_of(directory))):
        return []
    # "0" follows "/", so this range holds all that is below the top.
    near = tx.column(_from_path(), first=encoded(top), last=f"{encoded(top)}0")
    return [path for path in near if top_of(Path(decoded(path))) == top]
