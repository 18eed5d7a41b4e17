from sqlalchemy import Double, Index, func, literal_column
from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class FactRow(SQLModel, table=True):
    __tablename__ = "am_facts"
    __table_args__ = (
        Index("am_facts_by_source", "source_id", "time"),
        Index("am_facts_by_time", "time"),
    )

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    short_id: str = Field(index=True)
    source_id: str
    session_num: int | None = Field(sa_type=Int64)
    """The session that first held it, which gives it its neighbours in search."""
    fact_type: str
    confidence: float = Field(sa_type=Double)
    relevance: float = Field(sa_type=Double)
    """Search feedback, from 0 to 1."""
    term_count: int
    time: int = Field(sa_type=Int64)
    """`observed_at`, else `created_at`."""
    created_at: int = Field(sa_type=Int64)
    updated_at: int = Field(sa_type=Int64)
    observed_at: int | None = Field(sa_type=Int64)
    superseded_at: int | None = Field(sa_type=Int64)
    archived_at: int | None = Field(sa_type=Int64)
    deleted_at: int | None = Field(sa_type=Int64)
    """Since when it is in the bin, or purged."""
    purged_at: int | None = Field(sa_type=Int64)
    """The row is then a tombstone: it has no text, but keeps the text's digest."""
    superseded_by: str | None
    pinned: bool
    revision: int
    actor_id: str | None
    readers: str | None
    """Of a private or shared fact, as `in_lines` gives them. They never change."""
    user_id: str | None
    kind: str | None
    helpful: int | None
    harmful: int | None
    effectiveness: float | None = Field(sa_type=Double)
    """These three follow its votes, and are NULL without any."""
    decay: int | None
    """In tenths."""
    source: str | None
    digest: int = Field(index=True, sa_type=Int64)
    """64 bits of a hash of the source, title and content. Equal digests still compare the text."""
    title: str | None
    """A fact with one is a capsule."""
    facets: str | None
    """What filters look for in `capsule`, as `in_lines` gives it."""
    capsule: str | None
    extra: str | None
    """This and `capsule` are JSON. It holds the fact's metadata."""
    content: str
    editors: str | None
    """Derived from its revisions, as `in_lines` gives them."""
    code: str | None
    """JSON: the commit, the branch and the code that it cites."""
    heading: str | None
    """The title and the headings above it on the page that it was read from."""


class ConfidantRow(SQLModel, table=True):
    """Derived: an actor who can read, or once could, some private or shared fact."""

    __tablename__ = "am_confidants"

    actor_id: str = Field(primary_key=True)


class FactEntityRow(SQLModel, table=True):
    __tablename__ = "am_fact_entities"
    __table_args__ = (
        Index("am_fact_entities_by_time", "entity_num", "time", "fact_num"),
        {"sqlite_with_rowid": False},
    )

    fact_num: int = Field(primary_key=True, foreign_key="am_facts.num", sa_type=Int64)
    entity_num: int = Field(primary_key=True, foreign_key="am_entities.num", sa_type=Int64)
    position: int
    time: int = Field(sa_type=Int64)
    """The fact's, so that an entity's newest facts are found without reading the others."""


class FactTagRow(SQLModel, table=True):
    __tablename__ = "am_fact_tags"
    __table_args__ = (
        Index("am_fact_tags_by_time", "key", "time", "fact_num"),
        {"sqlite_with_rowid": False},
    )

    fact_num: int = Field(primary_key=True, foreign_key="am_facts.num", sa_type=Int64)
    key: str = Field(primary_key=True)
    """The tag, case-folded."""
    tag: str
    position: int
    time: int = Field(sa_type=Int64)


class CountRow(SQLModel, table=True):
    """Derived: how many facts outside the bin are alike in these ways."""

    __tablename__ = "am_counts"
    __table_args__ = ({"sqlite_with_rowid": False},)

    holder_num: int = Field(primary_key=True, sa_type=Int64)
    """An entity or a session, or 0 for the rows that count every fact."""
    source_id: str = Field(primary_key=True)
    fact_type: str = Field(primary_key=True)
    superseded: bool = Field(primary_key=True)
    archived: bool = Field(primary_key=True)
    readers: str | None
    readers_key: str = Field(primary_key=True)
    """A digest of `readers`, or "", since a key can be neither NULL nor long."""
    count: int


class OccurrenceRow(SQLModel, table=True):
    """One writing of a fact's text. Who wrote it and when is in the change of the same number."""

    __tablename__ = "am_occurrences"
    __table_args__ = ({"sqlite_with_rowid": False},)

    fact_num: int = Field(primary_key=True, foreign_key="am_facts.num", sa_type=Int64)
    num: int = Field(primary_key=True, sa_type=Int64)
    session_num: int | None = Field(foreign_key="am_sessions.num", sa_type=Int64)
    observed_at: int | None = Field(sa_type=Int64)


