"""The second format. Each step is a function, and `upgrade` runs them in order."""

import json
import re
from hashlib import blake2b

import sqlalchemy as sa
from alembic import op
from ulid import ULID

from aidememo_store.db.migrations import editors_and_votes, page_headings
from aidememo_store.db.migrations.conversations import add_conversations
from aidememo_store.db.migrations.entity_details import move_descriptions_to_sources
from aidememo_store.db.migrations.versions.v0001_first_format import TEXT
from aidememo_store.db.tables import Int64

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The steps use only this file and SQL, since the store's own code moves on."""
    _add_purges()
    _tie_verdicts_to_texts()
    _mark_overruled_steps()
    _count_closings()
    _list_source_moves()
    editors_and_votes.name_the_editors()
    editors_and_votes.limit_one_critic()
    editors_and_votes.let_progress_go_back()
    _note_where_changes_are_made()
    _reconsider_shared_sources()
    move_descriptions_to_sources()
    _keep_long_texts_out_of_indexes()
    _embed_other_scripts_again()
    _forget_digests_of_secrets()
    _index_rare_filters()
    _follow_changed_code_and_values()
    add_conversations()
    page_headings.add_columns()
    # This stays last: the steps above know the change log as am_changes.
    _rename_the_change_log()


def _add_purges() -> None:
    op.create_table(
        "am_purges",
        sa.Column("num", Int64(), primary_key=True),
        sa.Column("id", TEXT, nullable=False, unique=True),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("marks", TEXT, nullable=False),
    )


def _tie_verdicts_to_texts() -> None:
    """A result's digest is of the text that it had at its handoff's last return or verdict."""
    op.add_column("am_handoffs", sa.Column("result_digest", TEXT))
    database = op.get_bind()
    results = """SELECT h.num, f.num, f.title, f.content, (
            SELECT max(e.num) FROM am_handoff_events e JOIN am_changes c ON c.seq = e.num
            WHERE e.handoff_num = h.num AND c.action IN ('succeeded', 'approved', 'rejected'))
        FROM am_handoffs h JOIN am_facts f ON f.id = h.result_fact_id
        WHERE h.outcome = 'succeeded'"""
    since = 'SELECT "before" FROM am_revisions WHERE fact_num = :fact AND num > :step ORDER BY id'
    for num, fact_num, title, content, step in database.execute(sa.text(results)).all():
        if before := database.scalar(sa.text(since), {"fact": fact_num, "step": step}):
            title, content = map(json.loads(before).get, ("title", "content"))
        text = f"{title}\n{content}" if title else content
        database.execute(
            sa.text("UPDATE am_handoffs SET result_digest = :digest WHERE num = :num"),
            {"num": num, "digest": blake2b(f"\0{text}".encode(), digest_size=8).hexdigest()},
        )


def _mark_overruled_steps() -> None:
    for name in ("overruled", "reviewed"):
        op.add_column("am_handoff_events", sa.Column(name, sa.Boolean()))


def _count_closings() -> None:
    """Stores that have synced may have logged one closing differently, so each counts one."""
    op.add_column("am_sessions", sa.Column("closings", sa.Integer()))
    op.execute(
        """UPDATE am_sessions SET closings = 1 WHERE num IN (
            SELECT num FROM am_changes WHERE kind = 'session' AND action = 'close')"""
    )


def _list_source_moves() -> None:
    """An old name that has come into use again is a source of its own, and leads nowhere."""
    moves = op.create_table(
        "am_source_moves",
        sa.Column("id", TEXT, primary_key=True),
        *(sa.Column(name, TEXT, nullable=False) for name in ("action", "old", "new")),
    )
    database = op.get_bind()
    logged = """SELECT c.at, c.action, r."before"
        FROM am_graph_revisions r JOIN am_changes c ON c.seq = r.num
        WHERE c.kind = 'source' AND c.action IN ('rename', 'merge') ORDER BY r.num"""
    latest: dict[str, tuple[int, str, str]] = {}
    for at, action, before in database.execute(sa.text(logged)).all():
        old, new = map(json.loads(before).get, ("source_id", "into"))
        latest = {k: (t, a, new if to == old else to) for k, (t, a, to) in latest.items()}
        latest[old] = at, action, new
        latest.pop(new, None)
    in_use = "SELECT 1 FROM am_changes WHERE source_id = :name LIMIT 1"
    for old, (at, action, new) in latest.items():
        if not database.scalar(sa.text(in_use), {"name": old}):
            ending = blake2b(ascii((old, new)).encode(), digest_size=10).digest()
            move_id = str(ULID(at.to_bytes(6) + ending))
            database.execute(moves.insert().values(id=move_id, action=action, old=old, new=new))


