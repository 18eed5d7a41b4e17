"""Steps of the second format. They use no store code, since that moves on."""

import json
from itertools import groupby
from operator import itemgetter

import sqlalchemy as sa
from alembic import op

_TEXT = sa.String().with_variant(sa.Text(collation="C"), "postgresql")
_WORDS = "content", "title"

_REWORDINGS = """
SELECT r.fact_num, f.actor_id, coalesce(c.person, c.actor_id), r."before", r."after"
FROM am_revisions r JOIN am_changes c ON c.seq = r.num JOIN am_facts f ON f.num = r.fact_num
WHERE r."after" LIKE '%"content"%' OR r."after" LIKE '%"title"%'
ORDER BY r.fact_num, r.id
"""
_ONE_CRITIC = """
UPDATE am_facts SET effectiveness = -0.5 WHERE effectiveness < -0.5 AND (
    SELECT min(v.voter) = max(v.voter)
        AND min(v.voter) NOT IN ('(carried over)', coalesce(am_facts.actor_id, ''))
    FROM am_votes v
    WHERE v.fact_num = am_facts.num AND v.harmful > 0 AND v.id > coalesce(
        (SELECT max(r.id) FROM am_votes r WHERE r.fact_num = am_facts.num AND r.voter = ''), ''
    )
)
"""


def name_the_editors() -> None:
    """Each fact lists the others who changed its words, as its revisions tell."""
    op.add_column("am_facts", sa.Column("editors", _TEXT, nullable=True))
    connection = op.get_bind()
    naming = sa.text("UPDATE am_facts SET editors = :editors WHERE num = :num")
    for num, history in groupby(connection.execute(sa.text(_REWORDINGS)).all(), itemgetter(0)):
        credited: dict[tuple[str | None, ...], set[str]] = {}
        editors, present = set[str](), dict[str, str | None]()
        for _, author, who, *states in history:
            before, after = map(json.loads, states)
            built_on = credited.setdefault(tuple(map(before.get, _WORDS)), editors)
            present = (present or before) | after
            its_editors = built_on if who == author else built_on | {who or "someone"}
            editors = credited.setdefault(tuple(map(present.get, _WORDS)), its_editors)
        if editors:
            lines = "\n".join(["", *sorted(editors), ""])
            connection.execute(naming, {"num": num, "editors": lines})


def limit_one_critic() -> None:
    """One voter no longer discredits another's fact, and a vote keeps those that it replaces."""
    op.add_column("am_votes", sa.Column("earlier", _TEXT, nullable=True))
    op.execute(_ONE_CRITIC)


def let_progress_go_back() -> None:
    op.add_column("am_checkpoints", sa.Column("reopened", _TEXT, nullable=True))