class RevisionRow(SQLModel, table=True):
    """What the change of the same number did to a fact."""

    __tablename__ = "am_revisions"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(foreign_key="am_facts.num", index=True, sa_type=Int64)
    id: str
    """The same in every store that it reaches. It sorts after those that its author had seen."""
    before: str
    """JSON: the whole state."""
    after: str
    """JSON: the parts that were set."""


class ConflictRow(SQLModel, table=True):
    """Derived from a fact's revisions, so that Review need not read them all."""

    __tablename__ = "am_conflicts"

    fact_num: int = Field(primary_key=True, foreign_key="am_facts.num", sa_type=Int64)


class FeedbackRow(SQLModel, table=True):
    """Whether a fact helped in one search. Who and when is in the change of the same number."""

    __tablename__ = "am_feedback"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(foreign_key="am_facts.num", index=True, sa_type=Int64)
    search_id: str
    helpful: bool


facts = table_of(
    FactRow,
    Export.IN_RECORDS,
    Purge.WHOLE_FACT,
    prose="content title source user_id facets capsule extra code heading",
    not_prose="fact_type superseded_by kind editors",
    noun="",
    with_global=True,
)
confidants = table_of(ConfidantRow, Export.DERIVED, Purge.KEEP)
fact_entities = table_of(FactEntityRow, Export.IN_RECORDS, Purge.WITH_FACT)
fact_tags = table_of(FactTagRow, Export.IN_RECORDS, Purge.WHOLE_FACT, prose="key tag", noun="")
counts = table_of(
    CountRow, Export.DERIVED, Purge.KEEP, not_prose="fact_type readers_key", with_global=True
)
occurrences = table_of(OccurrenceRow, Export.IN_RECORDS, Purge.KEEP)
revisions = table_of(
    RevisionRow,
    Export.IN_RECORDS,
    Purge.WHOLE_FACT,
    prose="before after",
    noun="earlier fact version",
)
conflicts = table_of(ConflictRow, Export.DERIVED, Purge.WITH_FACT)
feedback = table_of(
    FeedbackRow,
    RowExport(("fact_num", "search_id"), ChangeKind.FEEDBACK, may_lack_fact=True),
    Purge.REDACT,
    prose="search_id",
)

# Partial, so that the many facts which they leave out cost a write nothing.
_in_a_session = occurrences.c.session_num.is_not(None)
Index("am_occurrences_by_session", *occurrences.c["session_num", "num"], sqlite_where=_in_a_session)
_is_pinned = facts.c.pinned.is_(True)
Index("am_facts_pinned", facts.c.time, sqlite_where=_is_pinned)
_not_a_note = facts.c.fact_type != "note"
Index("am_facts_by_type", *facts.c["fact_type", "time", "source_id"], sqlite_where=_not_a_note)
_is_deleted = facts.c.deleted_at.is_not(None)
Index("am_facts_deleted", facts.c.time, sqlite_where=_is_deleted)
is_capsule = facts.c.title.is_not(None)
Index("am_facts_capsules", facts.c.time, sqlite_where=is_capsule)
is_from_page = facts.c.heading.is_not(None) & func.coalesce(facts.c.source, "").like("%#%")
"""As `Fact.is_from_page`."""
is_voted = facts.c.effectiveness.is_not(None)
Index("am_facts_voted", facts.c.effectiveness, sqlite_where=is_voted)
_is_quoted = facts.c.source.is_not(None) & facts.c.session_num.is_(None)
Index("am_facts_quoted", facts.c.source_id, sqlite_where=_is_quoted)
successions = facts.c.superseded_by.is_not(None)
Index("am_facts_by_successor", facts.c.superseded_by, sqlite_where=successions)
is_confident = facts.c.confidence > literal_column("0.5")
across_sources = facts.c.id != literal_column("''")
"""Always true. Only a statement that says so can use an index that holds every source's facts,
which the planner would otherwise walk for a small source too."""
for _name, _keys, _rows in (
    ("confident", (), is_confident),
    *(
        (f"by_{key.name}", (key,), key.is_not(None))
        for key in facts.c["actor_id", "user_id", "kind"]
    ),
):
    Index(f"am_facts_{_name}", facts.c.source_id, *_keys, facts.c.time, sqlite_where=_rows)
    Index(f"am_facts_{_name}_anywhere", *_keys, facts.c.time, sqlite_where=_rows & across_sources)
