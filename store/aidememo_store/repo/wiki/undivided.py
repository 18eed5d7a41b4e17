"""Carries over what people did to a section that an earlier release read as one fact."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.filling import fill_in
from aidememo_store.memory.facts.optional import DETAILS, fields_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.wiki.matching import StoredSection
from aidememo_store.repo.wiki.run import IngestRun
from aidememo_store.repo.wiki.values import Page, Section
from aidememo_store.work.learning.tally import copy_votes


def sections_to_keep(
    tx: Transaction, run: IngestRun, rows: Sequence[StoredSection]
) -> Iterator[tuple[Page, Section]]:
    """The sections of the changed pages. One stays whole while someone's edit or removal of its
    fact stands, since its pieces would bring the page's words back."""
    source_id = run.caller.source_id
    wholes = {one.whole for page in run.changed for one in page.sections if one.whole}
    digests = {digest_of(source_id, whole.content): whole.digest for whole in wholes}
    stored = tx.select_among(facts.c.digest, list(digests), "digest", "deleted_at")
    held = {digests[digest] for digest, deleted_at in stored if deleted_at is not None}
    divisible = set(digests.values())
    earlier = [row for row in rows if row.digest in divisible]
    for row, fact in zip(earlier, load_facts(tx, [row.fact_num for row in earlier]), strict=True):
        is_ours = row.owned and fact.source_id == source_id
        is_retired = fact.retired and not (row.left_at and fact.archived_at == row.left_at)
        # A fact that its pieces have replaced is superseded too, but its row is gone.
        if is_retired or not is_ours or digest_of(None, fact.content) != row.digest:
            held.add(row.digest)
    read = {(row.path, row.digest) for row in rows if row.left_at is None}
    for page in run.changed:
        for whole, run_of_pieces in groupby(page.sections, attrgetter("whole")):
            pieces = list(run_of_pieces)
            is_divided = all((page.path, piece.digest) in read for piece in pieces)
            for section in [whole] if whole and whole.digest in held and not is_divided else pieces:
                yield page, section


def hand_on(tx: Transaction, run: IngestRun, row: StoredSection, old: Fact, piece: Fact) -> None:
    """Give a piece the pin, votes, labels and type that people gave the whole."""
    caller = run.caller
    labels = {"entities": list(old.entities), "tags": old.tags, "confidence": old.confidence}
    piece, _ = fill_in(tx, caller, piece, labels | fields_of(old, DETAILS))
    if row.fact_type != old.fact_type != piece.fact_type:
        piece = revise(tx, caller, piece, ChangeAction.LINK, fact_type=old.fact_type.value)
    if old.pinned and not piece.pinned:
        piece = revise(tx, caller, piece, ChangeAction.PIN, pinned=True)
    copy_votes(tx, caller, old, piece)
