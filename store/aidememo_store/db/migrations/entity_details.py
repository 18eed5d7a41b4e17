"""Format 2's step for entities: each summary, type, tag and alias goes to the source that wrote it.

Format 1 kept one description for all sources, and a journal of what each change overwrote. This
replays the journal, so a source also gets back a summary that another had written over.
"""

import json
from collections import defaultdict
from typing import Any, NamedTuple

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.migrations.versions.v0001_first_format import TEXT
from aidememo_store.db.tables import Int64

Json = dict[str, Any]
Slot = tuple[str, str]
"""A field and a key."""
Said = dict[Slot, tuple[str | None, int]]
"""For each slot, a value and when it was written."""
BySource = defaultdict[str, Said]

_SINGLE = "entity_type", "summary", "source_page"
_MOVED_COLUMNS = *_SINGLE, "tags", "summary_updated_at", "updated_at"


class Entry(NamedTuple):
    """A change to an entity, with what the journal kept of it."""

    seq: int
    at: int
    source_id: str
    action: str
    before: Json


def move_descriptions_to_sources() -> None:
    details = op.create_table(
        "am_entity_details",
        sa.Column("entity_num", Int64(), nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("field", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.ForeignKeyConstraint(["entity_num"], ["am_entities.num"]),
        sa.PrimaryKeyConstraint("entity_num", "source_id", "field", "key"),
    )
    op.create_index("am_entity_details_by_key", "am_entity_details", ["field", "key"])
    if rows := _Replay().details():
        op.bulk_insert(details, rows)
    _run("UPDATE am_entity_uses SET own_key = NULL WHERE own_name IS NULL")
    _run("""DELETE FROM am_entity_names WHERE name !=
        (SELECT name FROM am_entities WHERE num = entity_num)""")
    for column in _MOVED_COLUMNS:
        op.drop_column("am_entities", column)


def _run(sql: str, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(sql), values)


def _slots(description: Json) -> dict[Slot, str]:
    tags = description.get("tags") or []
    single = {(field, ""): description.get(field) for field in _SINGLE}
    slots = single | {("tag", tag.casefold()): tag for tag in _unpacked(tags)}
    return {
        slot: value
        for slot, value in slots.items()
        if value and (slot[0], value) != ("entity_type", "unknown")
    }


def _unpacked(tags: str | list[str]) -> list[str]:
    return json.loads(tags) if isinstance(tags, str) else tags


def _description(said: BySource, source_id: str) -> Json:
    """As the source reads it, in the shape that the journal keeps."""
    values = {slot: value for slot, (value, _) in (said[""] | said[source_id]).items() if value}
    lists = {"tag": "tags", "alias": "aliases", "former_name": "former_names"}
    return {
        **{field: values.get((field, "")) for field in _SINGLE},
        "entity_type": values.get(("entity_type", ""), "unknown"),
        **{name: [v for slot, v in values.items() if slot[0] == f] for f, name in lists.items()},
    }


class _Replay:
    def __init__(self) -> None:
        self._add_the_uses_that_relations_imply()
        self._entities = {
            row["num"]: dict(row) for row in _run("SELECT * FROM am_entities").mappings()
        }
        self._users = defaultdict[int, list[str]](list)
        self._kept_keys = defaultdict[int, list[tuple[str, str]]](list)
        for num, source_id, own_name, own_key in _run(
            "SELECT entity_num, source_id, own_name, own_key FROM am_entity_uses"
        ):
            self._users[num].append(source_id)
            if own_key and not own_name:
                self._kept_keys[num].append((source_id, own_key))
        self._names = defaultdict[int, list[str]](list)
        # In the order that they were given, where the database can tell.
        order = "rowid" if op.get_bind().dialect.name == "sqlite" else "ctid"
        for num, name in _run(f"SELECT entity_num, name FROM am_entity_names ORDER BY {order}"):
            self._names[num].append(name)
        self._log = defaultdict[int, list[Entry]](list)
        for num, *change, before in _run(
            """SELECT c.num, seq, at, source_id, action, before FROM am_changes c
            LEFT JOIN am_graph_revisions r ON r.num = seq WHERE kind = 'entity' ORDER BY seq"""
        ):
            self._log[num].append(Entry._make([*change, json.loads(before or "{}")]))

    @staticmethod
    def _add_the_uses_that_relations_imply() -> None:
        for end in ("origin_num", "target_num"):
            _run(f"""INSERT INTO am_entity_uses (entity_num, source_id, readers)
                SELECT DISTINCT {end}, r.source_id, (SELECT readers FROM am_entity_uses
                    WHERE entity_num = {end} ORDER BY readers IS NOT NULL LIMIT 1)
                FROM am_relations r WHERE NOT EXISTS (SELECT 1 FROM am_entity_uses u
                    WHERE u.entity_num = {end} AND u.source_id = r.source_id)""")

    def details(self) -> list[Json]:
        said = {num: self._described(num, entity) for num, entity in self._entities.items()}
        for num, by_source in said.items():
            self._add_aliases(num, by_source)
            if (at := self._entities[num]["updated_at"]) > self._entities[num]["created_at"]:
                for source_id in self._users[num]:
                    by_source[source_id]["added", ""] = "yes", at
        for num, entries in list(self._log.items()):
            for entry in (one for one in entries if one.action == "delete"):
                self._convert_deletion(num, entry, said)
        rows = []
        for num, by_source in said.items():
            places = {slot: place for place, slot in enumerate(_slots(self._entities[num]))}
            for source_id, slots in by_source.items():
                is_there = source_id in ("", *self._users[num])
                for (field, key), (value, at) in slots.items():
                    position = places.get((field, key), len(places)) if field == "tag" else 0
                    value = value if is_there or field == "deleted" else None
                    named = {"entity_num": num, "source_id": source_id, "field": field, "key": key}
                    rows.append(named | {"value": value, "position": position, "at": at})
        return rows

    def _writers(self, num: int, source_id: str) -> list[str]:
        """A change without a source is of no source only where the entity is too."""
        users = self._users[num]
        return [source_id] if source_id or "" in users or not users else users

    def _described(self, num: int, final: Json, heir: int | None = None) -> BySource:
        """Who wrote each part of an entity's description. `heir` is what it was merged into."""
        holder, state, steps = heir or num, _slots(final), []
        for entry in reversed(self._log[num]):
            if entry.action == "describe" and entry.before:
                steps.append((entry, _slots(entry.before), state))
                state = steps[-1][1]
            elif entry.action == "merge":
                gone = _slots(entry.before)
                steps.append((entry, {}, gone))
                # A summary or a page that equals the other's was taken from it.
                is_prose = {"summary", "source_page"}.__contains__
                state = {s: v for s, v in state.items() if not is_prose(s[0]) or gone.get(s) != v}
        said: BySource = defaultdict(dict)
        first = self._log[num][0] if self._log[num] else None
        is_by_one = first is not None and first.source_id in self._users[holder]
        for source_id in self._writers(holder, first.source_id if first and is_by_one else ""):
            at = final.get("created_at", 0)
            said[source_id] = {slot: (value, at) for slot, value in state.items()}
        for entry, before, after in reversed(steps):
            if entry.action == "describe":
                self._replay(holder, entry, before, after, said)
            elif "num" in entry.before:
                for source_id, slots in self._described(
                    entry.before["num"], entry.before, holder
                ).items():
                    said[source_id] = slots | {s: v for s, v in said[source_id].items() if v[0]}
        self._date_as_stored(final, said)
        return said

    def _replay(
        self,
        num: int,
        entry: Entry,
        before: dict[Slot, str],
        after: dict[Slot, str],
        said: BySource,
    ) -> None:
        """Also rewrites the journal, which showed each source what it overwrote of another's."""
        writers = self._writers(num, entry.source_id)
        if entry.source_id:
            _rewrite(entry, _description(said, entry.source_id))
        at = max([entry.at, *(at + 1 for slots in said.values() for _, at in slots.values())])
        for slot in [slot for slot in before | after if before.get(slot) != after.get(slot)]:
            for others in () if entry.source_id else said.values():
                others.pop(slot, None)
            for source_id in writers:
                said[source_id][slot] = after.get(slot), at

    @staticmethod
    def _date_as_stored(final: Json, said: BySource) -> None:
        """What all sources read stays the latest, and its summary keeps its time."""
        for slot, value in _slots(final).items():
            holding = [slots for slots in said.values() if slot in slots]
            at = max((slots[slot][1] for slots in holding), default=0)
            at = (slot[0] == "summary" and final.get("summary_updated_at")) or at
            for slots in holding:
                mine, written = slots[slot]
                slots[slot] = mine, at if mine == value else min(written, at - 1)

    def _add_aliases(self, num: int, said: BySource) -> None:
        """The log says which sources gave aliases, and in what order, but not which."""
        entity, log = self._entities[num], self._log[num]
        others = [name for name in self._names[num] if name != entity["name"]]
        formers = {
            e.before["name"]: e.at
            for e in log
            if e.action in ("rename", "merge") and "name" in e.before
        }
        given = [entry for entry in self._merged_log(num) if entry.action == "alias"]
        aliases = [name for name in others if name not in formers]
        origin = Entry(0, entity["created_at"], log[0].source_id if log else "", "add", {})
        # Those that came with an import are the first, and have no entry of their own.
        given = [origin] * (len(aliases) - len(given)) + given
        for name, entry in zip(aliases, given, strict=False):
            for source_id in self._writers(num, entry.source_id):
                said[source_id]["alias", name.casefold()] = name, entry.at
        for name in set(others).intersection(formers):
            for source_id in self._users[num]:
                said[source_id]["former_name", name.casefold()] = name, formers[name]
                said[source_id]["named", ""] = "yes", max(formers.values())
        for source_id, key in self._kept_keys[num]:
            if key != entity["name"].casefold():
                said[source_id].setdefault(("alias", key), (key, entity["updated_at"]))

    def _merged_log(self, num: int) -> list[Entry]:
        merges = (
            e.before["num"] for e in self._log[num] if e.action == "merge" and "num" in e.before
        )
        return sorted(
            [*self._log[num], *(e for gone in merges for e in self._merged_log(gone))],
            key=lambda e: e.seq,
        )

    def _convert_deletion(self, num: int, entry: Entry, said: dict[int, BySource]) -> None:
        """The journal now keeps what was taken by source, and the entity's row outlasts it."""
        old = entry.before
        entity, sources = old["entity"], {}
        aliases = [row["name"] for row in old["names"] if row["name"] != entity["name"]]
        if num not in said and self._put_back(entity):
            said[num] = self._described(num, entity)
        for use in old["uses"]:
            source_id = use["source_id"]
            described = said.get(num) or self._described(num, entity)
            description = _description(described, source_id)
            sources[source_id] = {
                "description": description | {"aliases": description["aliases"] or aliases},
                "readers": use["readers"],
                # Restoring takes only those whose fact is in the source.
                "links": [(link["fact_num"], link["position"]) for link in old["links"]],
                "relations": [row for row in old["relations"] if row["source_id"] == source_id],
            }
            if num in said and source_id not in self._users[num] and use["readers"] is None:
                at = (
                    max(
                        [
                            entry.at,
                            entity["updated_at"],
                            *(at for _, at in said[num][source_id].values()),
                        ]
                    )
                    + 1
                )
                slots = (
                    *said[num][source_id],
                    *_slots(entity),
                    *(("alias", a.casefold()) for a in aliases),
                )
                said[num][source_id] = dict.fromkeys(slots, (None, at))
                said[num][source_id]["deleted", ""] = "yes", at
        _rewrite(entry, {"name": old["name"], "sources": sources})

    def _put_back(self, entity: Json) -> bool:
        """The row of a deleted entity, unless its name has been given to another."""
        key = entity["name"].casefold()
        if _run("SELECT 1 FROM am_entity_names WHERE key = :key", key=key).first():
            return False
        _run(
            """INSERT INTO am_entities (num, id, name, entity_type, created_at, updated_at)
            VALUES (:num, :id, :name, '', :created_at, :updated_at)""",
            **entity,
        )
        _run(
            "INSERT INTO am_entity_names (key, name, entity_num) VALUES (:key, :name, :num)",
            key=key,
            **entity,
        )
        self._entities[entity["num"]] = entity
        return True


def _rewrite(entry: Entry, before: Json) -> None:
    text = json.dumps(before, ensure_ascii=False)
    _run("UPDATE am_graph_revisions SET before = :text WHERE num = :seq", text=text, seq=entry.seq)
