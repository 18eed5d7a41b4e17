"""Finds a record by its id, a unique prefix of it, or the short id that lists show."""

import re
from dataclasses import dataclass

from sqlalchemy import ClauseElement, Table, bindparam, select, true

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import SHORT_LENGTH, ULID_LENGTH
from aidememo_store.base.text import quoted
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import aliases, given_ids
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible

_PART_OF_ULID = re.compile(f"[0-9A-HJKMNP-TV-Z]{{4,{ULID_LENGTH}}}")
_CANDIDATES_NAMED = 3


@prepared
def _candidates(table: Table, view: View, gone: str | None) -> ClauseElement:
    matches = (
        table.c.id.between(bindparam("lowest"), bindparam("highest")),
        table.c.short_id == bindparam("short"),
    )
    # As subqueries each uses its own index; joined by OR, the source's index would be scanned.
    by_prefix, by_short_id = (select(table.c.num).where(match) for match in matches)
    by_alias = select(aliases.c.num).where(aliases.c.id == bindparam("whole"))
    return (
        select(table.c.num, table.c.id)
        .where(table.c.num.in_(by_prefix.union_all(by_short_id, by_alias)))
        .where(visible(table, view, by_key=True))
        .where(table.c[gone].is_(None) if gone else true())
        .order_by(table.c.num)
        .limit(_CANDIDATES_NAMED)
    )


@dataclass(frozen=True)
class IdLookup:
    table: Table
    kind: str
    prefix: str = ""
    gone: str | None = None
    """A column that, once set, hides its record."""

    def num(self, tx: Transaction, view: View, reference: str, also_given: bool = True) -> int:
        part = reference.strip().upper().removeprefix(self.prefix.upper()).lstrip("….")
        if not _PART_OF_ULID.fullmatch(part):
            # Session and handoff ids are names in AideMemo's contract, so a bad one is only absent.
            refusal = NotFound if self.prefix else InvalidInput
            raise refusal(f"{quoted(reference)} is not a {self.kind} id")
        rows = tx.rows(
            _candidates(self.table, view, self.gone),
            lowest=self.prefix + part.ljust(ULID_LENGTH, "0"),
            highest=self.prefix + part.ljust(ULID_LENGTH, "Z"),
            whole=part,
            short=part if len(part) == SHORT_LENGTH else "",
        )
        if not rows and also_given and (meant := self._given(tx, view, self.prefix + part)):
            return self.num(tx, view, meant, also_given=False)
        if not rows:
            where = f" in source {quoted(view.source_id)}" if view.source_id else ""
            raise NotFound(f"no {self.kind} {quoted(reference)}{where}")
        if len(rows) > 1:
            examples = ", ".join(found_id for _, found_id in rows)
            raise InvalidInput(f"{quoted(reference)} fits several {self.kind}s, such as {examples}")
        [(num, _)] = rows
        return int(num)

    def _given(self, tx: Transaction, view: View, given_id: str) -> str | None:
        """Our id for a record that a member sent to this server under an id of its own."""
        meant = select(given_ids.c.id).filter_by(kind=self.kind, given_id=given_id)
        return next(iter(tx.column(meant.where(visible(given_ids, view)))), None)
