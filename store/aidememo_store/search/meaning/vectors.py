"""Reads and writes stored vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, ColumnElement, and_, bindparam, func, select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import among, listed, listed_if_given, prepared
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.columns import TITLED
from aidememo_store.memory.facts.tables import facts
from aidememo_store.search.meaning.model import Vectors
from aidememo_store.search.meaning.pieces import LONGEST_UNCUT
from aidememo_store.search.meaning.tables import vectors

_PAGE = 4096
# No vector holds -128, so this marks where the whole text's ends and the pieces' begin.
_BEFORE_PIECES = b"\x80"


def in_pieces(model: str) -> str:
    """The model's name in a row with pieces. A release that knows no pieces passes it over."""
    return f"{model} in pieces"


def split(blob: bytes) -> tuple[bytes, bytes]:
    """The whole text's vector, and those of its pieces one after another."""
    whole, _, pieces = blob.partition(_BEFORE_PIECES)
    return whole, pieces


def _up_to_date() -> ColumnElement[bool]:
    return and_(
        vectors.c.fact_num == facts.c.num,
        vectors.c.digest == facts.c.digest,
        vectors.c.model.in_([bindparam("model"), bindparam("in_pieces")]),
    )


@prepared
def _lacking(some: bool, pieces: bool) -> ClauseElement:
    stored = select(vectors.c.num).where(_up_to_date())
    statement = select(facts.c.num).where(facts.c.deleted_at.is_(None))
    if pieces:
        stored = stored.where(vectors.c.model == bindparam("in_pieces"))
        statement = statement.where(func.length(TITLED) > LONGEST_UNCUT)
    statement = statement.where(~stored.exists())
    return statement.where(among(facts.c.num, "nums")) if some else statement


@prepared
def _texts() -> ClauseElement:
    return select(*facts.c["num", "digest"], TITLED).where(among(facts.c.num, "nums"))


@prepared
def _stored(view: View, some: bool) -> ClauseElement:
    statement = select(*vectors.c["num", "fact_num", "vector"]).where(
        select(facts.c.num).where(_up_to_date(), visible(facts, view, by_key=True)).exists()
    )
    if some:
        return statement.where(among(vectors.c.fact_num, "nums"))
    return statement.where(vectors.c.num > bindparam("num")).order_by(vectors.c.num).limit(_PAGE)


@prepared
def _purged() -> ClauseElement:
    return select(facts.c.num).where(among(facts.c.num, "nums"), facts.c.purged_at.is_not(None))


def newest(tx: Transaction) -> int:
    return tx.last_num(vectors)


def made_for(tx: Transaction, num: int) -> list[int]:
    """The number and digest of a vector's fact, or nothing if it is gone."""
    return [value for row in tx.select(vectors, "fact_num", "digest", num=num) for value in row]


def lacking(tx: Transaction, model: str, nums: set[int] | None, pieces: bool = False) -> list[int]:
    """Those of these facts, or of all, that have no up-to-date vector; oldest first. With
    `pieces`, the long ones that have no up-to-date pieces."""
    statement, given = _lacking(nums is not None, pieces), listed_if_given(nums)
    return sorted(tx.column(statement, model=model, in_pieces=in_pieces(model), nums=given))


def texts(tx: Transaction, nums: Sequence[int]) -> Sequence[Row]:
    """Each fact's number, digest, and content under its title."""
    return tx.rows(_texts(), nums=listed(nums))


def as_bytes(values: Vectors) -> NDArray[np.int8]:
    peaks = np.abs(values).max(axis=1, keepdims=True)
    scaled = values * (127 / np.where(peaks > 0, peaks, 1))
    return np.rint(scaled).astype(np.int8)


def save(tx: Transaction, model: str, embedded: Sequence[Row], values: Vectors) -> None:
    _replace(tx, model, embedded, list(map(bytes, as_bytes(values))))


def save_pieces(
    tx: Transaction, model: str, embedded: Sequence[Row], values: Sequence[Vectors]
) -> None:
    """Add pieces to these facts' vectors. One that was made of another text is left alone."""
    nums = [row[0] for row in embedded]
    stored = tx.select_among(vectors.c.fact_num, nums, "fact_num", "digest", "model", "vector")
    wholes = {(num, digest): blob for num, digest, name, blob in stored if name == model}
    rows, blobs = [], []
    for row, pieces in zip(embedded, values, strict=True):
        if whole := wholes.get((row[0], row[1])):
            rows.append(row)
            blobs.append(whole + _BEFORE_PIECES + as_bytes(pieces).tobytes())
    if rows:
        _replace(tx, in_pieces(model), rows, blobs)


def _replace(tx: Transaction, model: str, embedded: Sequence[Row], blobs: list[bytes]) -> None:
    nums, digests, _ = zip(*embedded, strict=True)
    tx.delete_among(vectors.c.fact_num, nums)
    tx.insert_many(vectors, fact_num=nums, digest=digests, model=model, vector=blobs)
    # A fact may have been purged while it was being embedded.
    tx.delete_among(vectors.c.fact_num, tx.column(_purged(), nums=listed(nums)))


def page_after(tx: Transaction, view: View, model: str, num: int) -> Sequence[Row]:
    """Vector number, fact number and blob, for the next up-to-date vectors in the view."""
    return tx.rows(_stored(view, False), model=model, in_pieces=in_pieces(model), num=num)


def blobs_of(tx: Transaction, view: View, model: str, nums: Sequence[int]) -> Sequence[Row]:
    """As `page_after`, for these facts."""
    return tx.rows(_stored(view, True), model=model, in_pieces=in_pieces(model), nums=listed(nums))


def of_facts(tx: Transaction, view: View, model: str, nums: Sequence[int]) -> Sequence[Row]:
    """Vector number, fact number and the vector of the whole text."""
    return [(num, fact, split(blob)[0]) for num, fact, blob in blobs_of(tx, view, model, nums)]
