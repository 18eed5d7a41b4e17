"""The first format."""

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.tables import Int64

revision = "0001"
down_revision = None

# Ordered by code point, as SQLite orders it.
TEXT = sa.String().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "am_actors",
        sa.Column("actor_id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("actor_id", "source_id"),
    )
    op.create_table(
        "am_adoptions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("first_num", Int64(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_aliases",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("num", Int64(), nullable=False),
        sa.Column("digest", Int64(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_am_aliases_num", "am_aliases", ["num"])
    op.create_table(
        "am_behaviors",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("repo", TEXT, nullable=False),
        sa.Column("layer", TEXT, nullable=False),
        sa.Column("entry_id", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=True),
        sa.Column("fork", TEXT, nullable=True),
        sa.Column("merge", TEXT, nullable=True),
        sa.Column("start", TEXT, nullable=True),
        sa.Column("tip", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(
        "ix_am_behaviors_entry", "am_behaviors", ["source_id", "repo", "layer", "entry_id", "id"]
    )
    op.create_table(
        "am_calls",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("transport", TEXT, nullable=False),
        sa.Column("tool", TEXT, nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.Column("error", TEXT, nullable=True),
        sa.Column("readers", TEXT, nullable=True),
        sa.Column("told", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_caught_up",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("person", TEXT, nullable=False),
        sa.Column("view", TEXT, nullable=False),
        sa.Column("seq", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_caught_up_person", "am_caught_up", ["person"])
    op.create_table(
        "am_changes",
        sa.Column("seq", Int64(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("person", TEXT, nullable=True),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("num", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index(
        "am_changes_ingests",
        "am_changes",
        ["seq"],
        sqlite_where=sa.text("kind = 'wiki'"),
        postgresql_where=sa.text("kind = 'wiki'"),
    )
    op.create_table(
        "am_checkouts",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("root_commits", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_checkpoints",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("session_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("finished", TEXT, nullable=True),
        sa.Column("in_progress", TEXT, nullable=True),
        sa.Column("next", TEXT, nullable=True),
        sa.Column("blocked", TEXT, nullable=True),
        sa.Column("summary", TEXT, nullable=True),
        sa.Column("last_action", TEXT, nullable=True),
        sa.Column("total", Int64(), nullable=True),
        sa.Column("done", Int64(), nullable=False),
        sa.Column("out_of", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_checkpoints_session", "am_checkpoints", ["session_id", "id"])
    op.create_table(
        "am_confidants",
        sa.Column("actor_id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("actor_id"),
    )
    op.create_table(
        "am_counts",
        sa.Column("holder_num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("fact_type", TEXT, nullable=False),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("readers", TEXT, nullable=True),
        sa.Column("readers_key", TEXT, nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint(
            "holder_num", "source_id", "fact_type", "superseded", "archived", "readers_key"
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "am_covers",
        sa.Column("person", TEXT, nullable=False),
        sa.Column("alias", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("person", "alias"),
    )
    op.create_table(
        "am_curation_marks",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("fact_type", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=True),
        sa.Column("model", TEXT, nullable=True),
        sa.Column("lost_a_pair", sa.Boolean(), nullable=False),
        sa.Column("words", Int64(), nullable=False),
        sa.Column("subject", Int64(), nullable=False),
        sa.Column("template", Int64(), nullable=False),
        sa.Column("opening", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("fact_num"),
    )
    op.create_table(
        "am_curation_pairs",
        sa.Column("older", Int64(), nullable=False),
        sa.Column("newer", Int64(), nullable=False),
        sa.Column("finding", TEXT, nullable=False),
        sa.Column("difference", TEXT, nullable=False),
        sa.Column("cosine", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("older", "newer"),
    )
    op.create_index("ix_am_curation_pairs_newer", "am_curation_pairs", ["newer"])
    op.create_table(
        "am_curation_passes",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("merges", TEXT, nullable=False),
        sa.Column("decayed", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_days",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("date", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=True),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", "date"),
    )
    op.create_table(
        "am_digest_looks",
        sa.Column("view", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("view"),
    )
    op.create_table(
        "am_digest_marks",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("seq", Int64(), nullable=False),
        sa.Column("moved_seq", Int64(), nullable=False),
        sa.Column("event_num", Int64(), nullable=False),
        sa.Column("zone", TEXT, nullable=False),
        sa.Column("kept_days", sa.Integer(), nullable=False),
        sa.Column("feedback", sa.Integer(), nullable=False),
        sa.Column("tips", TEXT, nullable=False),
        sa.Column("refreshed_at", Int64(), nullable=True),
        sa.Column("error", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("source_id"),
    )
    op.create_table(
        "am_entities",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("entity_type", TEXT, nullable=False),
        sa.Column("tags", TEXT, nullable=True),
        sa.Column("source_page", TEXT, nullable=True),
        sa.Column("summary", TEXT, nullable=True),
        sa.Column("summary_updated_at", Int64(), nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("updated_at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_table(
        "am_events",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("tool", TEXT, nullable=False),
        sa.Column("intent", TEXT, nullable=False),
        sa.Column("files", TEXT, nullable=False),
        sa.Column("files_count", Int64(), nullable=False),
        sa.Column("session_id", TEXT, nullable=True),
        sa.Column("handoff_id", TEXT, nullable=True),
        sa.Column("began_at", Int64(), nullable=True),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("source_id", "origin"),
    )
    op.create_index("ix_am_events_by_arrival", "am_events", ["source_id", "num"])
    op.create_index("ix_am_events_by_time", "am_events", ["source_id", "at"])
    op.create_table(
        "am_facts",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("short_id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("session_num", Int64(), nullable=True),
        sa.Column("fact_type", TEXT, nullable=False),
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
        sa.Column("superseded_by", TEXT, nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("readers", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=True),
        sa.Column("kind", TEXT, nullable=True),
        sa.Column("helpful", sa.Integer(), nullable=True),
        sa.Column("harmful", sa.Integer(), nullable=True),
        sa.Column("effectiveness", sa.Double(), nullable=True),
        sa.Column("decay", sa.Integer(), nullable=True),
        sa.Column("source", TEXT, nullable=True),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("title", TEXT, nullable=True),
        sa.Column("facets", TEXT, nullable=True),
        sa.Column("capsule", TEXT, nullable=True),
        sa.Column("extra", TEXT, nullable=True),
        sa.Column("content", TEXT, nullable=False),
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
        "am_facts_capsules",
        "am_facts",
        ["time"],
        sqlite_where=sa.text("title IS NOT NULL"),
        postgresql_where=sa.text("title IS NOT NULL"),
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
    op.create_index(
        "am_facts_quoted",
        "am_facts",
        ["source_id", "source"],
        sqlite_where=sa.text("source IS NOT NULL AND session_num IS NULL"),
        postgresql_where=sa.text("source IS NOT NULL AND session_num IS NULL"),
    )
    op.create_index(
        "am_facts_voted",
        "am_facts",
        ["effectiveness"],
        sqlite_where=sa.text("effectiveness IS NOT NULL"),
        postgresql_where=sa.text("effectiveness IS NOT NULL"),
    )
    op.create_index("ix_am_facts_digest", "am_facts", ["digest"])
    op.create_index("ix_am_facts_short_id", "am_facts", ["short_id"])
    op.create_table(
        "am_features",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("feature_id", TEXT, nullable=False),
        sa.Column("session_id", TEXT, nullable=False),
        sa.Column("place", Int64(), nullable=False),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("category", TEXT, nullable=True),
        sa.Column("steps", TEXT, nullable=False),
        sa.Column("implemented_by", TEXT, nullable=True),
        sa.Column("verified_by", TEXT, nullable=True),
        sa.Column("recorded_by", TEXT, nullable=True),
        sa.Column("notes", TEXT, nullable=True),
        sa.Column("failure_reason", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_features_feature", "am_features", ["feature_id", "source_id", "id"])
    op.create_index("ix_am_features_session", "am_features", ["session_id", "source_id", "place"])
    op.create_table(
        "am_given_ids",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("given_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id", "kind", "given_id"),
    )
    op.create_index("ix_am_given_ids_id", "am_given_ids", ["id"])
    op.create_table(
        "am_graph_revisions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("before", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_kept_days",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("date", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id", "date"),
    )
    op.create_table(
        "am_known_fingerprints",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("blobs", TEXT, nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id", "blobs", "fingerprint"),
    )
    op.create_table(
        "am_learned",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("rule", TEXT, nullable=False),
        sa.Column("strength", Int64(), nullable=False),
        sa.Column("line", TEXT, nullable=False),
        sa.Column("expires_at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", "place"),
    )
    op.create_table(
        "am_mirrored",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("body", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "am_notes",
        sa.Column("worktree", TEXT, nullable=True),
        sa.Column("branch", TEXT, nullable=True),
        sa.Column("head", TEXT, nullable=True),
        sa.Column("dirty", TEXT, nullable=True),
        sa.Column("unlisted", Int64(), nullable=True),
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("repo", TEXT, nullable=False),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("session_id", TEXT, nullable=True),
        sa.Column("text", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_notes_source_id", "am_notes", ["source_id"])
    op.create_index("ix_am_notes_topic", "am_notes", ["topic", "source_id"])
    op.create_table(
        "am_pattern_feedback",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("pattern_id", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("source_id", "pattern_id", "origin"),
    )
    op.create_table(
        "am_patterns",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("rule", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("uses", Int64(), nullable=False),
        sa.Column("approvals", Int64(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=False),
        sa.Column("first_seen", TEXT, nullable=False),
        sa.Column("last_seen", TEXT, nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", "id"),
    )
    op.create_table(
        "am_receipts",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=False),
        sa.Column("command_id", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("receipt", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id", "actor_id", "command_id"),
    )
    op.create_table(
        "am_replica",
        sa.Column("profile", TEXT, nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=False),
        sa.Column("project_epoch", TEXT, nullable=False),
        sa.Column("after_seq", Int64(), nullable=False),
        sa.Column("mark", TEXT, nullable=False),
        sa.Column("next_page", TEXT, nullable=True),
        sa.Column("snapshot_size", sa.Integer(), nullable=False),
        sa.Column("holds_residue", sa.Boolean(), nullable=False),
        sa.Column("updated_at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("profile"),
    )
    op.create_table(
        "am_repos",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("root_commits", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_repos_source_id", "am_repos", ["source_id"])
    op.create_table(
        "am_retrievals",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("fact_num"),
    )
    op.create_table(
        "am_runs",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=False),
        sa.Column("task_type", TEXT, nullable=True),
        sa.Column("session_id", TEXT, nullable=True),
        sa.Column("handoff_id", TEXT, nullable=True),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("started_at", Int64(), nullable=False),
        sa.Column("finished_at", Int64(), nullable=True),
        sa.Column("facts_used", TEXT, nullable=False),
        sa.Column("reflection_ids", TEXT, nullable=False),
        sa.Column("evaluation", TEXT, nullable=True),
        sa.Column("logs", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("am_runs_by_id", "am_runs", ["run_id", "source_id"])
    op.create_index("ix_am_runs_handoff_id", "am_runs", ["handoff_id"])
    op.create_index("ix_am_runs_session_id", "am_runs", ["session_id"])
    op.create_index("ix_am_runs_source_id", "am_runs", ["source_id"])
    op.create_table(
        "am_saved_searches",
        sa.Column("actor_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("line", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("actor_id", "name"),
    )
    op.create_table(
        "am_session_names",
        sa.Column("session_id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("folded", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("session_id"),
    )
    op.create_index("ix_am_session_names_folded", "am_session_names", ["folded"])
    op.create_table(
        "am_session_starts",
        sa.Column("worktree", TEXT, nullable=True),
        sa.Column("branch", TEXT, nullable=True),
        sa.Column("head", TEXT, nullable=True),
        sa.Column("dirty", TEXT, nullable=True),
        sa.Column("unlisted", Int64(), nullable=True),
        sa.Column("session_id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("session_id"),
    )
    op.create_table(
        "am_sessions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("short_id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("actor_id", TEXT, nullable=True),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=True),
        sa.Column("parent_num", Int64(), nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("closed_num", Int64(), nullable=True),
        sa.ForeignKeyConstraint(
            ["parent_num"], ["am_sessions.num"], initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_am_sessions_short_id", "am_sessions", ["short_id"])
    op.create_index("ix_am_sessions_source_id", "am_sessions", ["source_id"])
    op.create_table(
        "am_sightings",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("rule", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("date", TEXT, nullable=False),
        sa.Column("uses", Int64(), nullable=False),
        sa.Column("approvals", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", "rule", "subject", "date"),
    )
    op.create_index("ix_am_sightings_by_day", "am_sightings", ["source_id", "date"])
    op.create_table(
        "am_sync_cursors",
        sa.Column("url", TEXT, nullable=False),
        sa.Column("only_source", TEXT, nullable=False),
        sa.Column("cursor", TEXT, nullable=False),
        sa.Column("pulled_at", Int64(), nullable=False),
        sa.PrimaryKeyConstraint("url", "only_source"),
    )
    op.create_table(
        "am_wiki_folders",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("repository", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_table(
        "am_wiki_links",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("folder_num", Int64(), nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("relation_type", TEXT, nullable=False),
        sa.Column("target", TEXT, nullable=False),
        sa.Column("relation_num", Int64(), nullable=True),
        sa.Column("owned", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("am_wiki_links_by_page", "am_wiki_links", ["folder_num", "path"])
    op.create_index("ix_am_wiki_links_relation_num", "am_wiki_links", ["relation_num"])
    op.create_table(
        "am_wiki_pages",
        sa.Column("folder_num", Int64(), nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=True),
        sa.Column("entity", TEXT, nullable=False),
        sa.Column("entity_type", TEXT, nullable=True),
        sa.Column("tags", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("folder_num", "path"),
    )
    op.create_table(
        "am_wiki_sections",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("folder_num", Int64(), nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("anchor", TEXT, nullable=False),
        sa.Column("entity", TEXT, nullable=False),
        sa.Column("fact_type", TEXT, nullable=False),
        sa.Column("observed_at", Int64(), nullable=True),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("owned", sa.Boolean(), nullable=False),
        sa.Column("left_at", Int64(), nullable=True),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("am_wiki_sections_by_fact", "am_wiki_sections", ["fact_num", "left_at"])
    op.create_index("am_wiki_sections_by_page", "am_wiki_sections", ["folder_num", "path"])
    op.create_table(
        "am_without_global",
        sa.Column("source_id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id"),
    )
    op.create_table(
        "am_words",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("word", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("word", "source_id"),
    )
    op.create_table(
        "am_workspaces",
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("source_id", "path"),
    )
    op.create_table(
        "am_conflicts",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("fact_num"),
    )
    op.create_table(
        "am_dismissals",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("finding", TEXT, nullable=False),
        sa.Column("other_id", TEXT, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_dismissals_fact_num", "am_dismissals", ["fact_num"])
    op.create_table(
        "am_entity_names",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("entity_num", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["entity_num"], ["am_entities.num"]),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_am_entity_names_entity_num", "am_entity_names", ["entity_num"])
    op.create_table(
        "am_entity_uses",
        sa.Column("entity_num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("own_name", TEXT, nullable=True),
        sa.Column("own_key", TEXT, nullable=True),
        sa.Column("readers", TEXT, nullable=True),
        sa.ForeignKeyConstraint(["entity_num"], ["am_entities.num"]),
        sa.PrimaryKeyConstraint("entity_num", "source_id"),
    )
    op.create_index("ix_am_entity_uses_own_key", "am_entity_uses", ["own_key", "source_id"])
    op.create_index("ix_am_entity_uses_source_id", "am_entity_uses", ["source_id"])
    op.create_table(
        "am_fact_entities",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("entity_num", Int64(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("time", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["entity_num"], ["am_entities.num"]),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("fact_num", "entity_num"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "am_fact_entities_by_time", "am_fact_entities", ["entity_num", "time", "fact_num"]
    )
    op.create_table(
        "am_fact_tags",
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("tag", TEXT, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("time", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("fact_num", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index("am_fact_tags_by_time", "am_fact_tags", ["key", "time", "fact_num"])
    op.create_table(
        "am_feedback",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("search_id", TEXT, nullable=False),
        sa.Column("helpful", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_feedback_fact_num", "am_feedback", ["fact_num"])
    op.create_table(
        "am_handoffs",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("short_id", TEXT, nullable=False),
        sa.Column("session_num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("from_actor", TEXT, nullable=False),
        sa.Column("to_actor", TEXT, nullable=False),
        sa.Column("from_agent", TEXT, nullable=True),
        sa.Column("from_profile", TEXT, nullable=True),
        sa.Column("to_agent", TEXT, nullable=True),
        sa.Column("to_profile", TEXT, nullable=True),
        sa.Column("focus", TEXT, nullable=True),
        sa.Column("done_when", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("behaviors", TEXT, nullable=True),
        sa.Column("upstream_task_id", TEXT, nullable=True),
        sa.Column("upstream_board_id", TEXT, nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("claim_id", TEXT, nullable=True),
        sa.Column("held_by", TEXT, nullable=True),
        sa.Column("attempt_count", sa.Integer(), nullable=False),
        sa.Column("accepted_at", Int64(), nullable=True),
        sa.Column("completed_at", Int64(), nullable=True),
        sa.Column("result_fact_id", TEXT, nullable=True),
        sa.Column("outcome", TEXT, nullable=True),
        sa.Column("returned_at", Int64(), nullable=True),
        sa.Column("last_heartbeat_at", Int64(), nullable=True),
        sa.Column("heartbeat_count", sa.Integer(), nullable=False),
        sa.Column("priority", TEXT, nullable=False),
        sa.Column("due_at", Int64(), nullable=True),
        sa.Column("template", TEXT, nullable=True),
        sa.Column("offer_num", Int64(), nullable=False),
        sa.Column("offered_at", Int64(), nullable=False),
        sa.Column("changed_by", TEXT, nullable=True),
        sa.Column("ended_as", TEXT, nullable=True),
        sa.Column("verdict", TEXT, nullable=True),
        sa.Column("verdict_fact_id", TEXT, nullable=True),
        sa.Column("judged_by", TEXT, nullable=True),
        sa.Column("judged_at", Int64(), nullable=True),
        sa.Column("remark", TEXT, nullable=True),
        sa.Column("remark_fact_id", TEXT, nullable=True),
        sa.Column("remarked_at", Int64(), nullable=True),
        sa.ForeignKeyConstraint(["session_num"], ["am_sessions.num"]),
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
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.ForeignKeyConstraint(["session_num"], ["am_sessions.num"]),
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
        "am_publish_requests",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("fact_num"),
    )
    op.create_table(
        "am_relations",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("origin_num", Int64(), nullable=False),
        sa.Column("relation_type", TEXT, nullable=False),
        sa.Column("target_num", Int64(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("evidence", TEXT, nullable=True),
        sa.Column("created_at", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["origin_num"], ["am_entities.num"]),
        sa.ForeignKeyConstraint(["target_num"], ["am_entities.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_relations_origin_num", "am_relations", ["origin_num"])
    op.create_index("ix_am_relations_target_num", "am_relations", ["target_num"])
    op.create_table(
        "am_revisions",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("before", TEXT, nullable=False),
        sa.Column("after", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_revisions_fact_num", "am_revisions", ["fact_num"])
    op.create_table(
        "am_settled",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("queue", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_settled_fact_num", "am_settled", ["fact_num"])
    op.create_table(
        "am_vectors",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("digest", Int64(), nullable=False),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
        sa.UniqueConstraint("fact_num"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "am_votes",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("voter", TEXT, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("helpful", sa.Integer(), nullable=False),
        sa.Column("harmful", sa.Integer(), nullable=False),
        sa.Column("reason", TEXT, nullable=True),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_votes_fact_num", "am_votes", ["fact_num"])
    op.create_table(
        "am_handoff_events",
        sa.Column("num", Int64(), nullable=False),
        sa.Column("handoff_num", Int64(), nullable=False),
        sa.Column("fact_num", Int64(), nullable=True),
        sa.Column("to_actor", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["fact_num"], ["am_facts.num"]),
        sa.ForeignKeyConstraint(["handoff_num"], ["am_handoffs.num"]),
        sa.PrimaryKeyConstraint("num"),
    )
    op.create_index("ix_am_handoff_events_handoff_num", "am_handoff_events", ["handoff_num"])
    _create_postings()


def _create_postings() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.create_table(
            "am_postings",
            sa.Column("term", TEXT, nullable=False),
            sa.Column("doc", Int64(), nullable=False),
        )
        op.create_index("am_postings_by_term", "am_postings", ["term", "doc"])
        op.create_index("am_postings_by_doc", "am_postings", ["doc"])
        return
    # The analyzer has already made the terms, so FTS5 only has to split them at spaces.
    op.execute(
        "CREATE VIRTUAL TABLE am_terms USING fts5"
        "(terms, columnsize=0, tokenize=\"ascii tokenchars '-_./:@+#|'\")"
    )
    op.execute("CREATE VIRTUAL TABLE am_postings USING fts5vocab(am_terms, instance)")
