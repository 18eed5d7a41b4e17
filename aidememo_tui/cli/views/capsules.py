"""Capsules."""

from collections.abc import Sequence

from aidememo_store.base.text import one_line
from aidememo_store.memory.facts.values import Fact
from aidememo_tui.cli.output import MARKDOWN, Column, Styled, print_fields, print_table, text_of
from aidememo_tui.cli.views.cells import listed_id
from aidememo_tui.cli.views.facts import content_cell

_COLUMNS = (
    Column("ID", "id"),
    Column("Kind"),
    Column("Capsule", wraps=True),
    Column("Domains", "muted", from_width=100),
    Column("Citation", "muted", from_width=120),
)


def print_capsules(capsules: Sequence[Fact], when_empty: str) -> None:
    rows = [
        (
            listed_id(capsule.id),
            capsule.kind or "",
            f"{capsule.title}: {one_line(capsule.content, 200)}",
            ", ".join((capsule.capsule or {}).get("domains", ())),
            capsule.source or "",
        )
        for capsule in capsules
    ]
    print_table(_COLUMNS, rows, when_empty)


def print_capsule(capsule: Fact) -> None:
    parts, votes = capsule.capsule or {}, f"{capsule.helpful} helpful, {capsule.harmful} harmful"
    print_fields(
        {
            "ID": Styled(capsule.id, "id"),
            "Title": Styled(capsule.title or "", "heading"),
            "Body": Styled(text_of(content_cell(capsule)), MARKDOWN),
            "Kind": capsule.kind,
            "Scope": parts.get("scope"),
            "Workspace": parts.get("workspace"),
            "Project": parts.get("project"),
            "Domains": ", ".join(parts.get("domains", ())),
            "Tags": ", ".join(capsule.tags),
            "Citation": capsule.source,
            "Refs": ", ".join(parts.get("refs", ())),
            "Verified by": parts.get("verified_by"),
            "Visibility": capsule.visibility.value,
            "Confidence": f"{capsule.confidence:.2f}",
            "Votes": votes if capsule.helpful or capsule.harmful else None,
            "Decay": f"{capsule.decay_score:.1f}" if capsule.decay else None,
            "Superseded by": capsule.superseded_by,
        }
    )