def _note_where_changes_are_made() -> None:
    op.create_table(
        "am_written_in",
        sa.Column("seq", Int64(), primary_key=True),
        sa.Column("last_seq", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("checkout_num", Int64(), nullable=False),
        sa.Column("path", TEXT, nullable=False),
    )
    op.create_index(
        "am_written_in_by_folder", "am_written_in", ["checkout_num", "source_id", "path"]
    )


def _reconsider_shared_sources() -> None:
    """Clones of a template kept one source after their origins parted. Recorded with the origin
    of the oldest, each is seen to have changed at its next use. A merge by hand stands."""
    database = op.get_bind()
    unmerged = """SELECT num, source_id, origin, root_commits FROM am_checkouts
        WHERE source_id NOT IN (
            SELECT source_id FROM am_changes WHERE kind = 'source' AND action = 'merge')
        ORDER BY num"""
    oldest: dict[str, tuple[str, set[str]]] = {}
    for num, source_id, origin, roots in database.execute(sa.text(unmerged)).all():
        first, first_roots = oldest.setdefault(source_id, (origin, set(roots.split())))
        if first_roots & set(roots.split()) and origin.split("/")[-1] != first.split("/")[-1]:
            database.execute(
                sa.text("UPDATE am_checkouts SET origin = :origin WHERE num = :num"),
                {"origin": first, "num": num},
            )


def _keep_long_texts_out_of_indexes() -> None:
    """A row of a PostgreSQL index holds about 2,700 bytes, less than a citation or a long list of
    readers."""
    quoted = sa.text("source IS NOT NULL AND session_num IS NULL")
    op.drop_index("am_facts_quoted", "am_facts")
    op.create_index(
        "am_facts_quoted", "am_facts", ["source_id"], sqlite_where=quoted, postgresql_where=quoted
    )
    if op.get_bind().dialect.name == "postgresql":
        digest = "encode(sha256(convert_to(readers, 'UTF8')), 'hex')"
    else:
        digest = "sha256(readers)"
    op.execute(f"UPDATE am_counts SET readers_key = {digest} WHERE readers IS NOT NULL")


def _embed_other_scripts_again() -> None:
    """A text in a script that the model cannot read got a vector close to every other such."""
    database = op.get_bind()
    other_letter = re.compile(r"[^\W\d_\x00-\u036f\u1e00-\u1eff\ufb00-\ufb06]")
    embedded = "SELECT f.num, f.title, f.content FROM am_facts f, am_vectors v"
    rows = database.execute(sa.text(f"{embedded} WHERE v.fact_num = f.num"))
    if nums := [{"num": num} for num, *texts in rows if other_letter.search(str(texts))]:
        for where in (
            "am_vectors WHERE fact_num = :num",
            "am_curation_marks WHERE fact_num = :num",
            "am_curation_pairs WHERE older = :num OR newer = :num",
        ):
            database.execute(sa.text(f"DELETE FROM {where}"), nums)


def _forget_digests_of_secrets() -> None:
    """A page's digest was of its text before redaction, so a password could be guessed from it."""
    op.execute(
        """UPDATE am_wiki_pages SET digest = NULL WHERE (folder_num, path) IN (
            SELECT s.folder_num, s.path FROM am_wiki_sections s, am_facts f
            WHERE f.num = s.fact_num AND replace(f.content, '[REDACTED]', '') <> f.content)"""
    )


def _index_rare_filters() -> None:
    """Listing the few facts of an actor, a user, a kind or a high confidence read all others."""
    filters = [("confident", '"time"', "confidence > 0.5")]
    for key in ("actor_id", "user_id", "kind"):
        filters.append((f"by_{key}", f'{key}, "time"', f"{key} IS NOT NULL"))
    for name, columns, rows in filters:
        index = f"CREATE INDEX am_facts_{name}"
        op.execute(f"{index} ON am_facts (source_id, {columns}) WHERE {rows}")
        op.execute(f"{index}_anywhere ON am_facts ({columns}) WHERE {rows} AND id != ''")


def _follow_changed_code_and_values() -> None:
    """Curation compares every fact again, since it now finds more pairs."""
    op.add_column("am_facts", sa.Column("code", TEXT))
    op.create_table(
        "am_changed_values",
        *(sa.Column(name, Int64(), primary_key=True) for name in ("fact_num", "other_num")),
    )
    op.execute("UPDATE am_curation_marks SET lost_a_pair = true")


def _rename_the_change_log() -> None:
    """A process of the earlier release can then neither search nor log a write."""
    op.rename_table("am_changes", "am_change_log")
