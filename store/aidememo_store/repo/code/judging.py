"""Decides what has happened to the code that facts cite.

Code is compared by content, so a rebase or a squash changes nothing. It is fresh if it is as the
fact's writer saw it, or if this line of history has not touched it since the fact's commit.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from aidememo_store.base.bulk import slices
from aidememo_store.memory.facts.mentions import mentions_in
from aidememo_store.memory.facts.optional import Cite
from aidememo_store.memory.facts.outdated import CodeChange, Stale
from aidememo_store.repo.code.citing import CitingFact
from aidememo_store.repo.code.definitions import (
    FINGERPRINT_LENGTH,
    definition,
    fingerprint,
    new_name,
)
from aidememo_store.repo.code.history import History
from aidememo_store.repo.code.resolving import cites_of, files_holding, only_definition

_FACTS_AT_A_TIME = 200
_VERSIONS_READ = 40


_Judged = tuple[int, Cite, Stale]


def judge(history: History, citing: Sequence[CitingFact]) -> dict[int, list[Stale]]:
    known = history.places_of({one.commit for one in citing if one.commit and one.cites})
    places = {one.num: known.get(one.commit or "", history.place_at(one.time)) for one in citing}
    citing = [one for one in citing if places[one.num] and one.cites != []]
    history.read_since(max((places[one.num] for one in citing), default=0))
    judged: list[_Judged] = []
    for some in slices(citing, _FACTS_AT_A_TIME):
        history.forget_texts()
        history.fetch(blob for one in some for blob in _needed(history, one, places[one.num]))
        for one in some:
            place, is_ours = places[one.num], one.cites is None or one.commit in known
            cites = one.cites or _cites_by_date(history, one.text, place)
            judged += [(one.num, c, m) for c in cites for m in _marks(history, c, place, is_ours)]
    found: dict[int, list[Stale]] = {}
    for num, _, mark in _follow_symbols(history, judged):
        if mark not in found.setdefault(num, []):
            found[num].append(mark)
    return found


def _needed(history: History, fact: CitingFact, place: int) -> Iterator[str]:
    paths = [cite.path for cite in fact.cites or () if cite.symbol]
    if fact.cites is None and (mentions := mentions_in(fact.text)).symbols:
        paths = [path for named in mentions.paths for path in history.paths.meant_by(named)[:1]]
    for path in paths:
        blobs = history.fate(path, place).blobs
        yield from blobs[:1] + blobs[-1:]


def _cites_by_date(history: History, text: str, place: int) -> list[Cite]:
    def text_of(path: str) -> str:
        # A file that nothing has touched gives no mark, whatever it defines.
        return history.text(next(iter(history.fate(path, place).blobs), ""))

    return cites_of(
        mentions_in(text),
        partial(history.paths.meant_by, exists=partial(history.existed, place=place)),
        text_of,
        lambda path: history.blob_at(path, place)[:FINGERPRINT_LENGTH],
    )


def _marks(history: History, cite: Cite, place: int, is_ours: bool) -> Iterator[Stale]:
    """Judge one cite. Unless the fact `is_ours`, it may be of another repository or of history that
    a shallow clone lacks, and only content that was once here is judged."""
    if not (fate := history.fate(cite.path, place)).blobs:
        return
    first, now = fate.blobs[0], fate.blobs[-1]

    def held_by(blob: str) -> str:
        if not cite.symbol:
            return blob[:FINGERPRINT_LENGTH]
        text = history.text(blob)
        return fingerprint(definition(text, cite.symbol, or_uses=cite.is_named))

    def is_as_written(blob: str) -> bool:
        return held_by(blob) in cite.fingerprint.split()

    def as_written() -> str | None:
        early = fate.blobs[:_VERSIONS_READ]
        if cite.symbol and not is_as_written(first):
            history.fetch(early)
        return next(filter(is_as_written, early if cite.symbol else fate.blobs), None)

    is_fresh = is_as_written(now)
    seen = now if is_fresh else as_written()
    if not (seen or is_ours):
        return
    mark = partial(Stale, path=cite.path, commit=fate.commit)
    if cite.is_named and fate.path != cite.path:
        yield mark(CodeChange.MOVED, to=fate.path) if fate.path else mark(CodeChange.GONE)
    elif fate.path and fate.path != cite.path:
        if held_by(now):
            yield mark(CodeChange.MOVED, symbol=cite.symbol, to=fate.path, is_silent=True)
        mark = partial(mark, path=fate.path)
    # Edits that the writer saw may not have been committed yet.
    if is_fresh or (not seen and held_by(now) == held_by(first)):
        return
    if cite.symbol and not held_by(now):
        if fate.path or not cite.is_named:
            yield mark(CodeChange.GONE, symbol=cite.symbol, blobs=(seen or first, now))
    elif fate.path:
        yield mark(CodeChange.CHANGED, symbol=cite.symbol or None, blobs=(seen or first, now))


def _follow_symbols(history: History, judged: list[_Judged]) -> Iterator[_Judged]:
    """Look for the symbols that are gone: in other files, or under other names."""
    lost = {mark.symbol for *_, mark in judged if mark.symbol and mark.state is CodeChange.GONE}
    holders = files_holding(history.top, lost, history.head) if lost else []
    history.fetch(history.files[path] for path in holders)
    history.fetch(blob for *_, mark in judged if mark.symbol in lost for blob in mark.blobs)
    homes = {
        name: only_definition(name, holders, lambda path: history.text(history.files[path]))
        for name in lost
    }
    for num, cite, mark in judged:
        if not (mark.state is CodeChange.GONE and mark.symbol):
            yield num, cite, mark
        elif home := homes[mark.symbol]:
            mark = mark._replace(blobs=(mark.blobs[0], history.files[home.path]))
            moved = mark._replace(state=CodeChange.MOVED, path=cite.path, to=home.path)
            yield num, cite, moved._replace(is_silent=not cite.is_named)
            if not cite.is_named and home.fingerprint != cite.fingerprint:
                yield num, cite, mark._replace(state=CodeChange.CHANGED, path=home.path)
        elif name := new_name(cite.symbol, *map(history.text, mark.blobs)):
            yield num, cite, mark._replace(state=CodeChange.MOVED, to=f"{mark.path}::{name}")
        else:
            yield num, cite, mark
