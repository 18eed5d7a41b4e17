"""`store.facts`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.limits import FACT_BYTES, LARGEST_COUNT, check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import clean_name
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts import code_records, redating
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.amendment import Amendment
from aidememo_store.memory.facts.archiving import archivable
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.binning import (
    reinstate_predecessors,
    removed_end,
    retire_predecessors,
)
from aidememo_store.memory.facts.duplicates import refuse_twin
from aidememo_store.memory.facts.editing import edit_fact
from aidememo_store.memory.facts.editors import set_editors
from aidememo_store.memory.facts.feedback import give_feedback
from aidememo_store.memory.facts.filters import Scope, with_parameters
from aidememo_store.memory.facts.history import history_of, versions_of
from aidememo_store.memory.facts.listing import (
    scope_for,
    select_count,
    select_count_after,
    select_helpful,
    select_newest,
)
from aidememo_store.memory.facts.marking import Marker
from aidememo_store.memory.facts.reading import FACT_IDS, IDS_WITH_BIN, load_facts
from aidememo_store.memory.facts.revising import NOT_SUPERSEDED, revise, writings_of
from aidememo_store.memory.facts.successors import correction_of, hand_down, restates, supersede
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.types import FactType, parse_type
from aidememo_store.memory.facts.values import (
    CURRENT,
    Added,
    Archivable,
    Draft,
    Edit,
    Edited,
    Extracted,
    Fact,
    FactFilter,
    Version,
)
from aidememo_store.memory.graph.entities import entity_by_name

_EVER = 2**63 - 1
_ONE_PER_ENTITY = FactType.DECISION, FactType.CONVENTION


class Facts:
    def __init__(
        self,
        db: Database,
        offer: Callable[[Transaction, Caller, Added], None],
        marker: Callable[[], Marker],
    ) -> None:
        """`offer` publishes the new facts that are meant to be global, or asks a person to."""
        self._db = db
        self._offer = offer
        self._marker = marker

    @contextmanager
    def atomically(self, *, dry_run: bool = False) -> Iterator[None]:
        """Make the writes inside all or nothing. A dry run meets every rule and keeps nothing."""
        with self._db.atomically(dry_run):
            yield

    def add(
        self,
        caller: Caller,
        draft: Draft,
        supersedes: str | None = None,
        *,
        one_per_entity: bool = False,
    ) -> Added:
        """Store a fact. With `supersedes` it replaces that one, and inherits what the draft leaves
        out. With `one_per_entity`, a decision or convention replaces those of its type and source
        about its entities."""
        [draft] = self.with_code(caller, [draft])
        with self._db.write() as tx:
            if supersedes:
                added = self._correct(tx, caller, draft, supersedes)
            else:
                added = add_facts(tx, caller, [draft], batch=False)
            if one_per_entity and added.receipts[0].fact_type in _ONE_PER_ENTITY:
                [new] = self.get_added(added)
                writer = caller.in_source(new.source_id)
                for name in new.entities:
                    for old in self.newest(writer, FactFilter((new.fact_type,), name)):
                        if old.id != new.id and old.circle == new.circle:
                            supersede(tx, writer, old, *self.get_added(added))
                            added.notices.append(f"Superseded {old.id}.")
            return self._offered(tx, caller, added)

    def _correct(self, tx: Transaction, caller: Caller, draft: Draft, old_id: str) -> Added:
        named = caller.naming(draft.source_id, draft.actor_id)
        old = self.get(named, old_id)
        writer, completed = correction_of(old, named, draft)
        added = add_facts(tx, writer, [completed], batch=False, dedupe=not restates(old, draft))
        [receipt], [new] = added.receipts, self.get_added(added)
        if named.who and writer.actor_id != named.actor_id and not receipt.repeated:
            # The operator wrote it in its author's name, so as not to become a reader.
            set_editors(tx, new.num, [named.who])
            new.editors = (named.who,)
        receipt.replaced = supersede(tx, named, old, new)
        audience = f" Its successor is {new.visibility}." if new.readers else ""
        added.notices.append(f"Superseded {old.id}.{audience}")
        if receipt.type_source == "explicit" and not draft.fact_type:
            receipt.type_source = "inherited"
        if draft.visibility and Visibility.parse(draft.visibility) is Visibility.GLOBAL:
            receipt.for_everyone = True
        return added

    @collector_paused()
    def add_many(self, caller: Caller, drafts: Sequence[Draft], first: int = 0) -> Added:
        """Store all of the drafts or none. Receipts come in their order, and an error names its
        draft, counting from `first`."""
        drafts = self.with_code(caller, drafts)
        with self._db.write() as tx:
            return self._offered(tx, caller, add_facts(tx, caller, drafts, batch=True, first=first))

    def with_code(self, writer: Caller, drafts: Sequence[Draft]) -> Sequence[Draft]:
        """The drafts with the code that they cite. It runs git, so call it before a write."""
        return code_records.drafts_with_code(self._db, self._marker, writer, drafts)

    def extract(self, caller: Caller, text: str, limit: int, min_confidence: float) -> Extracted:
        """The sentences of a text that look worth keeping. Nothing is stored."""
        from aidememo_store.memory.facts.extraction import candidates

        check_counts(max_candidates=limit)
        # Before the text is split, which would leave a private key unrecognisable.
        redactor = Redactor()
        text = redactor.text(text, "text", FACT_BYTES)
        with self._db.read() as tx:
            names = entity_by_name(tx, caller.view)
        if caller.bound:
            names = {name: name for name in names.values()}
        likely = [found for found in candidates(text, names) if found.confidence >= min_confidence]
        return Extracted(likely[:limit], redaction_notices(redactor.kinds))

    def get(self, caller: Caller, fact_id: str, *, binned_too: bool = False) -> Fact:
        """Load a fact by its id or short id. `binned_too` counts only for the operator."""
        return self.get_many(caller, [fact_id], binned_too=binned_too)[0]

    def get_many(
        self, caller: Caller, fact_ids: Sequence[str], *, binned_too: bool = False
    ) -> list[Fact]:
        """Load facts by their ids, each once however often it is named."""
        ids = IDS_WITH_BIN if binned_too and caller.operator else FACT_IDS
        with self._db.read() as tx:
            found = load_facts(tx, [*dict.fromkeys(ids.num(tx, caller.view, i) for i in fact_ids)])
        return self.marked(caller, found)

    def marked(self, caller: Caller, found: list[Fact]) -> list[Fact]:
        """The same facts, marked with why they may no longer hold, except inside a write."""
        if found and not self._db.in_transaction:
            self._marker().mark(caller, found)
        return found

    def get_added(self, added: Added) -> list[Fact]:
        """The facts behind a write's receipts, in their order. Their writer may see them."""
        ids = [receipt.id for receipt in added.receipts]
        with self._db.read() as tx:
            nums = dict(tx.select_among(facts.c.id, ids, "id", "num"))
            return load_facts(tx, [nums[fact_id] for fact_id in ids])

    def newest(
        self,
        caller: Caller,
        where: FactFilter = CURRENT,
        limit: int | None = None,
        offset: int = 0,
        up_to: int = _EVER,
    ) -> list[Fact]:
        """List facts, newest first. `up_to` leaves out later additions, so a list holds still."""
        check_counts(limit=limit, offset=offset)
        where = self._marker().following_moves(caller, where)
        with self._db.read() as tx:
            statement = select_newest(scope_for(tx, caller, where))
            limit = LARGEST_COUNT if limit is None else limit
            found = load_facts(tx, tx.column(statement, limit=limit, offset=offset, up_to=up_to))
        return self.marked(caller, found)

    def newest_of_each(
        self, caller: Caller, asked: Sequence[tuple[FactFilter, int]]
    ) -> list[list[Fact]]:
        """List facts for several filters with their limits, quicker than `newest` for each."""
        with self._db.read() as tx:
            # Many differ only in their types, and their names and times are resolved once.
            resolved = cache(lambda where: with_parameters(scope_for(tx, caller, where)))
            lists = []
            for where, limit in asked:
                scope, values = resolved(where._replace(types=()))
                scope = scope._replace(types=tuple(parse_type(one).value for one in where.types))
                lists.append(tx.column(select_newest(scope), limit=limit, up_to=_EVER, **values))
            loaded = {fact.num: fact for fact in load_facts(tx, list(set().union(*lists)))}
        self.marked(caller, list(loaded.values()))
        return [[loaded[num] for num in nums] for nums in lists]

    def most_helpful(self, caller: Caller, types: tuple[str, ...], limit: int) -> list[Fact]:
        """The current facts of these types whose votes are best, and for them."""
        with self._db.read() as tx:
            found = load_facts(
                tx, tx.column(select_helpful(Scope(caller.view, types)), limit=limit)
            )
        return self.marked(caller, found)

    def count(self, caller: Caller, where: FactFilter = CURRENT) -> int:
        where = self._marker().following_moves(caller, where)
        with self._db.read() as tx:
            return int(tx.value(select_count(scope_for(tx, caller, where))))

    def search_bin(self, caller: Caller, words: str, where: FactFilter = CURRENT) -> list[Fact]:
        """The binned facts that hold all of these words or have this id, newest first."""
        wanted = [word.strip('"…') for word in words.casefold().split()]
        binned = self.newest(caller, where._replace(binned=True))
        texts = (f"{fact.content} {fact.id}".casefold() for fact in binned)
        return [f for f, text in zip(binned, texts, strict=True) if all(w in text for w in wanted)]

    def count_added(self, caller: Caller, where: FactFilter, after: int) -> int:
        with self._db.read() as tx:
            return int(tx.value(select_count_after(scope_for(tx, caller, where)), seq=after))

    def history(self, caller: Caller, fact_id: str) -> list[Version]:
        with self._db.read() as tx:
            return history_of(tx, caller.view, self.get(caller, fact_id, binned_too=True))

    def edit(self, caller: Caller, fact_id: str, edit: Edit, revision: int | None = None) -> Edited:
        """Change a fact. With `revision`, refuse to overwrite a change that was not seen."""
        if code_records.may_cite_anew(edit):
            edit = code_records.edit_with_code(
                self._marker(), caller, self.get(caller, fact_id), edit
            )
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if revision not in (None, fact.revision):
                raise Conflict(f"fact {fact.id} was changed by someone else during this edit")
            return edit_fact(tx, caller, fact, edit)

    def confirm(self, caller: Caller, fact_ids: Sequence[str]) -> list[Fact]:
        """Say that facts hold for the code as it is now, which clears their marks."""
        codes = code_records.codes_to_confirm(
            self._marker(), caller, self.get_many(caller, fact_ids)
        )
        with self._db.write() as tx:
            for fact in self.get_many(caller, list(codes)):
                code_records.confirm(tx, caller, fact, codes[fact.id])
        return self.get_many(caller, list(codes))

    def amend(self, caller: Caller, fact_id: str, amendment: Amendment) -> tuple[Fact, Edited]:
        """Change part of a fact's text. Returns the fact as it was, and the result."""
        with self._db.write():
            fact = self.get(caller, fact_id)
            return fact, self.edit(caller, fact.id, Edit(amendment.applied_to(fact)))

    def tag(
        self, caller: Caller, fact_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()
    ) -> Edited:
        unwanted = {tag.strip().casefold() for tag in remove}
        with self._db.write():
            fact = self.get(caller, fact_id)
            kept = [tag for tag in fact.tags if tag.casefold() not in unwanted]
            return self.edit(caller, fact.id, Edit(tags=[*kept, *add]))

    def restore_version(self, caller: Caller, fact_id: str, seq: int) -> Edited:
        """Make its text, type, entities and tags what change `seq` left them."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            for old in versions_of(tx, fact):
                if old.seq == seq:
                    edit = Edit(old.content, old.fact_type, old.entities, old.tags)
                    return self.edit(caller, fact.id, edit)
            raise NotFound(f"change {seq} is not in the history of fact {fact.id}")

    def pin(self, caller: Caller, fact_id: str, pinned: bool = True) -> Fact:
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if fact.pinned == pinned:
                return fact
            action = ChangeAction.PIN if pinned else ChangeAction.UNPIN
            return revise(tx, caller, fact, action, pinned=pinned)

    def supersede(self, caller: Caller, old_id: str, new_id: str) -> Fact:
        """Retire a fact in favour of a current one, and return the retired fact. The successor
        takes its pin, its labels, and its type and kind where it has none."""
        with self._db.write() as tx:
            old, new = self.get(caller, old_id), self.get(caller, new_id)
            retired = supersede(tx, caller, old, new)
            hand_down(tx, caller, old, self.get(caller, new.id))
            return retired

    def archive(self, caller: Caller, fact_id: str, archived: bool = True) -> Fact:
        """Take a fact out of lists, searches and totals unless they ask for it, or put it back."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if (fact.archived_at is not None) == archived:
                return fact
            if archived:
                return revise(tx, caller, fact, ChangeAction.ARCHIVE, archived_at=tx.now)
            refuse_twin(tx, replace(fact, archived_at=None))
            return revise(tx, caller, fact, ChangeAction.UNARCHIVE, archived_at=None)

    def dated_in_utc(self, caller: Caller) -> list[Fact]:
        """The facts observed at midnight UTC, as a bare date once was, unless that is local."""
        with self._db.read() as tx:
            return redating.dated_in_utc(tx, caller)

    def redate(self, caller: Caller) -> list[Fact]:
        """Move the facts of `dated_in_utc` to the same date in the store's time zone."""
        with self._db.write() as tx:
            return redating.redate(tx, caller)

    def archivable(
        self,
        caller: Caller,
        fact_ids: Sequence[str],
        older_than: str | None = None,
        fact_type: str | None = None,
    ) -> Archivable:
        """Choose facts to archive, from these or all, by age and type. Age spares pinned ones."""
        with self._db.read() as tx:
            return archivable(tx, caller, fact_ids, older_than, fact_type)

    def give_feedback(
        self, caller: Caller, fact_id: str, helpful: bool, search_id: str | None = None
    ) -> Fact:
        """Move a fact up or down in later searches, once for each search."""
        with self._db.write() as tx:
            return give_feedback(tx, caller, self.get(caller, fact_id), helpful, search_id)

    def move(self, caller: Caller, fact_id: str, source_id: str) -> Fact:
        """Give a fact to another source. It leaves its sessions, which belong to the old one."""
        if (target := clean_name(source_id, "source")) is None:
            raise InvalidInput("name the source to move to")
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if fact.source_id == target:
                return fact
            if GLOBAL in (fact.source_id, target):
                raise InvalidInput("a fact becomes global, or stops being so, with 'fact share'")
            refuse_twin(tx, replace(fact, source_id=caller.naming(target).source_id))
            writings = [[num, None, observed] for num, _, observed in writings_of(tx, fact.num)]
            return revise(tx, caller, fact, ChangeAction.MOVE, source_id=target, writings=writings)

    def delete(self, caller: Caller, fact_id: str) -> Edited:
        """Put a fact in the bin, where only the operator sees it. What it superseded comes back."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            fact = revise(tx, caller, fact, ChangeAction.DELETE, deleted_at=tx.now)
            notices = [
                f"Fact {old.id}, which it had superseded, is current again."
                for old in reinstate_predecessors(tx, caller, [fact.id])
                # Its readers may be fewer, and a global fact's origin is in another source.
                if not old.retired and (caller.operator or old.circle == fact.circle)
            ]
            return Edited(fact, notices)

    def restore(self, caller: Caller, fact_id: str) -> Fact:
        caller.require_operator("restoring from the bin")
        with self._db.write() as tx:
            fact = self.get(caller, fact_id, binned_too=True)
            if fact.deleted_at is None:
                return fact
            wanted: dict[str, Any] = {"deleted_at": None}
            if removed_end(tx, fact.id, fact.superseded_by):
                wanted |= NOT_SUPERSEDED
            refuse_twin(tx, replace(fact, **wanted))
            fact = revise(tx, caller, fact, ChangeAction.RESTORE, **wanted)
            retire_predecessors(tx, caller, fact)
            return fact

    def _offered(self, tx: Transaction, caller: Caller, added: Added) -> Added:
        if any(receipt.for_everyone for receipt in added.receipts):
            self._offer(tx, caller, added)
        return added
