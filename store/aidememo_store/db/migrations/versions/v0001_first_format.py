"""The first format."""

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.tables import Int64

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "am_actors",
        sa.Column("actor_id", sa.String(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("actor_id", "source_id"),
    )
    op.create_table(
        "am_calls",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("actor_id", sa.String(), nullable=True),
        sa.Column("transport", sa.String(), nullable=False),
        sa.Column("tool", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("told", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_caught_up",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("view", sa.String(), nullable=False),
        sa.Column("seq", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_caught_up_person", "am_caught_up", ["person"])
    op.create_table(
        "am_changes",
        sa.Column("seq", Int64(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("actor_id", sa.String(), nullable=True),
        sa.Column("person", sa.String(), nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("num", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "am_checkouts",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("root_commits", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_covers",
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("alias", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("person", "alias"),
    )
    op.create_table(
        "am_entities",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("entity_type", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=True),
        sa.Column("summary_updated_at", Int64(), nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("updated_at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_table(
        "am_facts",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("short_id", sa.String(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("session_num", Int64(), nullable=True),
        sa.Column("fact_type", sa.String(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("relevance", sa.Double(), nullable=False),
        sa.Column("term_count", sa.Integer(), nullable=False),
        sa.Column("time", Int64(), nullable=False),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("updated_at", Int64(), nullable=False),
        sa.Column("observed_at", Int64(), nullable=True),
        sa.Column("superseded_at", Int64(), nullable=True),
        sa.Column("archived_at", Int64(), nullable=True),
        sa.Column("deleted_at", Int64(), nullable=True),
        sa.Column("purged_at", Int64(), nullable=True),
        sa.Column("superseded_by", sa.String(), nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("actor_id", sa.String(), nullable=True),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("am_facts_by_source", "am_facts", ["source_id", "time"])
    op.create_index(
        "am_facts_by_successor",
        "am_facts",
        ["superseded_by"],
        sqlite_where=sa.text("superseded_by IS NOT NULL"),
        postgresql_where=sa.text("superseded_by IS NOT NULL"),
    )
    op.create_index("am_facts_by_time", "am_facts", ["time"])
    op.create_index(
        "am_facts_by_type",
        "am_facts",
        ["fact_type", "time", "source_id"],
        sqlite_where=sa.text("fact_type != 'note'"),
        postgresql_where=sa.text("fact_type != 'note'"),
    )
    op.create_index(
        "am_facts_deleted",
        "am_facts",
        ["time"],
        sqlite_where=sa.text("deleted_at IS NOT NULL"),
        postgresql_where=sa.text("deleted_at IS NOT NULL"),
    )
    op.create_index(
        "am_facts_pinned",
        "am_facts",
        ["time"],
        sqlite_where=sa.text("pinned IS 1"),
        postgresql_where=sa.text("pinned IS true"),
    )
    op.create_index("ix_am_facts_digest", "am_facts", ["digest"])
    op.create_index("ix_am_facts_short_id", "am_facts", ["short_id"])
    op.create_table(
        "am_graph_revisions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("before", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_saved_searches",
        sa.Column("actor_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("line", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("actor_id", "name"),
    )
    op.create_table(
        "am_sessions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("short_id", sa.String(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("actor_id", sa.String(), nullable=True),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("parent_num", Int64(), nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("closed_num", Int64(), nullable=True),
        sa.ForeignKeyConstraint(
            ["parent_num"],
            ["am_sessions.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_sessions_short_id", "am_sessions", ["short_id"])
    op.create_index("ix_am_sessions_source_id", "am_sessions", ["source_id"])
    op.create_table(
        "am_words",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("word", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("word", "source_id"),
    )
    op.create_table(
        "am_entity_names",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("entity_num", Int64(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entity_num"],
            ["am_entities.num"],
        ),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_am_entity_names_entity_num", "am_entity_names", ["entity_num"])
    op.create_table(
        "am_entity_uses",
        sa.Column("entity_num", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entity_num"],
            ["am_entities.num"],
        ),
        sa.PrimaryKeyConstraint("entity_num", "source_id"),
    )
    op.create_index("ix_am_entity_uses_source_id", "am_entity_uses", ["source_id"])
    op.create_table(
        "am_fact_entities",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("entity_num", Int64(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entity_num"],
            ["am_entities.num"],
        ),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.PrimaryKeyConstraint("fact_num", "entity_num"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_am_fact_entities_entity_num", "am_fact_entities", ["entity_num"])
    op.create_table(
        "am_fact_tags",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("tag", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.PrimaryKeyConstraint("fact_num", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_am_fact_tags_key", "am_fact_tags", ["key"])
    op.create_table(
        "am_handoffs",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("short_id", sa.String(), nullable=False),
        sa.Column("session_num", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("from_actor", sa.String(), nullable=False),
        sa.Column("to_actor", sa.String(), nullable=False),
        sa.Column("from_agent", sa.String(), nullable=True),
        sa.Column("from_profile", sa.String(), nullable=True),
        sa.Column("to_agent", sa.String(), nullable=True),
        sa.Column("to_profile", sa.String(), nullable=True),
        sa.Column("focus", sa.String(), nullable=True),
        sa.Column("done_when", sa.String(), nullable=True),
        sa.Column("upstream_task_id", sa.String(), nullable=True),
        sa.Column("upstream_board_id", sa.String(), nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("claim_id", sa.String(), nullable=True),
        sa.Column("held_by", sa.String(), nullable=True),
        sa.Column("attempt_count", sa.Integer(), nullable=False),
        sa.Column("accepted_at", Int64(), nullable=True),
        sa.Column("completed_at", Int64(), nullable=True),
        sa.Column("result_fact_id", sa.String(), nullable=True),
        sa.Column("outcome", sa.String(), nullable=True),
        sa.Column("returned_at", Int64(), nullable=True),
        sa.Column("last_heartbeat_at", Int64(), nullable=True),
        sa.Column("heartbeat_count", sa.Integer(), nullable=False),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("due_at", Int64(), nullable=True),
        sa.Column("template", sa.String(), nullable=True),
        sa.Column("offer_num", Int64(), nullable=False),
        sa.Column("offered_at", Int64(), nullable=False),
        sa.Column("changed_by", sa.String(), nullable=True),
        sa.Column("ended_as", sa.String(), nullable=True),
        sa.Column("verdict", sa.String(), nullable=True),
        sa.Column("verdict_fact_id", sa.String(), nullable=True),
        sa.Column("judged_by", sa.String(), nullable=True),
        sa.Column("judged_at", Int64(), nullable=True),
        sa.Column("remark", sa.String(), nullable=True),
        sa.Column("remark_fact_id", sa.String(), nullable=True),
        sa.Column("remarked_at", Int64(), nullable=True),
        sa.ForeignKeyConstraint(
            ["session_num"],
            ["am_sessions.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_handoffs_from_actor", "am_handoffs", ["from_actor"])
    op.create_index("ix_am_handoffs_session_num", "am_handoffs", ["session_num"])
    op.create_index("ix_am_handoffs_short_id", "am_handoffs", ["short_id"])
    op.create_index("ix_am_handoffs_source_id", "am_handoffs", ["source_id"])
    op.create_index("ix_am_handoffs_status", "am_handoffs", ["status"])
    op.create_index("ix_am_handoffs_to_actor", "am_handoffs", ["to_actor"])
    op.create_table(
        "am_occurrences",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("num", Int64(), nullable=False),
        sa.Column("session_num", Int64(), nullable=True),
        sa.Column("observed_at", Int64(), nullable=True),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.ForeignKeyConstraint(
            ["session_num"],
            ["am_sessions.num"],
        ),
        sa.PrimaryKeyConstraint("fact_num", "num"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "am_occurrences_by_session",
        "am_occurrences",
        ["session_num", "num"],
        sqlite_where=sa.text("session_num IS NOT NULL"),
        postgresql_where=sa.text("session_num IS NOT NULL"),
    )
    op.create_table(
        "am_relations",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("origin_num", Int64(), nullable=False),
        sa.Column("relation_type", sa.String(), nullable=False),
        sa.Column("target_num", Int64(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("created_at", Int64(), nullable=False),
        sa.ForeignKeyConstraint(
            ["origin_num"],
            ["am_entities.num"],
        ),
        sa.ForeignKeyConstraint(
            ["target_num"],
            ["am_entities.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_relations_origin_num", "am_relations", ["origin_num"])
    op.create_index("ix_am_relations_target_num", "am_relations", ["target_num"])
    op.create_table(
        "am_revisions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("before", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_revisions_fact_num", "am_revisions", ["fact_num"])
    op.create_table(
        "am_settled",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("queue", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_settled_fact_num", "am_settled", ["fact_num"])
    op.create_table(
        "am_vectors",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("fact_num"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "am_handoff_events",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("handoff_num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=True),
        sa.Column("to_actor", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fact_num"],
            ["am_facts.num"],
        ),
        sa.ForeignKeyConstraint(
            ["handoff_num"],
            ["am_handoffs.num"],
        ),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_handoff_events_handoff_num", "am_handoff_events", ["handoff_num"])
    # The analyzer has already made the terms, so FTS5 only has to split them at spaces.
    op.execute(
        "CREATE VIRTUAL TABLE am_terms USING fts5"
        "(terms, columnsize=0, tokenize=\"ascii tokenchars '-_./:@+#|'\")"
    )
    op.execute("CREATE VIRTUAL TABLE am_postings USING fts5vocab(am_terms, instance)")
