"""Which facts cite a file. It needs no checkout, so it works for any store and any caller."""

import json
import re
from collections.abc import Sequence

from sqlalchemy import ClauseElement, String, bindparam, or_, select

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import clean_name
from aidememo_store.db.functions import Position
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.mentions import citing_text, is_same_file, paths_in, plain_path
from aidememo_store.memory.facts.optional import cites_in
from aidememo_store.memory.facts.tables import facts

_TEXTS = facts.c["content", "source", "capsule", "code"]


@prepared
def _holding(view: View) -> ClauseElement:
    name = bindparam("name", type_=String)
    holds = or_(*(Position(column, name) > 0 for column in _TEXTS))
    return select(facts.c.num, *_TEXTS).where(visible(facts, view), holds)


def asked_path(file: str) -> tuple[str, str]:
    """The path that a `file` filter asks for, and the symbol after its `::`, if any."""
    path, _, symbol = plain_path(clean_name(file, "file") or "").partition("::")
    path = path.rpartition("../")[2].rstrip("/")
    if not path.strip("./") or "*" in path:
        raise InvalidInput("file must be a path, a file's name or a folder, with no *")
    return path, symbol


def citing(tx: Transaction, view: View, files: Sequence[str]) -> tuple[int, ...]:
    """The numbers of the facts that name one of these paths, file names or folders, and the
    symbol after its `::`, if any."""
    found = set()
    for file in files:
        path, symbol = asked_path(file)
        for num, content, source, capsule, code in tx.rows(
            _holding(view), name=path.rpartition("/")[2]
        ):
            text = citing_text(content, source, capsule and json.loads(capsule))
            if symbol and not re.search(rf"\b{re.escape(symbol)}\b", text):
                continue
            recorded = [cite.path for cite in cites_in(code and json.loads(code))]
            named = paths_in(text)
            # A name that was resolved when the fact was written means that file alone.
            named = [one for one in named if not any(is_same_file(one, full) for full in recorded)]
            if any(is_same_file(path, one) for one in (*recorded, *named)):
                found.add(num)
    return tuple(sorted(found))
