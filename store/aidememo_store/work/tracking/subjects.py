"""What the activity feed says about a change to progress or to a feature."""

from sqlalchemy import ClauseElement, func, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.statements import among
from aidememo_store.db.visibility import visible
from aidememo_store.work.tracking.tables import checkpoints, features


def tracking_subjects(kind: str, view: View, length: int) -> ClauseElement:
    """Each change's number, its session and its text."""
    done = "done: " + func.replace(checkpoints.c.finished, "\n", "; ", type_=checkpoints.c.id.type)
    state = func.coalesce(done, *checkpoints.c["last_action", "in_progress", "summary", "status"])
    table, text = (
        (checkpoints, state) if kind == ChangeKind.PROGRESS else (features, features.c.feature_id)
    )
    found = select(table.c.num, func.nullif(table.c.session_id, ""), func.substr(text, 1, length))
    return found.where(among(table.c.num, "nums"), visible(table, view, by_key=True))
