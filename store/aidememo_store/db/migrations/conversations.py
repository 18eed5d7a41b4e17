"""The step of the second format that adds agents' conversations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.migrations.versions.v0001_first_format import TEXT
from aidememo_store.db.tables import Int64


def add_conversations() -> None:
    op.create_table(
        "am_conversations",
        sa.Column("num", Int64(), primary_key=True),
        sa.Column("id", TEXT, nullable=False, unique=True),
        sa.Column("short_id", TEXT, nullable=False, index=True),
        *_required(TEXT, "source_id", "client"),
        sa.Column("citation", TEXT, nullable=False, index=True),
        *_required(TEXT, "title", "folder"),
        sa.Column("other_folders", TEXT),
        sa.Column("branch", TEXT),
        sa.Column("parent_id", TEXT),
        *_required(sa.Boolean(), "is_subagent", "is_purged"),
        sa.Column("shared_turns", TEXT),
        *_required(Int64(), "started_at", "active_at"),
        *_required(sa.Integer(), "turn_count"),
        sa.Column("forgotten_at", Int64()),
        sa.Index("am_conversations_by_source", "source_id", "active_at"),
    )
    op.create_table(
        "am_turns",
        sa.Column("num", Int64(), primary_key=True),
        sa.Column("id", TEXT, nullable=False, unique=True),
        sa.Column("short_id", TEXT, nullable=False, index=True),
        *_required(Int64(), "conversation_num"),
        *_required(sa.Integer(), "position"),
        *_required(Int64(), "at"),
        sa.Column("changed", Int64(), nullable=False, index=True),
        *_required(sa.Integer(), "term_count", "step_count"),
        sa.Column("forgotten_at", Int64()),
        sa.Column("files", TEXT),
        *_required(TEXT, "prompt", "steps"),
        sa.Index("am_turns_by_conversation", "conversation_num", "position"),
    )
    op.create_table(
        "am_transcripts",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("client", TEXT, nullable=False, index=True),
        *_required(TEXT, "path", "part", "folder", "stamp", "conversation_id"),
        *_required(sa.Boolean(), "is_left_out"),
        *_required(Int64(), "resume_at"),
        sa.Column("resume_turn", TEXT),
    )
    op.create_table(
        "am_memory_notes",
        sa.Column("id", TEXT, primary_key=True),
        *_required(TEXT, "folder", "fact_id"),
        *_required(Int64(), "digest"),
        *_required(sa.Boolean(), "owned"),
    )
    # A server keeps no conversations, so it needs no index of them.
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE am_terms_of_turns USING fts5"
            "(terms, columnsize=0, tokenize=\"ascii tokenchars '-_./:@+#|'\")"
        )
        op.execute(
            "CREATE VIRTUAL TABLE am_postings_of_turns USING fts5vocab(am_terms_of_turns, instance)"
        )


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
