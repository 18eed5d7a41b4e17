"""What came from which folder, file and section. No fact's text is kept here."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class WikiFolderRow(SQLModel, table=True):
    __tablename__ = "am_wiki_folders"

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    path: str
    """Where it was last read, percent-encoded."""
    repository: str | None
    """Its repository and its place there, which worktrees and clones share."""


class WikiPageRow(SQLModel, table=True):
    __tablename__ = "am_wiki_pages"

    folder_num: int = Field(primary_key=True, sa_type=Int64)
    path: str = Field(primary_key=True)
    digest: str | None
    """Of the file. It is set last, so that an interrupted ingest is taken up again."""
    entity: str
    entity_type: str | None
    tags: str | None
    """With the type, what the page last gave its entity. A JSON list, unless there are none."""
    title: str | None
    """None if an earlier release read it, which found less in it."""
    status: str | None
    """A decision record's, or "" if it states none. None for other pages."""
    named: bool | None
    """Git ignores it, but it was asked for by name."""


class WikiSectionRow(SQLModel, table=True):
    __tablename__ = "am_wiki_sections"
    __table_args__ = (
        Index("am_wiki_sections_by_page", "folder_num", "path"),
        Index("am_wiki_sections_by_fact", "fact_num", "left_at"),
    )

    num: int = Field(primary_key=True, sa_type=Int64)
    folder_num: int = Field(sa_type=Int64)
    path: str
    anchor: str
    entity: str
    fact_type: str
    observed_at: int | None = Field(sa_type=Int64)
    digest: int = Field(sa_type=Int64)
    """With the columns above, what the page last said. The fact may have been changed since."""
    fact_num: int = Field(sa_type=Int64)
    owned: bool
    """False if someone had stated the fact before any page did."""
    left_at: int | None = Field(sa_type=Int64)
    """When the section vanished. The row stays, in case it comes back."""
    heading: str | None
    """None if an earlier release read it, which made one fact of a whole section."""
    retired_at: int | None = Field(sa_type=Int64)
    """When its fact was retired for its decision record's status."""


class WikiLinkRow(SQLModel, table=True):
    __tablename__ = "am_wiki_links"
    __table_args__ = (Index("am_wiki_links_by_page", "folder_num", "path"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    folder_num: int = Field(sa_type=Int64)
    path: str
    origin: str
    relation_type: str
    target: str
    relation_num: int | None = Field(index=True, sa_type=Int64)
    """None while it waits for its target to exist."""
    owned: bool


folders = table_of(
    WikiFolderRow, Export.IN_RECORDS, Purge.REDACT, prose="path repository", record_key=("path",)
)
pages = table_of(
    WikiPageRow,
    Export.IN_RECORDS,
    Purge.REDACT,
    prose="path entity entity_type tags title status",
    not_prose="digest",
)
sections = table_of(
    WikiSectionRow,
    Export.IN_RECORDS,
    Purge.REDACT,
    prose="path anchor entity heading",
    not_prose="fact_type",
)
links = table_of(
    WikiLinkRow, Export.IN_RECORDS, Purge.REDACT, prose="path origin relation_type target"
)
