"""`store.work.features`."""

from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.ids import id_at
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices, safe_to_hash
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.work.sessions.service import Sessions
from aidememo_store.work.tracking import feature_rows as rows
from aidememo_store.work.tracking.checkpoint_rows import append_checkpoint, load_checkpoint
from aidememo_store.work.tracking.feature_rules import changed, clean_feature_id, verified
from aidememo_store.work.tracking.tables import features
from aidememo_store.work.tracking.values import (
    HISTORY_LENGTH,
    LISTED_FEATURES,
    Feature,
    FeatureChange,
    FeaturePage,
    FeatureStatus,
    ProgressStatus,
    SavedFeature,
    StepState,
)

_ACTIONS = {
    FeatureStatus.COMPLETE: ChangeAction.COMPLETE,
    FeatureStatus.FAILED: ChangeAction.FAIL,
    FeatureStatus.BLOCKED: ChangeAction.BLOCK,
}


class Features:
    """The features that work is checked against. An id is unique in its source."""

    def __init__(self, db: Database, sessions: Sessions) -> None:
        self._db = db
        self._sessions = sessions

    def create(
        self, caller: Caller, feature_id: str, change: FeatureChange, session_id: str | None = None
    ) -> SavedFeature:
        """Add a feature to the named session, else to the one that the caller is working in, if
        any."""
        redactor = Redactor()
        with self._db.write() as tx:
            blank = self._blank(tx, caller, feature_id, session_id or caller.session_id, tx.now)
            others = rows.with_id(tx, caller.view, blank.id)
            if any(other.source_id == blank.source_id for other in others):
                raise InvalidInput(f"the feature {quoted(blank.id)} exists; update it instead")
            return _save(tx, caller, blank, changed(blank, change, caller, redactor), redactor)

    def update(
        self, caller: Caller, feature_id: str, change: FeatureChange, move_to: str | None = None
    ) -> SavedFeature:
        """Change a feature. `move_to` is another session of its source."""
        redactor = Redactor()
        with self._db.write() as tx:
            old = self.get(caller, feature_id)
            new = changed(old, change, caller, redactor)
            if move_to:
                session = self._sessions.get(caller, move_to)
                if session.source_id != old.source_id:
                    raise InvalidInput(f"{session.id} is in another source than {quoted(old.id)}")
                new = replace(new, session_id=session.id)
            return _save(tx, caller, old, new, redactor)

    def complete(
        self,
        caller: Caller,
        feature_id: str,
        verified_by: str,
        notes: str | None = None,
        *,
        seen: str | None = None,
    ) -> SavedFeature:
        """Mark a feature as verified. With `seen`, only in the revision that the verifier looked
        at."""
        redactor = Redactor()
        with self._db.write() as tx:
            old = self.get(caller, feature_id)
            if seen and seen != old.revision:
                raise Conflict(f"{quoted(old.id)} has changed meanwhile; look at it again")
            noted = changed(old, FeatureChange(notes=notes), caller, redactor)
            return _save(tx, caller, old, verified(noted, verified_by, caller, redactor), redactor)

    def get(self, caller: Caller, feature_id: str) -> Feature:
        with self._db.read() as tx:
            found = rows.with_id(tx, caller.view, clean_feature_id(feature_id))
        if not (found := [one for one in found if one.source_id == caller.source_id] or found):
            where = f" in source {quoted(source)}" if (source := caller.view.source_id) else ""
            raise NotFound(f"no feature {quoted(feature_id)}{where}")
        if len(found) > 1:
            sources = ", ".join(quoted(one.source_id or "") for one in found[:3])
            raise InvalidInput(f"{quoted(feature_id)} is in several sources; name one: {sources}")
        return found[0]

    def page(
        self,
        caller: Caller,
        session_id: str | None = None,
        status: str | None = None,
        limit: int = LISTED_FEATURES,
        offset: int = 0,
    ) -> FeaturePage:
        """List the features of one session, or with None all that the caller can see."""
        check_counts(limit=limit, offset=offset)
        status = status and FeatureStatus.parse(status).value
        with self._db.read() as tx:
            where = self._sessions.get(caller, session_id).id if session_id else caller.view
            return rows.load_page(tx, where, limit, offset, status)

    def history(
        self, caller: Caller, feature_id: str, limit: int = HISTORY_LENGTH
    ) -> list[Feature]:
        """Its states, newest first."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            return rows.load_states(tx, self.get(caller, feature_id), limit)

    def restore(
        self,
        caller: Caller,
        feature_id: str,
        state: FeatureChange,
        *,
        created_at: int,
        updated_at: int,
        session_id: str | None = None,
        verified_by: str | None = None,
    ) -> bool:
        """For importers: add a state as of its own time, so that later work here still wins.
        One that claims to be complete without passing the gate is testing. Returns whether it
        was new."""
        revision = id_at(
            updated_at, of=(caller.source_id, feature_id, safe_to_hash(state), verified_by)
        )
        # Whoever runs the import has neither built nor tested it.
        nobody, redactor = replace(caller, actor_id=None, person=None), Redactor()
        status = state.status and FeatureStatus.parse(state.status)
        if status is FeatureStatus.COMPLETE:
            state = replace(state, status=FeatureStatus.TESTING)
        if status is FeatureStatus.FAILED:
            state = replace(state, reason=state.reason or "No reason was recorded.")
        elif status is not FeatureStatus.BLOCKED:
            state = replace(state, reason=None)
        with self._db.write() as tx:
            if tx.has(features, id=revision):
                return False
            blank = self._blank(tx, caller, feature_id, session_id, created_at)
            new = changed(blank, state, nobody, redactor)
            passes = verified_by and not new.steps_in(StepState.FAIL)
            if status is FeatureStatus.COMPLETE and passes:
                new = verified(new, verified_by or "", nobody, redactor)
            new = replace(new, revision=revision, updated_at=updated_at)
            rows.insert_feature(tx, caller.in_source(new.source_id), ChangeAction.IMPORT, new)
            return True

    def _blank(
        self, tx: Transaction, caller: Caller, feature_id: str, session_id: str | None, at: int
    ) -> Feature:
        source_id = caller.source_id
        if session_id:
            session = self._sessions.get(caller, session_id)
            source_id, session_id = session.source_id, session.id
        place = rows.next_place(tx, source_id, session_id)
        return Feature(clean_feature_id(feature_id), source_id, session_id or None, at, place)


def _save(
    tx: Transaction, caller: Caller, old: Feature, new: Feature, redactor: Redactor
) -> SavedFeature:
    notices = redaction_notices(redactor.kinds)
    if old.revision and new == old:
        return SavedFeature(old, False, notices)
    writer = caller.in_source(new.source_id)
    revision = id_at(tx.now, after=old.revision)
    new = replace(new, revision=revision, updated_at=tx.now, updated_by=caller.who)
    rows.insert_feature(tx, writer, _action(old, new), new)
    return SavedFeature(new, True, notices + _reopen_progress(tx, writer, new))


def _action(old: Feature, new: Feature) -> ChangeAction:
    if not old.revision:
        return ChangeAction.ADD
    if (new.status, new.verified_by) == (old.status, old.verified_by):
        return ChangeAction.UPDATE
    return _ACTIONS.get(new.status, ChangeAction.REOPEN if old.is_complete else ChangeAction.UPDATE)


def _reopen_progress(tx: Transaction, writer: Caller, feature: Feature) -> list[str]:
    """Reopen completed progress for a feature that is open. Returns what to tell the caller."""
    if feature.is_complete or not feature.session_id:
        return []
    old = load_checkpoint(tx, feature.session_id)
    if old.status is not ProgressStatus.COMPLETED:
        return []
    why = f"Reopened, because the feature {quoted(feature.id)} is not verified"
    new = replace(old, status=ProgressStatus.ACTIVE, last_action=why)
    append_checkpoint(tx, writer, ChangeAction.REOPEN, old, new)
    return ["The session's progress was completed, and is active again."]
